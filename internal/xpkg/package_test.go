package xpkg

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	pkgapi "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/manifest"
)

func metaOf(version, kind, spec string) string {
	return fmt.Sprintf("apiVersion: meta.pkg.crossplane.io/%s\nkind: %s\nmetadata: {name: x}\nspec: {%s}\n", version, kind, spec)
}

func objectOf(apiVersion, kind, name string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %q}\n", apiVersion, kind, name)
}

func composition(name string) string {
	return objectOf("apiextensions.crossplane.io/v1", "Composition", name)
}

func TestMetadata(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for stream, want := range map[string]Meta{
		metaOf("v1alpha1", "Provider", "controller: {image: a/b:c}"):     {Kind: Provider, Image: "a/b:c"},
		metaOf("v1", "Provider", "capabilities: [SafeStart]"):            {Kind: Provider, Capabilities: []string{"SafeStart"}},
		metaOf("v1beta1", "Function", ""):                                {Kind: Function, Capabilities: []string{"composition"}},
		metaOf("v1", "Function", "capabilities: [operation]"):            {Kind: Function, Capabilities: []string{"operation"}},
		metaOf("v1alpha1", "Configuration", "crossplane: {version: v2}"): {Kind: Configuration, Constraint: "v2"},
		metaOf("v1", "Configuration", `dependsOn: [{provider: a/p, version: ">=v1"}, {apiVersion: pkg.crossplane.io/v1beta1, kind: Function, package: a/f, version: "`+digest+`"}]`): {
			Kind:         Configuration,
			Dependencies: []Dependency{{APIVersion, Provider, "a/p", ">=v1"}, {"pkg.crossplane.io/v1beta1", Function, "a/f", digest}},
		},
	} {
		pkg, err := Parse([]byte(stream))
		if err != nil {
			t.Fatalf("%s: %v", stream, err)
		}
		want.Name = "x"
		if diff := cmp.Diff(want, pkg.Meta); diff != "" {
			t.Errorf("%s: %s", stream, diff)
		}
	}
	if meta := (Meta{Capabilities: []string{"Safe_Start"}}); !meta.Has(pkgapi.CapabilitySafeStart) || meta.Has(pkgapi.CapabilityOperation) {
		t.Error("capabilities must ignore case and punctuation, and nothing else")
	}
	for constraint, fits := range map[string]bool{"": true, ">=v1.14.0-0": true, "~2.3": true, "<v2": false, ">=v2.4.0": false} {
		if err := (Meta{Constraint: constraint}).CheckConstraint(); (err == nil) != fits {
			t.Errorf("%q: %v", constraint, err)
		}
	}
}

func TestWhatIsNotAPackage(t *testing.T) {
	configuration := metaOf("v1", "Configuration", "")
	depends := func(entry string) string { return metaOf("v1", "Configuration", "dependsOn: [{"+entry+"}]") }
	var crowd strings.Builder
	for i := range MaxObjects + 1 {
		crowd.WriteString(composition(fmt.Sprint(i)))
	}
	for _, test := range []struct{ stream, want string }{
		{"", "no metadata"},
		{configuration + "---\n" + configuration, "second metadata"},
		{metaOf("v1beta1", "Provider", ""), "not package metadata"},
		{metaOf("v1", "Function", "") + composition("a"), "a Function package cannot hold Composition a"},
		{metaOf("v1", "Provider", "") + objectOf("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "a"), "cannot hold TerraformProvider"},
		{configuration + objectOf("rbac.authorization.k8s.io/v1", "ClusterRole", "a"), "cannot hold ClusterRole"},
		{configuration + objectOf("example.org/v1", "Composition", "a"), "cannot hold Composition"},
		{configuration + composition("a") + composition("a"), "is also at package.yaml:"},
		{configuration + composition(""), "no metadata.name"},
		{configuration + "---\na: [", "package.yaml:"},
		{configuration + crowd.String(), "more than 10000 objects"},
		{metaOf("v1", "Provider", "a: "+strings.Repeat("[", 300)+strings.Repeat("]", 300)), "nested more than"},
		{strings.Repeat("#", MaxStreamSize+1), "larger than 128 MiB"},
		{metaOf("v1", "Configuration", "dependsOn: ["+strings.Repeat("{provider: a/b, version: v1},", MaxDependencies+1)+"]"), "more than 500 entries"},
		{metaOf("v1", "Provider", "crossplane: {version: soon}"), "not a constraint"},
		{depends("provider: a/b"), `dependsOn[0]: version ""`},
		{depends("provider: a/b, version: 1.2"), "needs quotes"},
		{depends("provider: a/b, function: a/c, version: v1"), "several packages"},
		{depends("package: a/b, version: v1"), "needs package, apiVersion"},
		{depends("provider: 'a b', version: v1"), "not a package reference"},
	} {
		if _, err := Parse([]byte(test.stream)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("want %q, got %v", test.want, err)
		}
	}
}

func TestAStreamMayBeLargerThanAManifest(t *testing.T) {
	padding := "# " + strings.Repeat("x", manifest.MaxSize/3) + "\n"
	stream := metaOf("v1", "Configuration", "") + objectOf("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "a") + padding +
		composition("b") + padding + composition("c") + padding + composition("d")
	if pkg, err := Parse([]byte(stream)); err != nil || len(pkg.Objects) != 4 {
		t.Fatal(err)
	}
}

func TestObjectName(t *testing.T) {
	for path, want := range map[string]string{"acme/function-x": "acme-function-x", "a.b/c_d": "a-b-cd", strings.Repeat("a", 62) + "/b": strings.Repeat("a", 62)} {
		if got := ObjectName(path); got != want {
			t.Errorf("%s gives %s", path, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(metaOf("v1", "Configuration", "crossplane: {version: v2}, dependsOn: [{provider: a/b, version: v1}]") + composition("a"))
	f.Fuzz(func(t *testing.T, stream string) {
		if pkg, err := Parse([]byte(stream)); err == nil && contents[pkg.Meta.Kind] == nil {
			t.Errorf("a package of the kind %q", pkg.Meta.Kind)
		}
	})
}
