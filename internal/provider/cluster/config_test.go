package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

func TestATenantsKubeconfigGetsNothingOfTheHost(t *testing.T) {
	for _, c := range []struct{ cluster, user, refused string }{
		{"", "token: abc", ""},
		{"", "exec: {apiVersion: client.authentication.k8s.io/v1, command: nothing, interactiveMode: Never}", "has exec"},
		{"", "auth-provider: {name: oidc}", "has auth-provider"},
		{"", "tokenFile: token", "has tokenFile"},
		{"", "client-certificate: crt", "has client-certificate"},
		{"", "client-key: key", "has client-key"},
		{"certificate-authority: ca", "", "has certificate-authority"},
		{"[secret", "", "does not lead to a kubeconfig"},
	} {
		_, err := Connect(external.Config{Tenant: true, Credentials: fmt.Appendf(nil, `--- {apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c, user: u}}], clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", %s}}],
  users: [{name: u, user: {%s}}]}`, c.cluster, c.user)}, nil)
		if (err == nil) != (c.refused == "") || err != nil && (!strings.Contains(err.Error(), c.refused) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s%s: got %v, want %q", c.cluster, c.user, err, c.refused)
		}
	}
	injected := external.Config{Tenant: true, Spec: external.Fields{"credentials": external.Fields{"source": "InjectedIdentity"}}}
	if _, err := Connect(injected, nil); err == nil {
		t.Error("a tenant was given the control plane's identity")
	}
}
