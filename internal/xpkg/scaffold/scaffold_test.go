package scaffold

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
)

// The module of the test fixtures has the libraries that the templates use.
func TestTheGoTemplatesCompile(t *testing.T) {
	for _, template := range []string{"function-template-go", "provider-template"} {
		project := Project{Name: "sample", Template: template, Dir: t.TempDir()}
		if err := project.Create(t.Context()); err != nil {
			t.Fatal(err)
		}
		compile := exec.CommandContext(t.Context(), "go", "list", "-export", filepath.Join(project.Dir, "main.go"))
		compile.Dir = filepath.Join(plugins.Root(), "test", "fixtures")
		if output, err := compile.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", template, err, output)
		}
	}
}
