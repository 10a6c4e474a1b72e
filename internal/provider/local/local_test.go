package local

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	localapi "github.com/monoplane/monoplane/api/local"
	"github.com/monoplane/monoplane/internal/external"
)

func FuzzLocate(f *testing.F) {
	for _, seed := range [][2]string{{"", "a/b"}, {"d", "./a//b/"}, {"..", "x"}, {"", "a/../../x"}, {"/etc", "x"}, {".", "."}, {"", `..\x`}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, directory, relative string) {
		p, err := locate("team", directory, relative, "name")
		if err == nil && (!strings.HasPrefix(string(p), "team/") || path.Clean(string(p)) != string(p)) {
			t.Errorf("%q and %q lead to %q", directory, relative, p)
		}
	})
}

func TestSpellingsOfOnePathAreOneIdentity(t *testing.T) {
	for _, r := range []fileResource{
		{Namespace: "team", ExternalName: "a/b"},
		{Namespace: "team", Parameters: localapi.FileParameters{Directory: "a/", Path: "./b"}},
		{Parameters: localapi.FileParameters{Path: "team//a/b/"}},
	} {
		if got, err := (files{}).Identity(r); got != `path "team/a/b"` || err != nil {
			t.Errorf("%+v: got %s, %v", r, got, err)
		}
	}
}

func testDisk(t *testing.T) *disk {
	d := newDisk(t.TempDir())
	t.Cleanup(func() { _ = d.watcher.notify.Close() })
	return d
}

func TestCreateNeverOverwrites(t *testing.T) {
	d := testDisk(t)
	name := filepath.Join(d.root, "a")
	if err := os.WriteFile(name, []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := files{}.Create(t.Context(), d, fileResource{ExternalName: "a", Parameters: localapi.FileParameters{Content: new("mine")}})
	if data, _ := os.ReadFile(name); !external.IsNothingCreated(err) || string(data) != "theirs" {
		t.Errorf("got %v, and the file holds %q", err, data)
	}
}

func TestWhatACrashLeftIsCleared(t *testing.T) {
	d, r := testDisk(t), fileResource{ExternalName: "a"}
	create := func() error { _, err := files{}.Create(t.Context(), d, r); return err }
	for i, step := range []func() error{create, func() error { return files{}.Delete(t.Context(), d, r) }} {
		if err := os.WriteFile(filepath.Join(d.root, wantedFile{place: "a"}.temporary()), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		err := step()
		if entries, _ := os.ReadDir(d.root); err != nil || len(entries) != 1-i {
			t.Errorf("step %d: got %v, and the root holds %v", i, err, entries)
		}
	}
}
