package signature

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
)

var hashes = map[string]crypto.Hash{"": crypto.SHA256, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}

func (k Key) checker() (func(*evidence) error, error) {
	hash, known := hashes[strings.ToLower(k.HashAlgorithm)]
	if !known {
		return nil, fmt.Errorf("hashAlgorithm %q is not sha224, sha256, sha384 or sha512", k.HashAlgorithm)
	}
	public, err := cryptoutils.UnmarshalPEMToPublicKey(k.PEM)
	if err != nil {
		return nil, errors.New("the key is not a public key in PEM form: use cosign.pub")
	}
	verifier, err := sigstore.LoadVerifier(public, hash)
	if err != nil {
		return nil, err
	}
	return func(e *evidence) error {
		message, signatures := e.signed()
		for _, one := range signatures {
			if verifier.VerifySignature(bytes.NewReader(one), bytes.NewReader(message)) == nil {
				return nil
			}
		}
		return errors.New("it was made with another key")
	}, nil
}

func (k Keyless) checker(trust func() (*root.TrustedRoot, error)) (func(*evidence) error, error) {
	if len(k.Identities) == 0 {
		return nil, errors.New("keyless needs at least one identity")
	}
	var identities []verify.PolicyOption
	for i, one := range k.Identities {
		identity, err := verify.NewShortCertificateIdentity(one.Issuer, one.IssuerRegExp, one.Subject, one.SubjectRegExp)
		if err != nil {
			return nil, fmt.Errorf("keyless.identities[%d] needs an issuer and a subject, each exact or a valid regular expression: %w", i, err)
		}
		identities = append(identities, verify.WithCertificateIdentity(identity))
	}
	proofs := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1)}
	if !k.InsecureIgnoreSCT {
		proofs = append(proofs, verify.WithSignedCertificateTimestamps(1))
	}
	return func(e *evidence) error {
		sealed, err := e.bundle()
		if err != nil {
			return err
		}
		entity, err := bundle.NewBundle(sealed)
		if err != nil {
			return err
		}
		trusted, err := trust()
		if err != nil {
			return fmt.Errorf("cannot load Sigstore's trusted root: %w", err)
		}
		verifier, err := verify.NewVerifier(trusted, proofs...)
		if err != nil {
			return err
		}
		// An envelope holds what it signs, and claims has compared that with the image.
		artifact := verify.WithoutArtifactUnsafe()
		if e.envelope == nil {
			artifact = verify.WithArtifact(bytes.NewReader(e.message))
		}
		_, err = verifier.Verify(entity, verify.NewPolicy(artifact, identities...))
		return err
	}, nil
}
