package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/manifest"
)

// The templates there use [[ ]], since what they make has {{ }}.
//
//go:embed platform
var platformTemplates embed.FS

const defaultExample = `
apiVersion: platform.example.org/v1alpha1
kind: App
metadata: {name: hello}
spec: {owner: team-a, replicas: 2}
`

// A Platform is a Configuration to start, with one API that is worked out from an example of it.
type Platform struct {
	Dir string
	// Example is a composite resource, or a claim if the scope is LegacyCluster. Without one, a small one is made up.
	Example *manifest.Document
	Scope   v1.Scope
}

// Created is what came of a Platform.
type Created struct {
	// Files are paths from the folder.
	Files []string
	// Notes say what was left out of the example.
	Notes []string
}

// Create fills the platform's folder, which must be missing, or empty but for .git.
func (p Platform) Create() (Created, error) {
	if !slices.Contains([]v1.Scope{v1.ScopeNamespaced, v1.ScopeCluster, v1.ScopeLegacyCluster}, p.Scope) {
		return Created{}, fmt.Errorf("--scope is %q: pass Namespaced, Cluster or LegacyCluster", p.Scope)
	}
	example := cmp.Or(p.Example, &manifest.Parse("the example", []byte(defaultExample)).Documents[0])
	api, err := newDesign(example.Object, p.Scope)
	if err != nil {
		return Created{}, fmt.Errorf("%s: %w", example.Position, err)
	}
	if empty, err := isEmpty(p.Dir); err != nil {
		return Created{}, err
	} else if !empty {
		return Created{}, fmt.Errorf("the folder %s is not empty: name a new one, as in 'monoplane init my-platform'", p.Dir)
	}
	api.Name = packageName(p.Dir)
	files, err := api.files()
	if err != nil {
		return Created{}, err
	}
	created := Created{Files: slices.Sorted(maps.Keys(files)), Notes: api.notes}
	for _, name := range created.Files {
		path := filepath.Join(p.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return Created{}, err
		}
		if err := os.WriteFile(path, files[name], 0o644); err != nil {
			return Created{}, err
		}
	}
	return created, nil
}

func packageName(dir string) string {
	absolute, _ := filepath.Abs(dir) // Without it, the name is the usual one.
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(absolute)), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return cmp.Or(strings.TrimSuffix(name[:min(len(name), 63)], "-"), "platform")
}

func (d *design) files() (map[string][]byte, error) {
	example, err := yaml.Marshal(d.example.Object)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{d.ExampleFile: append([]byte("# What a user writes.\n"), example...)}
	if namespace := d.example.GetNamespace(); namespace != "" && namespace != "default" {
		files["examples/namespaces/"+namespace+".yaml"] = fmt.Appendf(nil, "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: %q\n", namespace)
	}
	functions := template.FuncMap{"indented": indented, "scalar": func(text string) (string, error) { return indented(0, text) }}
	for _, name := range []string{"crossplane.yaml", "apis/definition.yaml", "apis/composition.yaml", "apis/composition.test.yaml"} {
		parsed, err := template.New(filepath.Base(name)+".tmpl").Delims("[[", "]]").Funcs(functions).ParseFS(platformTemplates, "platform/"+name+".tmpl")
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		if err := parsed.Execute(&text, d); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

// indented writes content as YAML, with no line end after it.
func indented(spaces int, content any) (string, error) {
	text, err := yaml.Marshal(content)
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n"+margin), err
}
