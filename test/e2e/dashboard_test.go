package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	protocol "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func application(namespace, name string) *unstructured.Unstructured {
	return objectRef("platform.example.org/v1", "Application", namespace, name)
}

// TestDashboard goes through every page in Chromium, by keyboard alone. No page is ever loaded again to see a change.
func TestDashboard(t *testing.T) {
	t.Parallel()
	p := newPlane(t, "--ui", "-f", "test/e2e/testdata/dashboard")
	opened, opener := filepath.Join(p.home, "opened"), filepath.Join(p.home, "browser")
	noError(t, os.WriteFile(opener, fmt.Appendf(nil, "#!/bin/sh\necho \"$1\" >%[1]q.new && mv %[1]q.new %[1]q\n", opened), 0o700))
	p.env = []string{"BROWSER=" + opener}
	p.start(t)
	d := waitForDashboard(t, p.logs)

	b := startBrowser(t, d.address)
	b.see("main", "This page needs its link")
	var link []byte
	eventually(t, func() (err error) { link, err = os.ReadFile(opened); return err })
	if strings.Contains(string(link), d.token) {
		t.Error("the token is on the browser's command line")
	}
	b.eval(fmt.Sprintf("location = %q", strings.TrimSpace(string(link))))
	b.see("h1", "Overview")
	b.waitValue("location.href", d.address+"#/")

	ledger := p.waitCondition(t, application("finance", "ledger"), "Ready", "True")
	p.patch(t, ledger, `{spec: {size: large, private: true}}`)
	for _, part := range []struct {
		name string
		tour func(*testing.T, *testPlane, browser)
	}{
		{"overview", tourOverview}, {"list", tourList}, {"repair", tourRepair}, {"drift", tourDrift}, {"approvals", tourApprovals},
		{"packages", tourPackages}, {"catalogue", tourCatalogue}, {"markup", tourMarkup}, {"themes", tourThemes},
	} {
		t.Run(part.name, func(t *testing.T) { part.tour(t, p, browser{t, b.ctx}) })
	}
	for want, change := range map[int]func(*http.Request){
		http.StatusUnauthorized:     func(r *http.Request) { r.Header.Del("Authorization") },
		http.StatusForbidden:        func(r *http.Request) { r.Host = "rebound.example" },
		http.StatusMethodNotAllowed: func(r *http.Request) { r.Method = http.MethodDelete },
	} {
		response := d.get(t, "api/overview", change)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("got status %d, want %d", response.StatusCode, want)
		}
	}
	apart := startDashboard(t, p.kubeconfig)
	apart.sent(t, "resources", `"name":"checkout"`)
	p.stop(t)
	b.see("main .notice", "out of date")
	apart.sent(t, "resources", `"name":"checkout"`, `"failure":`)
	_, err := p.monoplane("ui", "--kubeconfig", p.kubeconfig)
	wantError(t, err, "cannot reach the plane")
}

func TestThePageOnTheDashboard(t *testing.T) {
	t.Parallel()
	p, reader := sharedPlane(t), newTerminal(t)
	reader.run(t, "KUBECONFIG="+p.kubeconfig)
	reader.follow(t, codeBlocks(t, "docs/dashboard.md")[:1])
	taken, err := url.Parse(waitForDashboard(t, reader.servers.String).address)
	noError(t, err)
	_, err = p.monoplane("ui", "--port", taken.Port())
	wantError(t, err, "address already in use", "pass another --port")
	_, err = p.monoplane("ui", "-n", "Team A")
	wantError(t, err, `--namespace is "Team A"`)
}

func tourOverview(_ *testing.T, _ *testPlane, b browser) {
	b.see(".heading", "4 resources are stuck, for 3 reasons.")
	b.see(".finding:first-of-type", "The credentials in Secret platform/postgres are missing", "kubectl create secret generic postgres", "shop/checkout", "shop/orders")
	b.see(".finding", "A change waits for approval", "Secret finance/tls is missing")
	b.see(".rows", "shop/search", "Directory")
	b.see(".sidebar", "Live", "monoplane-admin")
	b.inspect("overview")
}

func tourList(_ *testing.T, _ *testPlane, b browser) {
	b.press("2")
	b.count(".list tbody tr", 12)
	b.inspect("resources")
	b.press("/shop/check")
	b.count(".list tbody tr", 1)
	b.press("\r\r")
	b.count(".node", 7)
	b.count(".node.cause", 1)
	b.see(".node.cause", "Root cause", "Secret", "postgres")
	b.see(".on-path > .node", "Application", "XApplication", "Database")
	b.see(".details", "Synced", "Ready")
	b.count(".details tr:has(td):not(:has(time))", 0)
	b.inspect("graph")
	b.press("jj\r")
	b.see(".node[aria-current]", "XApplication")
	b.choose(".tabs a", "YAML")
	b.see(".yaml", "kind: XApplication", "image: example.org/checkout:3.2")
	b.inspect("yaml")
}

func tourRepair(t *testing.T, p *testPlane, b browser) {
	b.visit("#/resource?of=" + dashboardName(application("finance", "invoices")))
	b.see(".causes", "Secret finance/tls is missing")
	b.press("jj")
	p.apply(t, "finance", "{apiVersion: v1, kind: Secret, metadata: {name: tls}, stringData: {key: not-a-real-key}}")
	b.count(".node.Healthy", 5)
	b.see("h1", "Healthy")
	b.count(".causes, .node.cause", 0)
	b.see(".node:focus", "XApplication")
}

func tourDrift(t *testing.T, p *testPlane, b browser) {
	b.choose(".tabs a", "Drift")
	b.see(".details", "No drift")
	settings := filepath.Join(p.localRoot(), "invoices", "settings.yaml")
	noError(t, os.WriteFile(settings, []byte("by hand"), 0o600))
	b.see(".details tbody", "invoices-settings", "Undid drift in spec.forProvider.content")
	noError(t, os.Remove(settings))
	b.see(".details tbody", "removed outside the control plane")
	b.inspect("drift")
	b.choose(".tabs a", "Events")
	b.see(".details tbody", "invoices-key", "Created external resource", "Undid drift")
}

func tourApprovals(t *testing.T, p *testPlane, b browser) {
	b.press("3")
	b.see(".approval", "Held by policy production", "ledger-settings")
	b.see(".diff del", "644")
	b.see(".diff ins", "size: large", "600")
	b.inspect("approvals")
	_, err := p.monoplane(strings.Fields(b.eval("document.querySelector('.approval .command code').textContent"))[1:]...)
	noError(t, err)
	b.see("main", "No change is waiting")
}

func tourPackages(t *testing.T, p *testPlane, b browser) {
	b.press("4")
	b.see(".list", "function-auto-ready", "v0.5.0", "built in", "Healthy")
	p.apply(t, "", `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: provider-acme}, spec: {package: "127.0.0.1:1/acme/provider-acme:v1.2.0"}}`)
	b.see(".list", "provider-acme", "Stuck")
	b.inspect("packages")
	b.choose(".list a", "provider-acme")
	b.see(".causes", "Provider provider-acme is not healthy")
}

func tourCatalogue(t *testing.T, p *testPlane, b browser) {
	b.press("5")
	b.see(".entry", "Application", "A service with its settings")
	b.inspect("apis")
	b.press("j\r")
	b.see(".fields", "image", "required", "The container image to run.", `"medium"`, "Never exceeded.", "Where the service answers.")
	b.inspect("api")
	_, err := chromedp.CallBrowser(b.ctx, protocol.SetPermission, protocol.SetPermissionParams{
		Permission: &protocol.PermissionDescriptor{Name: "clipboard-read"}, Setting: protocol.PermissionSettingGranted,
	})
	noError(t, err)
	b.choose(".yaml button", "Copy")
	b.see("#toast", "Copied")
	p.waitCondition(t, p.apply(t, "", b.eval("navigator.clipboard.readText()"))[0], "Ready", "True")

	b.visit("#/apis?class=managed&q=local+file")
	b.choose(".entry", "File")
	b.see(".fields", "forProvider", "contentSecretRef")
	b.see(".yaml", "kind: File")
	b.inspect("managed")
}

// tourMarkup also shows that a kind that is new appears by itself.
func tourMarkup(t *testing.T, p *testPlane, b browser) {
	const markup = `<img id=injected src=x onerror=alert(1)>`
	b.press("5")
	b.count(".entry", 2)
	p.apply(t, "", `{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: notes.example.org}, spec: {group: example.org,
  names: {kind: Note, plural: notes}, versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {description: "`+markup+`"}}}]}}`)
	b.see(".entry", markup)
	b.count("#injected", 0)
	b.press("1")
	p.apply(t, "", `{apiVersion: example.org/v1, kind: Note, metadata: {name: note}, spec: {crossplane: {compositionRef: {name: "`+markup+`"}}}}`)
	b.see(".finding h3", markup)
	b.count("#injected", 0)
	b.choose(".affected a", "default/note")
	b.see(".node.cause", markup)
	b.see(".details tbody", markup)
	b.count("#injected", 0)
	p.delete(t, objectRef("example.org/v1", "Note", "default", "note"))
	b.see("main", "Note default/note does not exist")

	b.press("1")
	p.apply(t, "", `{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: lure}, spec: {forProvider: {directoryRef: {name: "x\u202e: kubectl delete ns shop"}}}}`)
	b.see(".next", `Create Directory default/x\u202e: kubectl delete ns shop`)
	b.waitValue("[...document.querySelectorAll('.command')].some(e => e.innerText.includes('delete ns'))", "false")
}

func tourThemes(_ *testing.T, _ *testPlane, b browser) {
	const background, light, dark = "getComputedStyle(document.body).backgroundColor", "rgb(247, 248, 250)", "rgb(14, 16, 22)"
	b.press("1")
	b.waitValue(background, light)
	b.prefer("dark")
	b.waitValue(background, dark)
	b.press("t")
	b.waitValue(background, light)
	b.do(chromedp.Reload())
	b.see("h1", "Overview")
	b.waitValue(background, light)
}
