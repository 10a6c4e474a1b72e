package managed_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/internal/kube"
)

func fromSecret(namespace, name string) string {
	return fmt.Sprintf("spec: {server: one, credentials: {source: Secret, secretRef: {namespace: %s, name: %s, key: token}}}", namespace, name)
}

func (r *rig) credentials() (all []string) {
	r.world.edit(func() {
		for _, config := range r.world.connections {
			all = append(all, string(config.Credentials))
		}
	})
	return all
}

func TestConnectionIsSharedAndRenewed(t *testing.T) {
	r := startRig(t)
	const manifest = "spec: {forProvider: {}, providerConfigRef: {name: late}}"
	a, b := r.apply("Thing a", manifest), r.apply("Thing b", manifest)
	r.stuck(a, "ProviderConfig late", "does not exist")
	config := r.apply("ProviderConfig late", fromSecret(r.teamA, "creds"))
	r.stuck(a, "Secret "+r.teamA+"/creds does not exist")
	secret := r.apply("Secret "+r.teamA+"/creds", "stringData: {token: first}")
	r.ready(a)
	r.ready(b)
	r.equal(r.credentials(), []string{"first"})

	closed := func() (n int) { r.world.edit(func() { n = r.world.closed }); return n }
	r.patch(secret, "stringData: {token: second}")
	until(r, r.credentials, []string{"first", "second"})
	until(r, closed, 1)

	r.apply("Secret "+r.teamA+"/next", "stringData: {token: second}")
	r.patch(config, fromSecret(r.teamA, "next"))
	r.remove(secret)
}

func TestCredentialSources(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	t.Setenv("TEST_TOKEN", "from the environment")
	r := startRig(t)
	r.check(os.WriteFile(path, []byte("from a file"), 0o600))
	r.apply("Secret "+r.teamB+"/creds", "stringData: {token: from a Secret}")
	for i, c := range []struct{ credentials, gives, refusal string }{
		{"source: Environment, env: {name: TEST_TOKEN}", "from the environment", "belongs to the host"},
		{"source: Filesystem, fs: {path: '" + path + "'}", "from a file", "belongs to the host"},
		{"source: InjectedIdentity", "", "belongs to the host"},
		{"source: Secret, secretRef: {namespace: " + r.teamB + ", name: creds, key: token}", "from a Secret", "only its own namespace"},
	} {
		name, spec := fmt.Sprint("c", i), "spec: {server: one, credentials: {"+c.credentials+"}}"
		r.apply("ProviderConfig "+r.teamA+"/"+name, spec)
		r.stuck(r.apply("Thing "+r.teamA+"/"+name, "spec: {forProvider: {}, providerConfigRef: {kind: ProviderConfig, name: "+name+"}}"), c.refusal)
		r.apply("ProviderConfig "+name, spec)
		r.ready(r.apply("Thing "+name, "spec: {forProvider: {}, providerConfigRef: {name: "+name+"}}"))
		r.equal(r.credentials()[i:], []string{c.gives})
	}
}

func TestUsersComingAndGoingWakeNoOtherUser(t *testing.T) {
	r := startRig(t)
	config := refOf("ProviderConfig default")
	users := func() string { return r.field(config, "status", "users") }
	until(r, users, "0")
	r.ready(r.apply("Thing a", plain))
	until(r, users, "1")
	looks := r.world.count("observe a")
	for i := range 5 {
		r.ready(r.apply(fmt.Sprint("Thing t", i), plain))
		until(r, users, fmt.Sprint(i+2))
	}
	if more := r.world.count("observe a") - looks; more > 1 {
		t.Errorf("observed %d more times", more)
	}
}

func TestConfigAndResourcesDeletedTogether(t *testing.T) {
	for _, configFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("config first ", configFirst), func(t *testing.T) {
			r := startRig(t)
			secret := r.apply("Secret "+r.teamA+"/creds", "stringData: {token: x}")
			config := r.apply("ProviderConfig mine", fromSecret(r.teamA, "creds"))
			ref := r.ready(r.apply("Thing slow", "spec: {forProvider: {}, providerConfigRef: {name: mine}}"))
			release := r.hold("observe")
			order := []kube.Ref{ref, config, secret}
			if configFirst {
				order = []kube.Ref{secret, config, ref}
			}
			for _, each := range order {
				r.delete(each)
			}
			r.condition(config, "Terminating", "True InUse", "Thing slow")
			r.equal(r.get(secret) != nil, true)

			release()
			for _, each := range order {
				r.gone(each)
			}
			r.equal(r.world.keys(), []string{})
		})
	}
}

func TestNamespaceDeletedWithItsConfigAndCredentials(t *testing.T) {
	r := startRig(t)
	r.apply("Secret "+r.teamA+"/creds", "stringData: {token: x}")
	r.apply("ProviderConfig "+r.teamA+"/own", fromSecret(r.teamA, "creds"))
	const rest = "providerConfigRef: {kind: ProviderConfig, name: own}"
	r.ready(r.apply("Thing "+r.teamA+"/p", "spec: {forProvider: {}, writeConnectionSecretToRef: {name: conn}, "+rest+"}"))
	r.ready(r.apply("Thing "+r.teamA+"/c", "spec: {forProvider: {parentRef: {name: p}}, "+rest+"}"))

	r.remove(refOf("Namespace " + r.teamA))
	r.equal(r.world.history(), []string{"create p", "create c", "delete c", "delete p"})
	r.equal(len(r.stateSecrets()), 0)
}
