package signature_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/monoplane/monoplane/internal/xpkg/signature"
	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// push returns the reference, by digest, of a fresh image.
func push(t *testing.T, r *registry.Registry, tag string) string {
	return r.Host + "/acme/x@" + r.Digest(t, r.Push(t, "acme/x:"+tag, "# "+tag))
}

// check wants a policy to be met, or else to fail with the refusal.
func check(t *testing.T, image, refusal string, trustedRoot []byte, authorities ...signature.Authority) {
	t.Helper()
	err := signature.Policy{Authorities: authorities, TrustedRoot: trustedRoot}.Check(t.Context(), must(name.NewDigest(image)))
	if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		t.Errorf("want %q, got %v", refusal, err)
	}
}

func byKey(key []byte, predicateTypes ...string) signature.Authority {
	return attesting(signature.Authority{Key: &signature.Key{PEM: key}}, predicateTypes...)
}

func attesting(authority signature.Authority, predicateTypes ...string) signature.Authority {
	for _, predicateType := range predicateTypes {
		authority.Attestations = append(authority.Attestations, signature.Attestation{PredicateType: predicateType})
	}
	return authority
}

// cosignIn runs the real cosign in a folder. Whatever it asks of Sigstore goes to a loopback server that has nothing.
func cosignIn(t *testing.T, dir string) func(args ...string) {
	program := filepath.Join(plugins.Root(), ".tools", "cosign", "bin", "cosign")
	if _, err := os.Stat(program); err != nil && os.Getenv("CI") == "true" {
		t.Fatal("cosign is not installed")
	} else if err != nil {
		t.Skip("cosign is not installed: run scripts/install-tools cosign")
	}
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	return func(args ...string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = dir
		command.Env = []string{"HOME=" + dir, "COSIGN_PASSWORD=", "TUF_MIRROR=" + nowhere.URL, "HTTPS_PROXY=" + nowhere.URL, "HTTP_PROXY=" + nowhere.URL}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("cosign %v: %v\n%s", args, err, output)
		}
	}
}

func TestWhatCosignSigns(t *testing.T) {
	r, dir := registry.Start(t), t.TempDir()
	cosign := cosignIn(t, dir)
	cosign("generate-key-pair")
	key, stranger := must(os.ReadFile(filepath.Join(dir, "cosign.pub"))), r.Sign(t, push(t, r, "other"))
	if err := os.WriteFile(filepath.Join(dir, "review.json"), []byte(`{"passed":true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const review = "https://example.org/review"
	for _, bundles := range []string{"false", "true"} {
		image := push(t, r, "bundles-"+bundles)
		flags := []string{"--yes", "--key=cosign.key", "--tlog-upload=false", "--use-signing-config=false", "--new-bundle-format=" + bundles, image}

		cosign(append([]string{"attest", "--predicate=review.json", "--type=" + review}, flags...)...)
		cosign(append([]string{"attest", "--predicate=review.json", "--type=custom"}, flags...)...)
		check(t, image, "", nil, byKey(key, review, "custom"))
		check(t, image, "has no signature", nil, byKey(key))
		check(t, image, "has no attestation of type https://spdx.dev/Document", nil, byKey(key, review, "spdx"))
		check(t, image, "another key", nil, byKey(stranger, review))

		cosign(append([]string{"sign"}, flags...)...)
		check(t, image, "", nil, byKey(key))
		check(t, image, "", nil, byKey(stranger), byKey(key))
		check(t, image, "another key", nil, byKey(stranger))
		check(t, image, "no signature is by this authority", newSigstore(t).root, byIdentity(signature.Identity{IssuerRegExp: ".", SubjectRegExp: "."}))
	}
}

func TestAPolicyThatIsNotValidIsRefused(t *testing.T) {
	r := registry.Start(t)
	image := push(t, r, "v1")
	key := r.Sign(t, image)
	check(t, image, "", nil, byKey(key))
	check(t, image, "no authorities", nil)
	for refusal, authority := range map[string]signature.Authority{
		"either key or keyless":   {},
		"and not both":            {Key: &signature.Key{PEM: key}, Keyless: &signature.Keyless{}},
		"not a public key":        byKey([]byte("awskms://key")),
		"hashAlgorithm":           {Key: &signature.Key{PEM: key, HashAlgorithm: "md5"}},
		"at least one identity":   {Keyless: &signature.Keyless{}},
		"an issuer and a subject": byIdentity(signature.Identity{Issuer: issuer}),
		"regular expression":      byIdentity(signature.Identity{Issuer: issuer, SubjectRegExp: "("}),
		"neither a URI":           byKey(key, "sbom"),
	} {
		check(t, image, refusal, nil, byKey(key), authority)
	}
}

func TestABrokenAttachmentHidesNoGoodOne(t *testing.T) {
	r := registry.Start(t)
	image := push(t, r, "v1")
	r.Attach(t, image, "bundle", []byte("{"), nil)
	check(t, image, "not all signatures could be read", nil, byKey(r.Sign(t, push(t, r, "other"))))
	check(t, image, "", nil, byKey(r.Sign(t, image)))
}
