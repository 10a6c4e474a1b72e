package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/plugins"
)

// toolsPage follows docs/tools.md in a copy of the files that it names.
type toolsPage struct {
	*testPlane
	blocks []codeBlock
	work   string
	// run runs a script as the page's reader.
	run func(t *testing.T, script string) string
}

// section runs the block of the page that has some text, with a program on the PATH.
func (p toolsPage) section(t *testing.T, tool, text string) string {
	t.Helper()
	if err := os.Symlink(program(t, tool), filepath.Join(p.work, "bin", tool)); !os.IsExist(err) {
		noError(t, err)
	}
	for _, block := range p.blocks {
		if strings.Contains(block.text, text) {
			return p.run(t, block.script())
		}
	}
	t.Fatalf("the page does not have %q", text)
	return ""
}

func (p toolsPage) wantFile(t *testing.T, path, text string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(p.localRoot(), "default", path))
	noError(t, err)
	wantText(t, string(content), text)
}

func quickstartWebsite(name string) *unstructured.Unstructured {
	return objectRef("quickstart.example.org/v1alpha1", "Website", "default", name)
}

func TestToolsPage(t *testing.T) {
	t.Parallel()
	p := toolsPage{blocks: codeBlocks(t, "docs/tools.md"), work: t.TempDir()}
	p.testPlane = startPlane(t, p.blocks[0].argsOfUp(t)...)
	env := append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig, "TF_CLI_CONFIG_FILE="+filepath.Join(p.work, "tofurc"))
	p.run = func(t *testing.T, script string) string {
		t.Helper()
		return shell(t, append(env, "NO_PROXY=127.0.0.1"), fmt.Sprintf("cd %q\nPATH=%q:$PATH\n%s", p.work, filepath.Join(p.work, "bin"), script))
	}
	p.waitCondition(t, quickstartWebsite("hello"), "Ready", "True")
	noError(t, os.CopyFS(filepath.Join(p.work, "integrations"), os.DirFS(filepath.Join(repository, "integrations"))))
	noError(t, os.Mkdir(filepath.Join(p.work, "bin"), 0o700))

	t.Run("Helm", func(t *testing.T) {
		p.section(t, "helm", "helm install")
		p.wantFile(t, "team-blog/index.html", "Read on")
		p.wantFile(t, "team-shop/index.html", "Sale today")
		p.run(t, "helm rollback team --wait")
		p.wantFile(t, "team-shop/index.html", "Come in")
		p.run(t, "helm uninstall team")
		p.waitGone(t, quickstartWebsite("team-shop"))
	})
	t.Run("Kustomize", func(t *testing.T) {
		p.section(t, "kubectl", "apply -k")
		p.wantFile(t, "staging-news/style.css", "background: black")
		p.run(t, "kubectl diff -k integrations/kustomize/staging")
	})
	t.Run("OpenTofu", p.openTofu)
	t.Run("curl", func(t *testing.T) {
		wantText(t, p.section(t, "curl", "curl "), `"greeting": "All is well"`)
		p.waitCondition(t, quickstartWebsite("status"), "Ready", "True")
	})
	t.Run("AdmissionPolicy", func(t *testing.T) {
		older := p.apply(t, "", websiteSaying("older", "Hey!"))[0]
		p.section(t, "kubectl", "quiet-greetings.yaml")
		eventuallyRefused(t, p.testPlane, "default", websiteSaying("loud", "Hey!"), "a greeting must not shout")
		p.waitCondition(t, older, "Ready", "True")
		p.delete(t, older)
		p.waitGone(t, older)
	})
	t.Run("AdmissionWebhook", p.admissionWebhook)
}

func websiteSaying(name, greeting string) string {
	return fmt.Sprintf("{apiVersion: quickstart.example.org/v1alpha1, kind: Website, metadata: {name: %s}, spec: {greeting: %q}}", name, greeting)
}

func (p toolsPage) openTofu(t *testing.T) {
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", plugins.Dir(t, "kubernetes"))
	noError(t, os.WriteFile(filepath.Join(p.work, "tofurc"), []byte(mirror), 0o600))
	p.section(t, "tofu", "tofu ")
	p.wantFile(t, "wiki/index.html", "Look it up")
	const tofu = "KUBE_CONFIG_PATH=$KUBECONFIG tofu -chdir=integrations/opentofu "
	p.run(t, tofu+"plan -detailed-exitcode")
	before := p.get(t, quickstartWebsite("wiki"))
	p.run(t, tofu+"apply -auto-approve -var greeting=Edited")
	after := p.waitReading(t, before, readsCurrent)
	p.wantFile(t, "wiki/index.html", "Edited")
	if after.GetUID() != before.GetUID() || fieldOf(after, "spec", "resourceRef") != fieldOf(before, "spec", "resourceRef") {
		t.Errorf("an edit made the claim anew:\n%s", asYAML(after))
	}
	p.run(t, tofu+"destroy -auto-approve")
	p.wantAbsent(t, before)
}

func (p toolsPage) admissionWebhook(t *testing.T) {
	engine, authority := startWebhook(t, "no gambling", func(request *admissionv1.AdmissionRequest) bool {
		return strings.Contains(string(request.Object.Raw), "casino")
	})
	example, err := os.ReadFile(filepath.Join(p.work, "integrations", "policy", "webhook.yaml"))
	noError(t, err)
	const named = `url: "https://policies.example.org/v1/admit"`
	wantText(t, string(example), named)
	p.apply(t, "", strings.Replace(string(example), named, fmt.Sprintf("url: %q, caBundle: %s", engine.URL, authority), 1))

	eventuallyRefused(t, p.testPlane, "default", websiteSaying("games", "Try our casino"), "no gambling")
	allowed := p.waitCondition(t, p.apply(t, "", websiteSaying("games", "Try chess"))[0], "Ready", "True")
	engine.Close()
	p.delete(t, allowed)
	p.waitGone(t, allowed)
}
