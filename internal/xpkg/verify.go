package xpkg

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/monoplane/monoplane/internal/xpkg/signature"
)

// TrustedRootVariable names a file that stands in for the TrustedRoot of a policy that has none.
const TrustedRootVariable = "MONOPLANE_SIGSTORE_TRUSTED_ROOT"

// Verify fails unless the image at what Digest gives meets a policy. Once it has, the same policy needs no registry.
func (c *Client) Verify(ctx context.Context, source Source, policy signature.Policy) (err error) {
	if file := os.Getenv(TrustedRootVariable); file != "" && policy.TrustedRoot == nil {
		if policy.TrustedRoot, err = os.ReadFile(file); err != nil {
			return fmt.Errorf("%s: %w", TrustedRootVariable, err)
		}
	}
	encoded, err := json.Marshal(policy)
	if err != nil {
		return err
	}
	_, err = visit(ctx, c, source, "verify", func(v *visitor) (v1.Hash, error) {
		digest, err := v.digest()
		if err != nil {
			return digest, err
		}
		note := digest.String() + string(encoded)
		if met, _ := v.cache.recall(note); met == digest {
			return digest, nil
		}
		if err := policy.Check(ctx, v.reference.Context().Digest(digest.String()), v.options...); err != nil {
			return digest, err
		}
		return digest, v.cache.remember(note, digest)
	})
	return err
}
