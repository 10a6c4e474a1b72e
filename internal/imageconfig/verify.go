package imageconfig

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/signature"
)

// A Verification is what an ImageConfig asks of an image's signature. The zero value asks nothing.
type Verification struct {
	// Hash is the same for the same demands, keys included, and empty for none.
	Hash string

	config string
	policy signature.Policy
}

// Verification reads the keys of the ImageConfig that verifies the Image, if one does.
func (s *Settings) Verification(ctx context.Context, client *kube.Client) (Verification, error) {
	if s.verifier == nil {
		return Verification{}, nil
	}
	v := Verification{config: s.verifier.Name}
	cosign := s.verifier.Spec.Verification.Cosign
	if cosign == nil || len(cosign.Authorities) == 0 {
		return v, fmt.Errorf("ImageConfig %s asks for a signature, but names no signer; add one to spec.verification.cosign.authorities", v.config)
	}
	for _, written := range cosign.Authorities {
		authority, err := s.authority(ctx, client, written)
		if err != nil {
			return v, fmt.Errorf("ImageConfig %s, authority %s: %w", v.config, written.Name, err)
		}
		v.policy.Authorities = append(v.policy.Authorities, authority)
	}
	encoded, err := json.Marshal(v.policy)
	sum := sha256.Sum256(encoded)
	v.Hash = fmt.Sprintf("%x", sum[:16])
	return v, err
}

func (s *Settings) authority(ctx context.Context, client *kube.Client, written v1beta1.CosignAuthority) (signature.Authority, error) {
	authority := signature.Authority{Name: written.Name}
	for _, attestation := range written.Attestations {
		authority.Attestations = append(authority.Attestations, signature.Attestation(attestation))
	}
	if keyless := written.Keyless; keyless != nil {
		authority.Keyless = &signature.Keyless{InsecureIgnoreSCT: keyless.InsecureIgnoreSCT}
		for _, identity := range keyless.Identities {
			authority.Keyless.Identities = append(authority.Keyless.Identities, signature.Identity(identity))
		}
	}
	if key := written.Key; key != nil {
		ref := kube.SecretRef(s.namespace, key.SecretRef.Name)
		secret, err := client.Get(ctx, ref)
		if err != nil {
			return authority, err
		}
		authority.Key = &signature.Key{PEM: kube.SecretData(secret)[key.SecretRef.Key], HashAlgorithm: key.HashAlgorithm}
		if len(authority.Key.PEM) == 0 {
			return authority, fmt.Errorf("there is no %s with the key %s; put the public key there", ref, key.SecretRef.Key)
		}
	}
	return authority, nil
}

// Check verifies an image, named by its digest. It may ask the registry.
func (v Verification) Check(ctx context.Context, packages *xpkg.Client, source xpkg.Source) error {
	if v.Hash == "" {
		return nil
	}
	if err := packages.Verify(ctx, source, v.policy); err != nil {
		return fmt.Errorf("ImageConfig %s refuses the package: %w", v.config, err)
	}
	return nil
}
