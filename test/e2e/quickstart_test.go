package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// startQuickstart has polling off, so only a watch can undo anything.
func startQuickstart(t testing.TB) (p *testPlane, page string) {
	t.Helper()
	p = newPlane(t, "--example", "quickstart", "--poll-interval", "24h")
	p.start(t)
	p.waitCondition(t, objectRef("quickstart.example.org/v1alpha1", "Website", "default", "hello"), "Ready", "True")
	return p, filepath.Join(p.localRoot(), "default", "hello", "index.html")
}

func waitGreeting(t testing.TB, page string) {
	t.Helper()
	eventually(t, func() error {
		text, _ := os.ReadFile(page)
		return holdsAll(string(text), []string{"<h1>Hello from Monoplane</h1>"})
	})
}

func TestTheQuickstartUndoesAnEditAtOnce(t *testing.T) {
	t.Parallel()
	_, page := startQuickstart(t)
	waitGreeting(t, page)
	noError(t, os.WriteFile(page, []byte("defaced"), 0o600))
	waitGreeting(t, page)
}

// TestTheREADME starts from a clone, with no monoplane on the PATH.
func TestTheREADME(t *testing.T) {
	t.Parallel()
	reader := freshMachine(t)
	reader.follow(t, blocksUnder(t, installPage, "From source"))
	blocks := slices.DeleteFunc(codeBlocks(t, "README.md"), func(block codeBlock) bool { return blocksNotRun[block.text] != "" })
	cleanUp := len(blocks) - 1
	reader.follow(t, blocks[:cleanUp])
	waitForDashboard(t, reader.servers.String).sent(t, "resources", `"name":"hello"`)
	reader.follow(t, blocks[cleanUp:])
	wantText(t, reader.printed, "condition met", "<h1>Hello from Monoplane</h1>", "<h1>Good morning</h1>")
	if changed := reader.run(t, "git status --porcelain"); changed != "" {
		t.Errorf("the clone is no longer clean:\n%s", changed)
	}
	eventually(t, func() error {
		if _, err := os.Stat(filepath.Join(reader.home, ".local", "share", "monoplane", "local", "default", "hello")); !os.IsNotExist(err) {
			return os.ErrExist
		}
		return nil
	})
}

// BenchmarkUndoingAnEditedFile times an edit on disk until it is undone.
func BenchmarkUndoingAnEditedFile(b *testing.B) {
	_, page := startQuickstart(b)
	for b.Loop() {
		noError(b, os.WriteFile(page, []byte("defaced"), 0o600))
		waitGreeting(b, page)
	}
}
