package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/monoplane/monoplane/test/registry"
)

// awkwardSpec has what YAML, Go templates or a careless schema would change.
const awkwardSpec = `
spec:
  name: "{{ fail }}"
  "no": "no"
  note: "two\nlines: #1"
  size: 9007199254740991
  ratio: 0.5
  nothing: null
  empty: {}
  none: []
  ports: [80, http]
  tags: {Team: a, example.org/b: c}
  rules: [{allow: true}, {deny: [x, 1.5]}]
  max-age: 1
  compositionRef: {name: elsewhere}
status: {endpoint: db.example.org, conditions: []}
`

func TestWhatInitWritesWorks(t *testing.T) {
	t.Parallel()
	reader := newTerminal(t)
	work := filepath.Join(reader.home, "work")
	reader.run(t, "monoplane init platforms/plain")
	for scope, kind := range map[string]string{"Namespaced": "Gateway", "Cluster": "Redis", "LegacyCluster": "SQLPolicy"} {
		example := "apiVersion: init.example.org/v1\nkind: " + kind + "\nmetadata: {name: one, namespace: shop, uid: old}" + awkwardSpec
		writeTree(t, work, map[string]string{"example.yaml": "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n")})
		wantText(t, reader.run(t, "monoplane init platforms/"+scope+" --from example.yaml --scope "+scope), "spec.compositionRef is left out")
	}
	checked := reader.run(t, `for folder in platforms/*; do
		monoplane validate --error-on-missing-schemas $folder; monoplane test $folder; monoplane xpkg build -f $folder -o ${folder#*/}.xpkg
	done`)
	wantAbsent(t, checked, "[!]", "Warning")

	p := startPlane(t, "-f", filepath.Join(work, "platforms"))
	p.waitCondition(t, objectRef("platform.example.org/v1alpha1", "App", "default", "hello"), "Ready", "True")
	want := parseObjects(t, "apiVersion: a/v1\nkind: A"+awkwardSpec)[0].Object["spec"].(map[string]any)
	for kind, namespace := range map[string]string{"Gateway": "shop", "Redis": "", "SQLPolicy": "shop"} {
		got := p.waitCondition(t, objectRef("init.example.org/v1", kind, namespace, "one"), "Ready", "True").Object["spec"].(map[string]any)
		for field, value := range want {
			if diff := cmp.Diff(value, got[field]); diff != "" && field != "compositionRef" {
				t.Errorf("%s: spec.%s differs:\n%s", kind, field, diff)
			}
		}
	}
	wantText(t, p.kubectl(t, "get", "configmaps", "-n", "shop", "-o", "json"), `"spec.name": "{{ fail }}"`, `"spec.size": "9007199254740991"`)

	t.Run("as a package", func(t *testing.T) {
		other, host := startPlane(t), registry.Start(t).Host
		reader.run(t, "export KUBECONFIG="+other.kubeconfig+" PACKAGE="+host+`/acme/plain:v1.0.0
			monoplane xpkg push -f plain.xpkg $PACKAGE
			monoplane xpkg install configuration $PACKAGE --wait 1m
			monoplane apply -f platforms/plain/examples --yes`)
	})
}

func TestThePageOnStartingAPlatform(t *testing.T) {
	t.Parallel()
	reader, blocks := newTerminal(t), codeBlocks(t, "docs/platforms.md")
	work := filepath.Join(reader.home, "work")
	last := len(blocks) - 1
	reader.follow(t, blocks[:last])

	// A tenant with no rights gets from the plane what the files give.
	p := startPlane(t, "-f", filepath.Join(work, "databases"))
	p.waitCondition(t, objectRef("data.example.org/v1alpha1", "Database", "shop", "orders"), "Ready", "True")
	reader.run(t, "export KUBECONFIG="+p.as(t, "alice").kubeconfig)
	reader.follow(t, blocks[last:])
	reader.run(t, "monoplane schema > served.json; monoplane schema -f databases --output-dir schemas")

	manifest := blocks[slices.IndexFunc(blocks, func(block codeBlock) bool { return block.language == "yaml" })].text
	judge := func(file, text string) error {
		compiled, err := jsonschema.NewCompiler().Compile(filepath.Join(work, file))
		noError(t, err)
		return compiled.Validate(parseObjects(t, text)[0].Object)
	}
	for _, file := range []string{"platform.schema.json", "served.json", "schemas/data.example.org/database_v1alpha1.json"} {
		noError(t, judge(file, manifest))
		wantError(t, judge(file, strings.Replace(manifest, "50", "big", 1)), "/spec/storageGB")
		wantError(t, judge(file, strings.Replace(manifest, "storageGB", "storage", 1)), "'storage' not allowed")
	}
	for _, name := range []string{"composition.yaml", "definition.yaml"} {
		text, err := os.ReadFile(filepath.Join(work, "databases", "apis", name))
		noError(t, err)
		noError(t, judge("authoring.schema.json", string(text)))
		wantError(t, judge("authoring.schema.json", strings.Replace(string(text), "\nspec:\n", "\nspec:\n  typo: 1\n", 1)), "'typo' not allowed")
	}
}
