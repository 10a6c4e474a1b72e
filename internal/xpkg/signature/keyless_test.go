package signature_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/monoplane/monoplane/internal/xpkg/signature"
	"github.com/monoplane/monoplane/test/registry"
)

const (
	issuer  = "https://login.example.org"
	subject = "release@example.org"
)

// A sigstore is a certificate authority and a transparency log in memory.
type sigstore struct {
	*ca.VirtualSigstore
	root []byte
}

func newSigstore(t *testing.T) sigstore {
	t.Helper()
	virtual := must(ca.NewVirtualSigstore())
	logs := virtual.RekorLogs()
	for id, log := range logs {
		log.ID = must(hex.DecodeString(id))
	}
	trusted := must(root.NewTrustedRoot(root.TrustedRootMediaType01, virtual.FulcioCertificateAuthorities(), nil, nil, logs))
	return sigstore{virtual, must(trusted.MarshalJSON())}
}

func byIdentity(identities ...signature.Identity) signature.Authority {
	return signature.Authority{Keyless: &signature.Keyless{Identities: identities, InsecureIgnoreSCT: true}}
}

// attach stores what was signed as cosign does in each form. A message is for the form sig alone.
func (s sigstore) attach(t *testing.T, r *registry.Registry, image, form string, entity *ca.TestEntity, message []byte, logged bool) {
	certificate, content, entry := must(entity.VerificationContent()).Certificate(), must(entity.SignatureContent()), must(entity.TlogEntries())[0]
	payload := tlog.RekorPayload{Body: entry.Body(), IntegratedTime: entry.IntegratedTime().Unix(), LogIndex: entry.LogIndex(), LogID: must(s.RekorLogID())}
	promise, encode := must(s.RekorSignPayload(payload)), base64.StdEncoding.EncodeToString
	annotations := map[string]string{
		"dev.cosignproject.cosign/signature": encode(content.Signature()),
		"dev.sigstore.cosign/certificate":    string(must(cryptoutils.MarshalCertificateToPEM(certificate))),
	}
	entries := ""
	if logged {
		annotations["dev.sigstore.cosign/bundle"] = fmt.Sprintf(`{"SignedEntryTimestamp":%q,"Payload":%s}`, encode(promise), must(json.Marshal(payload)))
		var kind struct{ Kind, APIVersion string }
		_ = json.Unmarshal(must(base64.StdEncoding.DecodeString(fmt.Sprint(payload.Body))), &kind)
		entries = fmt.Sprintf(`{"logIndex":%d,"logId":{"keyId":%q},"kindVersion":{"kind":%q,"version":%q},"integratedTime":%d,
			"inclusionPromise":{"signedEntryTimestamp":%q},"canonicalizedBody":%q}`,
			payload.LogIndex, encode(must(hex.DecodeString(payload.LogID))), kind.Kind, kind.APIVersion, payload.IntegratedTime, encode(promise), payload.Body)
	}
	if form != "sig" {
		message = must(json.Marshal(content.EnvelopeContent().RawEnvelope()))
	}
	if form == "bundle" {
		message = fmt.Appendf(nil, `{"mediaType":"application/vnd.dev.sigstore.bundle+json;version=0.1","dsseEnvelope":%s,
			"verificationMaterial":{"x509CertificateChain":{"certificates":[{"rawBytes":%q}]},"tlogEntries":[%s]}}`, message, encode(certificate.Raw), entries)
	}
	r.Attach(t, image, form, message, annotations)
}

func TestKeyless(t *testing.T) {
	r, s, exact := registry.Start(t), newSigstore(t), signature.Identity{Issuer: issuer, Subject: subject}
	for form, predicateType := range map[string]string{"sig": "", "att": "https://spdx.dev/Document", "bundle": "https://sigstore.dev/cosign/sign/v1"} {
		t.Run(form, func(t *testing.T) {
			// sign returns a fresh image whose signature is about another, if one is given.
			sign := func(tag, about string, logged bool) string {
				image := push(t, r, form+tag)
				_, digest, _ := strings.Cut(about+image, "@")
				digest = digest[:len("sha256:")+64]
				message := registry.SignedPayload(digest)
				entity := must(s.Sign(subject, issuer, message))
				if form != "sig" {
					entity = must(s.Attest(subject, issuer, fmt.Appendf(nil,
						`{"_type":"https://in-toto.io/Statement/v1","predicateType":%q,"predicate":{},"subject":[{"digest":{"sha256":%q}}]}`, predicateType, digest[7:])))
				}
				s.attach(t, r, image, form, entity, message, logged)
				return image
			}
			by := func(identities ...signature.Identity) signature.Authority {
				if form == "att" {
					return attesting(byIdentity(identities...), "spdx")
				}
				return byIdentity(identities...)
			}
			image := sign("good", "", true)
			check(t, image, "", s.root, by(exact))
			check(t, image, "", s.root, by(signature.Identity{Issuer: issuer, Subject: "x"}, signature.Identity{IssuerRegExp: `example\.org$`, SubjectRegExp: "^release@"}))
			check(t, image, "expected SAN", s.root, by(signature.Identity{Issuer: issuer, Subject: "intern@example.org"}))
			check(t, image, "expected issuer", s.root, by(signature.Identity{Issuer: "https://other.example.org", Subject: subject}))
			check(t, image, "is by this authority", newSigstore(t).root, by(exact))
			check(t, image, "trusted root", []byte("{"), by(exact))
			strict := by(exact)
			strict.Keyless.InsecureIgnoreSCT = false
			check(t, image, "certificate timestamp", s.root, strict)
			check(t, sign("unlogged", "", false), "log", s.root, by(exact))
			check(t, sign("copied", image, true), "the package has no", s.root, by(exact))
		})
	}

	image, other := push(t, r, "altered"), push(t, r, "original")
	s.attach(t, r, image, "sig", must(s.Sign(subject, issuer, registry.SignedPayload(r.Digest(t, other)))), registry.SignedPayload(r.Digest(t, image)), true)
	check(t, image, "is by this authority", s.root, byIdentity(exact))
}
