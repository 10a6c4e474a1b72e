// Package plugins gives tests the real Terraform providers that scripts/install-tools puts in .tools.
// A test that needs one that is missing is skipped, and in CI fails.
package plugins

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Provider is one installed binary.
type Provider struct {
	// Source is its address without the host, such as "hashicorp/aws".
	Source, Version, Path string
}

// Root returns the folder of the repository that the test is in.
func Root() string {
	return root
}

// root is found at once, since a test may change its working directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "scripts", "install-tools")); err == nil {
			break
		}
	}
	return dir
}()

// Find returns a provider by its short name, such as "aws".
func Find(t testing.TB, name string) Provider {
	t.Helper()
	return find(t, name, "terraform-provider-"+name)
}

// FindOlder returns an earlier release than Find does, to upgrade from.
func FindOlder(t testing.TB, name string) Provider {
	t.Helper()
	return find(t, name, "terraform-provider-"+name+"-old")
}

func find(t testing.TB, name, tool string) Provider {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(), ".tools", tool, "plugins", "*", "*", name, "*", platform, "terraform-provider-"+name+"*"))
	if len(paths) == 0 {
		missing(t, tool)
	}
	parts := strings.Split(paths[0], string(filepath.Separator))
	parts = parts[len(parts)-5:]
	return Provider{Source: parts[0] + "/" + name, Version: parts[2], Path: paths[0]}
}

const platform = runtime.GOOS + "_" + runtime.GOARCH

// Dir returns a fresh folder in the layout of Terraform's filesystem mirror, with links to the named
// providers under the hosts of both Terraform's and OpenTofu's registries.
func Dir(t testing.TB, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		Link(t, dir, Find(t, name))
	}
	return dir
}

// Link adds a provider to such a folder.
func Link(t testing.TB, dir string, provider Provider) {
	t.Helper()
	for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
		folder := filepath.Join(dir, host, provider.Source, provider.Version, platform)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		name := "terraform-provider-" + filepath.Base(provider.Source) + "_v" + provider.Version
		if err := os.Symlink(provider.Path, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
}

// SchemaCache returns a folder for cached schemas that all tests share, since AWS's takes long to make.
func SchemaCache() string { return filepath.Join(Root(), ".tools", "schemas") }

// Tofu returns the path of OpenTofu's program.
func Tofu(t testing.TB) string {
	t.Helper()
	path := filepath.Join(Root(), ".tools", "opentofu", "bin", "tofu")
	if _, err := os.Stat(path); err != nil {
		missing(t, "opentofu")
	}
	return path
}

func missing(t testing.TB, program string) {
	t.Helper()
	end := t.Skipf
	if os.Getenv("CI") == "true" {
		end = t.Fatalf
	}
	end("%s is not in .tools; `scripts/install-tools %[1]s` installs it", program)
}
