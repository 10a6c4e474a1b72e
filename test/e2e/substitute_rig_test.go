package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/registry"
)

const (
	contribPackages = "xpkg.crossplane.io/crossplane-contrib/"
	optOut          = `{metadata: {annotations: {monoplane.dev/builtin: "false"}}}`
	optIn           = `{metadata: {annotations: {monoplane.dev/builtin: "true"}}}`
	noWish          = `{metadata: {annotations: {monoplane.dev/builtin: null}}}`
)

var idleProgram = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "idle")
	_, err := runProgram(append(os.Environ(), "CGO_ENABLED=0"), "", "go", "build", "-o", path, filepath.Join(repository, "test/e2e/testdata/idle/main.go"))
	return path, err
})

// pushIdleProvider pushes a provider whose program does nothing. Meta is further fields of its meta object.
func pushIdleProvider(t testing.TB, r *registry.Registry, name, meta string, objects ...string) string {
	t.Helper()
	path, err := idleProgram()
	noError(t, err)
	head := "{apiVersion: meta.pkg.crossplane.io/v1, kind: Provider, " + meta + "}"
	return r.PushWithRuntime(t, name, "---\n"+strings.Join(append([]string{head}, objects...), "\n---\n"), registry.Binary(t, path))
}

// mirror starts a registry, and sends the plane there for all that is under a prefix.
func (c *testClient) mirror(t testing.TB, prefix string) *registry.Registry {
	t.Helper()
	r := registry.Start(t)
	c.apply(t, "", fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: loopback},
  spec: {matchImages: [{prefix: %q}], rewriteImage: {prefix: %q}}}`, prefix, r.Host+"/mirror/"))
	return r
}

func definitionRef(name string) *unstructured.Unstructured {
	return objectRef("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name)
}

// packagedCopy returns a CRD that the plane serves as a package would ship it, in one version. It has a short name to tell it by.
func (c *testClient) packagedCopy(t testing.TB, name string) string {
	t.Helper()
	served := c.waitFor(t, definitionRef(name), nil)
	spec, _ := served.Object["spec"].(map[string]any)
	for _, version := range spec["versions"].([]any) {
		if version.(map[string]any)["storage"] == true {
			spec["versions"] = []any{version}
		}
	}
	delete(spec, "conversion")
	noError(t, unstructured.SetNestedStringSlice(spec, []string{"packaged" + strings.Split(name, ".")[0]}, "names", "shortNames"))
	copied := definitionRef(name)
	copied.Object["spec"] = spec
	return asYAML(copied)
}

// waitPackaged waits until a CRD is, or is no longer, one from packagedCopy.
func (c *testClient) waitPackaged(t testing.TB, name string, want bool) *unstructured.Unstructured {
	t.Helper()
	return c.waitFor(t, definitionRef(name), func(crd *unstructured.Unstructured) error {
		if packaged := strings.Contains(fieldOf(crd, "spec", "names", "shortNames"), "packaged"); packaged != want || (len(crd.GetOwnerReferences()) > 0) != want {
			return fmt.Errorf("%s has the short names %s and the owners %v", name, fieldOf(crd, "spec", "names", "shortNames"), crd.GetOwnerReferences())
		}
		return nil
	})
}

// reportSynced does what a real provider does once a resource is as its spec says.
func (c *testClient) reportSynced(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	c.patch(t, object, `{status: {conditions: [{type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2020-01-01T00:00:00Z"}]}}`, "status")
}

func (c *testClient) providerRevisions(t testing.TB, provider string) []*unstructured.Unstructured {
	t.Helper()
	return c.list(t, "pkg.crossplane.io/v1", "ProviderRevision", "", "pkg.crossplane.io/package="+provider)
}

func (c *testClient) waitActiveRevision(t testing.TB, provider string) *unstructured.Unstructured {
	t.Helper()
	var revision *unstructured.Unstructured
	eventually(t, func() error {
		for _, revision = range c.providerRevisions(t, provider) {
			if fieldOf(revision, "spec", "desiredState") == "Active" && conditionOf(revision, "RuntimeHealthy").Status == "True" {
				return nil
			}
		}
		return fmt.Errorf("no revision of %s runs: %v", provider, revision)
	})
	return revision
}

// manifestsOn returns the YAML blocks of a page.
func manifestsOn(t testing.TB, page string) (all []string) {
	t.Helper()
	for _, block := range codeBlocks(t, page) {
		if block.language == "yaml" {
			all = append(all, block.text)
		}
	}
	return all
}

func lacksCondition(conditionType string) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		if condition := conditionOf(object, conditionType); condition.Status != "" {
			return fmt.Errorf("%s still has %+v", nameOf(object), condition)
		}
		return nil
	}
}
