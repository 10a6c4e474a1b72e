package signature

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
)

const (
	// signatureType is the predicate type under which a bundle holds a plain signature.
	signatureType = "https://sigstore.dev/cosign/sign/v1"
	inToto        = "application/vnd.in-toto+json"
)

var predicateTypes = map[string]string{
	"custom":           "https://cosign.sigstore.dev/attestation/v1",
	"vuln":             "https://cosign.sigstore.dev/attestation/vuln/v1",
	"slsaprovenance":   "https://slsa.dev/provenance/v0.2",
	"slsaprovenance02": "https://slsa.dev/provenance/v0.2",
	"slsaprovenance1":  "https://slsa.dev/provenance/v1",
	"spdx":             "https://spdx.dev/Document",
	"spdxjson":         "https://spdx.dev/Document",
	"cyclonedx":        "https://cyclonedx.org/bom",
	"link":             "https://in-toto.io/Link/v1",
	"openvex":          "https://openvex.dev/ns",
}

// A judge is an authority that is ready to check signatures.
type judge struct {
	name string
	// wanted are the predicate types that it must have signed.
	wanted []string
	signed func(*evidence) error
}

// Check fails unless an image meets the policy. One authority that is not valid makes the whole policy so.
func (p Policy) Check(ctx context.Context, image name.Digest, options ...remote.Option) error {
	if len(p.Authorities) == 0 {
		return errors.New("the policy has no authorities")
	}
	trust := sync.OnceValues(func() (*root.TrustedRoot, error) {
		if p.TrustedRoot != nil {
			return root.NewTrustedRootFromJSON(p.TrustedRoot)
		}
		return root.FetchTrustedRootWithOptions(tuf.DefaultOptions().WithContext(ctx).WithDisableLocalCache())
	})
	var judges []judge
	for _, authority := range p.Authorities {
		ready, err := authority.judge(trust)
		if err != nil {
			return fmt.Errorf("authority %q: %w", authority.Name, err)
		}
		judges = append(judges, ready)
	}
	found, unread := gather(image, options)
	var reasons []string
	for _, judge := range judges {
		err := judge.accepts(found, image.DigestStr())
		if err == nil {
			return nil
		}
		reasons = append(reasons, fmt.Sprintf("authority %q: %v", judge.name, err))
	}
	if unread != nil {
		return fmt.Errorf("%s; not all signatures could be read: %w", strings.Join(reasons, "; "), unread)
	}
	return errors.New(strings.Join(reasons, "; "))
}

func (a Authority) judge(trust func() (*root.TrustedRoot, error)) (j judge, err error) {
	j.name = a.Name
	for _, attestation := range a.Attestations {
		wanted := cmp.Or(predicateTypes[attestation.PredicateType], attestation.PredicateType)
		if parsed, err := url.Parse(wanted); err != nil || !parsed.IsAbs() {
			return j, fmt.Errorf("attestation %q: predicateType %q is neither a URI nor one of cosign's names, such as spdx", attestation.Name, wanted)
		}
		j.wanted = append(j.wanted, wanted)
	}
	if len(j.wanted) == 0 {
		j.wanted = []string{signatureType}
	}
	switch {
	case (a.Key == nil) == (a.Keyless == nil):
		err = errors.New("it needs either key or keyless, and not both")
	case a.Key != nil:
		j.signed, err = a.Key.checker()
	default:
		j.signed, err = a.Keyless.checker(trust)
	}
	return j, err
}

func (j judge) accepts(found []*evidence, digest string) error {
	for _, wanted := range j.wanted {
		what := "attestation of type " + wanted
		if wanted == signatureType {
			what = "signature"
		}
		verdict := fmt.Errorf("the package has no %s", what)
		for _, candidate := range found {
			if !candidate.claims(wanted, digest) {
				continue
			}
			if verdict = j.signed(candidate); verdict == nil {
				break
			}
			verdict = fmt.Errorf("no %s is by this authority: %w", what, verdict)
		}
		if verdict != nil {
			return verdict
		}
	}
	return nil
}

// claims reports whether what was signed is about this very image, and of the wanted type.
func (e *evidence) claims(wanted, digest string) bool {
	if e.envelope == nil {
		var simple struct {
			Critical struct {
				Image struct {
					Digest string `json:"docker-manifest-digest"`
				}
			}
		}
		return wanted == signatureType && json.Unmarshal(e.message, &simple) == nil && simple.Critical.Image.Digest == digest
	}
	type subject struct{ Digest map[string]string }
	var statement struct {
		PredicateType string
		Subject       []subject
	}
	algorithm, hex, _ := strings.Cut(digest, ":")
	return e.envelope.GetPayloadType() == inToto && json.Unmarshal(e.envelope.GetPayload(), &statement) == nil && statement.PredicateType == wanted &&
		slices.ContainsFunc(statement.Subject, func(s subject) bool { return s.Digest[algorithm] == hex })
}
