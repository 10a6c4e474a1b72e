package plugins

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var buildToy = sync.OnceValues(func() ([]byte, error) {
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", toyPath("1.0.0"), "./toy")
	build.Dir = filepath.Join(Root(), "test", "fixtures")
	return build.CombinedOutput()
})

func toyPath(version string) string {
	return filepath.Join(Root(), ".tools", "toy", "terraform-provider-toy_v"+version)
}

// Toy builds the provider in test/fixtures/toy, whose versions are 1.0.0, 2.0.0 and 3.0.0.
func Toy(t testing.TB, version string) Provider {
	t.Helper()
	if output, err := buildToy(); err != nil {
		t.Fatalf("cannot build the toy provider: %v\n%s", err, output)
	}
	if err := os.Symlink(filepath.Base(toyPath("1.0.0")), toyPath(version)); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	return Provider{Source: "test/toy", Version: version, Path: toyPath(version)}
}
