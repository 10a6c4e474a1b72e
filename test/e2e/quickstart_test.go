package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// startQuickstart runs the README's first command. Polling is off, so only a watch can undo anything.
func startQuickstart(t testing.TB) (p *testPlane, page string) {
	t.Helper()
	args, isUp := strings.CutPrefix(codeBlocks(t, "README.md")[0].text, "go run ./cmd/monoplane up ")
	if !isUp {
		t.Fatalf("the README starts with %q", args)
	}
	p = newPlane(t, append(strings.Fields(args), "--poll-interval", "24h")...)
	p.dataDir = filepath.Join(p.home, ".local", "share", "monoplane")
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

func TestTheREADME(t *testing.T) {
	t.Parallel()
	p, page := startQuickstart(t)
	waitGreeting(t, page)
	noError(t, os.WriteFile(page, []byte("defaced"), 0o600))
	waitGreeting(t, page)

	// make is what runs this test, and it has built the binary. The reader's second is a wait for the file.
	asTested := strings.NewReplacer("make test", "", "make build", "", "bin/monoplane", "monoplane", "sleep 1", "until test -s index.html; do sleep 0.01; done")
	var output string
	for _, block := range codeBlocks(t, "README.md")[1:] {
		if block.language == "sh" {
			output += shell(t, isolatedEnv(p.home), asTested.Replace(block.text))
		}
	}
	wantText(t, output, "default/hello/style.css", "Hello from Monoplane", "patched", "deleted")
	eventually(t, func() error {
		if _, err := os.Stat(filepath.Dir(page)); !os.IsNotExist(err) {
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
