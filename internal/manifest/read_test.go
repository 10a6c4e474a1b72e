package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"d/b.YML":              named("b"),
		"d/a.yaml":             named("a") + "---\nstray: true\n",
		"d/broken.yaml":        "a: b: c",
		"d/sub/c.json":         `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "c"}}`,
		"d/README.md":          "a: b: c",
		"d/values.yaml":        "replicas: 3",
		"d/app.test.yaml":      named("test"),
		"d/kustomization.yaml": named("kustomization"),
		"d/.git/hidden.yaml":   named("hidden"),
		"plain.txt":            named("plain"),
		"none/README.md":       "",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	set, err := Read([]string{"d", Stdin, "plain.txt", "d/values.yaml"}, strings.NewReader(named("piped")))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"d/a.yaml:1 Secret a", "d/b.YML:1 Secret b", "d/sub/c.json:1 Secret c", "standard input:1 Secret piped", "plain.txt:1 Secret plain",
		"d/a.yaml:5: " + errNotManifest.Error(),
		"d/broken.yaml:1: this is not valid YAML: mapping values are not allowed in this context",
		"d/values.yaml:1: " + errNotManifest.Error(),
	}
	if diff := cmp.Diff(want, summary(set)); diff != "" {
		t.Error(diff)
	}

	for path, want := range map[string]string{"gone": "cannot read gone: no such file or directory", "none": "none holds no manifests"} {
		if _, err := Read([]string{path}, nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
