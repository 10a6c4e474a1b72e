package pod

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestVariablesExpandAsInKubernetes(t *testing.T) {
	for text, want := range map[string]string{"$(A)/$(A)": "$(B)/$(B)", "$$(A)": "$(A)", "$$$(B)": "$b", "$(C)": "$(C)", "$(A": "$(A", "$A $": "$A $"} {
		if got := expand(text, map[string]string{"A": "$(B)", "B": "b"}); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzEscapedTextStaysAsItIs(f *testing.F) {
	f.Add("$(A) $$ $(")
	f.Fuzz(func(t *testing.T, text string) {
		if got := expand(strings.ReplaceAll(text, "$", "$$"), map[string]string{"A": "a"}); got != text {
			t.Errorf("%q gives %q", text, got)
		}
	})
}

func TestVolumesThatLeaveTheirFolderAreRefused(t *testing.T) {
	for spec, want := range map[string]string{
		"{containers: [{volumeMounts: [{name: a}]}]}":                                         "not among the volumes",
		"{containers: [{volumeMounts: [{name: ../a}]}], volumes: [{name: ../a}]}":             "lower-case letters",
		"{containers: [{volumeMounts: [{name: a, subPath: ../../b}]}], volumes: [{name: a}]}": "leaves the volume",
	} {
		var template corev1.PodTemplateSpec
		if err := yaml.Unmarshal([]byte(spec), &template.Spec); err != nil {
			t.Fatal(err)
		}
		if _, err := Resolve(t.Context(), nil, template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestAVolumeFollowsItsSource(t *testing.T) {
	folder := t.TempDir()
	for _, files := range []map[string]File{
		{"gone": {Content: []byte("1")}, "deep/kept": {Content: []byte("1")}},
		{"run": {Executable: true}, "deep/kept": {Content: []byte("2")}},
	} {
		if err := (Volume{Files: files}).Write(folder); err != nil {
			t.Fatal(err)
		}
	}
	written := os.DirFS(folder)
	if err := fstest.TestFS(written, "run", "deep/kept"); err != nil {
		t.Fatal(err)
	}
	kept, _ := fs.ReadFile(written, "deep/kept")
	run, _ := fs.Stat(written, "run")
	if _, err := fs.Stat(written, "gone"); err == nil || string(kept) != "2" || run.Mode().Perm() != 0o755 {
		t.Errorf("got %v, %q and %v", err, kept, run.Mode())
	}
}
