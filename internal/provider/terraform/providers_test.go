package terraform_test

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/apiserver"
	"github.com/monoplane/monoplane/test/plugins"
)

func TestRandom(t *testing.T) {
	r := newRig(t)
	release := open(t, plugins.Find(t, "random"), nil)
	r.run(release, "random_password", "random_integer", "random_pet")
	// Terraform gives every password the same id.
	a := r.ready(r.apply("Password a", "spec: {writeConnectionSecretToRef: {name: a}, forProvider: {length: 24}}"))
	b := r.ready(r.apply("Password b", "spec: {writeConnectionSecretToRef: {name: b}, forProvider: {length: 24}}"))
	password := r.secret("a", "attribute.result")
	equal(t, len(password), 24)
	equal(t, password == r.secret("b", "attribute.result") || r.field(a, "status.atProvider.result") != "", false)

	imported := r.ready(r.apply("Integer /i", "metadata: {annotations: {crossplane.io/external-name: '15,1,50'}}, spec: {forProvider: {min: 1, max: 50}}"))
	equal(t, r.field(imported, "status.atProvider.result"), "15")
	r.stop()
	r.run(open(t, plugins.Find(t, "random"), nil), "random_password", "random_integer", "random_pet")
	r.steady(a, b, imported, r.apply("Pet p", "spec: {forProvider: {keepers: {}}}"))
	equal(t, r.secret("a", "attribute.result"), password)

	r.patch(a, "spec: {forProvider: {length: 30}}")
	r.stuck(a, "spec.forProvider.length", "cannot be changed in place")
	r.patch(a, "metadata: {annotations: {monoplane.dev/replace: allow}}")
	until(r, func() int { return len(r.secret("a", "attribute.result")) }, 30)
	r.remove(a)

	r.stuck(r.apply("Password bad", "spec: {forProvider: {length: 0}}"), "spec.forProvider.length: Invalid Attribute Value")
	if err := r.try(r.ref("Password none"), "spec: {forProvider: {}}"); err == nil || !strings.Contains(err.Error(), "spec.forProvider.length is required") {
		t.Errorf("a missing length gave %v", err)
	}
}

func TestTLS(t *testing.T) {
	r := newRig(t)
	r.run(open(t, plugins.Find(t, "tls"), nil), "tls_private_key", "tls_self_signed_cert", "data.tls_public_key")
	const fromKey = "privateKeyPemSecretRef: {name: key, key: attribute.private_key_pem}"
	certificate := r.apply("SelfSignedCert c", `spec: {forProvider: {%s, validityPeriodHours: 24, allowedUses: [server_auth], subject: [{commonName: example.org}]}}`, fromKey)
	public := r.apply("data.PublicKey p", "spec: {forProvider: {%s}}", fromKey)
	key := r.apply("PrivateKey k", "spec: {writeConnectionSecretToRef: {name: key}, forProvider: {algorithm: ED25519}}")
	r.steady(key, certificate, public)

	apiserver.Must(tls.X509KeyPair([]byte(r.field(certificate, "status.atProvider.certPem")), []byte(r.secret("key", "attribute.private_key_pem"))))(t)
	equal(t, r.field(public, "status.atProvider.publicKeyPem"), r.field(key, "status.atProvider.publicKeyPem"))
	equal(t, strings.Contains(r.field(key, "")+r.field(certificate, "")+r.field(public, ""), "PRIVATE KEY"), false)

	// The provider itself asks for a new certificate once one is due.
	r.patch(certificate, "spec: {forProvider: {earlyRenewalHours: 48}}")
	r.stuck(certificate, "readyForRenewal", "cannot be changed in place")
	r.remove(certificate)
	r.remove(public)
	r.remove(key)
}

func TestProvidersThatReachTheHostAreClusterScoped(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"local", "external"} {
		release := open(t, plugins.Find(t, name), nil)
		definitions := release.ConfigCRDs()
		for _, kind := range release.Kinds() {
			definitions = append(definitions, apiserver.Must(release.CRDs(kind))(t)...)
		}
		for _, definition := range definitions {
			equal(t, string(definition.Spec.Scope), "Cluster")
		}
	}
	r.run(open(t, plugins.Find(t, "local"), nil), "local_file")
	r.run(open(t, plugins.Find(t, "external"), nil), "data.external")

	path := filepath.Join(t.TempDir(), "note")
	content := func() string { data, _ := os.ReadFile(path); return string(data) }
	file := r.ready(r.apply("File /note", "spec: {forProvider: {filename: '%s', content: hello}}", path))
	r.check(os.Remove(path))
	until(r, content, "hello")
	r.remove(file)
	equal(t, content(), "")

	program := r.ready(r.apply("data.External /echo", "spec: {forProvider: {program: [cat], query: {a: b}}}"))
	equal(t, r.field(program, "status.atProvider.result"), `{"a":"b"}`)
}
