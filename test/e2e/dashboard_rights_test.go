package e2e

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestDashboardForATenant(t *testing.T) {
	t.Parallel()
	dashboardForATenant(t, sharedPlane(t), "get, list, watch")
}

// TestDashboardInACluster also shows that pages keep up for one who may not watch.
func TestDashboardInACluster(t *testing.T) {
	t.Parallel()
	dashboardForATenant(t, clusterPlane(t), "get, list")
}

// dashboardForATenant is for one who may read one kind of claim in one namespace, and nothing else.
func dashboardForATenant(t *testing.T, p *testPlane, verbs string) {
	c := newClinic(t, p)
	site := c.site(t, stepMaking(localThing("File", "index", "forProvider: {path: index.html, directoryRef: {name: www}}")))
	p.apply(t, p.namespace(t), c.fill("{apiVersion: ID.example.org/v1, kind: Site, metadata: {name: neighbour}, spec: {compositionRef: {name: none}}}"))
	tenant := c.tenant(t, verbs, "sites")

	b := startBrowser(t, startDashboard(t, tenant.kubeconfig).link())
	b.see("main", "You may not list", "monoplane ui -n NAMESPACE")

	tenant.kubectl(t, "config", "set-context", "--current", "--namespace", c.id)
	startDashboard(t, tenant.kubeconfig).sent(t, "resources", `"total":1,`, `"name":"shop"`)

	b.do(chromedp.Navigate(startDashboard(t, tenant.kubeconfig, "-n", c.id).link()))
	b.see(".sidebar", "Namespace "+c.id)
	b.see(".finding", "Directory "+c.id+"/www, which does not exist")
	b.see(".tile:last-child", "Not yours to list")
	b.press("2")
	b.count(".list tbody tr", 1)
	b.press("j\r")
	b.see(".node", "XSite", "You may not read it")
	b.see(".node.cause", "Root cause", "www")
	b.inspect("tenant")
	b.choose(".tabs a", "Events")
	b.see(".details", "Events that you may not list are left out")
	c.add(t, localThing("Directory", "www", "forProvider: {path: www}"))
	c.waitCondition(t, site, "Ready", "True")
	b.see("h1", "Healthy")
	b.count(".sidebar .count", 0)

	b.press("3")
	b.see("main", "You may not list approvals")
	b.press("4")
	b.see("main", "You may not list packages")
	b.visit("#/apis?q=" + c.id)
	b.choose(".entry", "Claim")
	b.see(".yaml", "kind: Site", "namespace: "+c.id)
}

// TestDashboardSendsNoSecret reads every stream as the administrator, who may read the Secrets themselves.
func TestDashboardSendsNoSecret(t *testing.T) {
	t.Parallel()
	r := newApprovalRig(t, sharedPlane(t))
	secrets := []string{"c0mposed-value", "emb3dded-value", "appl1ed-value", "rot4ted-value", "c0nnection-value"}
	r.define("Vault")
	r.composeWith("Vault", approvalChild("secret", "v1", "Secret", "  name: composed\ndata: {key: {{ b64enc $text }}}")+
		approvalChild("copy", "v1", "ConfigMap", `  name: copy`+"\n"+`data: {url: "https://app:{{ $text }}@db", header: {{ printf "app:%s" $text | b64enc }}}`)+
		approvalChild("nop", "nop.m.crossplane.io/v1alpha1", "NopResource",
			"  name: nop\nspec: {writeConnectionSecretToRef: {name: connection}, forProvider: {connectionDetails: [{name: dsn, value: c0nnection-value}]}}"))
	vault := r.instances("Vault", 1, "c0mposed-value")[0]
	wrapping := func(value string) *unstructured.Unstructured {
		manifest := `{apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: Object, metadata: {name: wrapped, namespace: ` + r.ns + `},
  spec: {providerConfigRef: {kind: ClusterProviderConfig, name: ` + r.ns + `}, forProvider: {manifest: {apiVersion: v1, kind: Secret, stringData: {key: ` + value + `}}}}}`
		_, err := r.tryKubectl(t, "---\n"+manifest, "apply", "-f", "-")
		noError(t, err)
		return parseObjects(t, "---\n"+manifest)[0]
	}
	r.put("{apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: NS}, spec: {credentials: {source: InjectedIdentity}}}")
	wrapped := r.waitCondition(t, wrapping("emb3dded-value"), "Ready", "True")
	r.policy("actions: [update], kinds: [{group: kubernetes.m.crossplane.io, kind: Object}]")
	wrapping("rot4ted-value")
	held := r.pending("Object")
	_, err := r.tryKubectl(t, "---\n{apiVersion: v1, kind: Secret, metadata: {name: applied}, stringData: {key: appl1ed-value}}", "apply", "-n", r.ns, "-f", "-")
	noError(t, err)
	for _, name := range []string{"composed", "connection"} {
		r.waitFor(t, objectRef("v1", "Secret", r.ns, name), nil)
	}
	copied := r.waitFor(t, objectRef("v1", "ConfigMap", r.ns, "copy"), nil)

	d := startDashboard(t, r.kubeconfig, "-n", r.ns)
	below := func(child *unstructured.Unstructured) string {
		return "resource?of=" + dashboardName(vault) + "&node=" + dashboardName(child)
	}
	for path, want := range map[string]string{
		"overview":  `"problems":[{`,
		"resources": `"name":"x0"`,
		"approvals": `"sensitive":true`,
		"resource?of=" + dashboardName(approvalRef(held)):                            "kind: Approval",
		"resource?of=" + dashboardName(wrapped):                                      "key: (sensitive)",
		"resource?of=" + dashboardName(objectRef("v1", "Secret", r.ns, "applied")):   "kind: Secret",
		"resource?of=" + dashboardName(copied):                                       "https://app:(sensitive)@db",
		below(vault):                                                                 "text: (sensitive)",
		below(copied):                                                                "https://app:(sensitive)@db",
		below(objectRef("v1", "Secret", r.ns, "composed")):                           `\nkind: Secret`,
		below(objectRef("nop.m.crossplane.io/v1alpha1", "NopResource", r.ns, "nop")): "value: (sensitive)",
	} {
		sent := strings.Join(d.sent(t, path, want), "")
		for _, secret := range secrets {
			for _, form := range []string{secret, base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawStdEncoding.EncodeToString([]byte("app:" + secret))} {
				if strings.Contains(sent, form) {
					t.Errorf("%s gives %s away: %s", path, secret, sent)
				}
			}
		}
	}
}
