package e2e

import (
	"fmt"
	"testing"

	"github.com/monoplane/monoplane/test/registry"
)

// The provider here is a program on Crossplane's libraries, with webhooks for admission and conversion.
func TestARestoredPackageRunsOnlyOnceResumed(t *testing.T) {
	t.Parallel()
	p, board := programs{startPlane(t), registry.Start(t)}, newBoard(t)
	provider := p.install(t, "Provider", "provider-notes", p.pushNotes(t, "v1.0.0"))
	p.waitCondition(t, provider, "Healthy", "True")
	p.apply(t, "", fmt.Sprintf("{apiVersion: notes.example.org/v1, kind: ProviderConfig, metadata: {name: default}, spec: {url: %q}}", board.url))
	note := objectRef("notes.example.org/v1", "Note", "default", "milk")
	eventually(t, func() error {
		_, err := p.tryApply(t, "", noteManifest("milk", "buy"))
		return err
	})
	p.waitCondition(t, note, "Ready", "True")
	file := p.backUp(t)
	p.stop(t)

	p.testPlane = startPlane(t)
	p.says(t, "restore", file)
	p.waitField(t, note, "buy", "spec", "forProvider", "text")
	p.settledWrites(t)
	if text, err := p.monoplane("logs", "provider-notes"); err == nil {
		t.Fatalf("the provider has run:\n%s", text)
	}

	p.says(t, "resume")
	eventually(t, func() error {
		_, err := p.tryKubectl(t, noteManifest("empty", ""), "create", "--dry-run=server", "-f", "-")
		return holdsAll(fmt.Sprint(err), []string{"a note must say something"})
	})
	p.patch(t, note, "{spec: {forProvider: {text: bought}}}")
	board.await(t, "map[/milk:bought] after 1 created")
	p.waitField(t, objectRef("notes.example.org/v1alpha1", "Note", "default", "milk"), "bought", "spec", "forProvider", "words")
}
