package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/registry"
)

// announcing is the entry point of an image that needs its own interpreter.
const announcing = `echo "interpreted by $BASH for $FUNCTION_NAME"; exec /program "$@"`

func TestPackagesRunUnderUp(t *testing.T) {
	t.Parallel()
	p := programs{newPlane(t), registry.Start(t)}
	p.env = []string{"PLANE_SECRET=mine"}
	p.start(t)
	reports := p.testFunctions(t)
	notes := p.testProvider(t)
	t.Run("runtime config", p.testRuntimeConfig)
	t.Run("logs", p.testLogs)
	t.Run("docs", func(t *testing.T) { p.follow(t, "docs/running-packages.md") })
	p.testRestarts(t, reports, notes)
	notes.remove(t)
}

func TestPackagesRunInACluster(t *testing.T) {
	t.Parallel()
	p := programs{clusterPlane(t), registry.Start(t)}
	p.testFunctions(t)
	notes := p.testProvider(t)
	p.testClusterObjects(t, notes.revision)
	notes.remove(t)
}

// testFunctions runs two at once, on the same ports.
func (p programs) testFunctions(t *testing.T) reports {
	plain, interpreted := newReports(t, p.testPlane), newReports(t, p.testPlane)
	installed := []*unstructured.Unstructured{
		p.install(t, "Function", plain.ns, p.registry.PushWithRuntime(t, "acme/plain:v1.0.0", functionStream, fixtureImage(t, buildReporter))),
		p.install(t, "Function", interpreted.ns, p.registry.PushWithRuntime(t, "acme/interpreted:v1.0.0", functionStream, scriptImage(t, announcing, true))),
	}
	for i, api := range []reports{plain, interpreted} {
		p.waitCondition(t, installed[i], "Healthy", "True")
		_, report := api.make(t, "Report", "first", "")
		p.waitField(t, report, "ada", "data", "user")
	}
	p.awaitLog(t, interpreted.ns, "interpreted by /opt/only-in-the-image/bin/sh for "+interpreted.ns, "called for first.")
	return plain
}

// runningNotes is the provider in test/fixtures, with one Note.
type runningNotes struct {
	programs
	board                    *board
	provider, revision, note *unstructured.Unstructured
}

func (p programs) testProvider(t *testing.T) runningNotes {
	n := runningNotes{programs: p, board: newBoard(t)}
	n.provider = p.install(t, "Provider", "provider-notes", p.pushNotes(t, "v1.0.0"), "--linger=1s", `"--greeting=$(TLS_SERVER_CERTS_DIR)"`)
	first := p.revision(t, n.provider)
	p.waitCondition(t, n.provider, "Healthy", "True")
	p.awaitLog(t, "provider-notes", "/tls/server from "+first.GetName()+" of provider-notes in monoplane-system")

	ns := p.namespace(t)
	p.apply(t, ns, fmt.Sprintf("{apiVersion: notes.example.org/v1, kind: ProviderConfig, metadata: {name: default}, spec: {url: %q}}", n.board.url))
	eventuallyRefused(t, p.testPlane, ns, noteManifest("empty", ""), "a note must say something")
	n.note = p.apply(t, ns, noteManifest("milk", "buy"))[0]
	p.waitCondition(t, n.note, "Ready", "True")
	n.board.await(t, "map[/milk:buy] after 1 created")
	p.waitField(t, objectRef("notes.example.org/v1alpha1", "Note", ns, "milk"), "buy", "spec", "forProvider", "words")

	p.patch(t, n.provider, fmt.Sprintf("{spec: {package: %q}}", p.pushNotes(t, "v1.1.0")))
	n.revision = p.revision(t, n.provider, first)
	p.waitCondition(t, n.revision, "RuntimeHealthy", "True")
	p.waitCondition(t, first, "RuntimeHealthy", "False", "Stopped")
	finished, started := first.GetName()+" has finished", "from "+n.revision.GetName()
	if text := p.awaitLog(t, "provider-notes", finished, started); timeOfLine(text, finished) > timeOfLine(text, started) {
		t.Errorf("two revisions ran at once:\n%s", text)
	}
	p.patch(t, n.note, "{spec: {forProvider: {text: bought}}}")
	n.board.await(t, "map[/milk:bought] after 1 created")
	return n
}

// timeOfLine returns the date and time with which the provider starts the line that has a part.
func timeOfLine(text, part string) string {
	before, _, _ := strings.Cut(text, part)
	return before[strings.LastIndex(before, "\n")+1:][:len("2006/01/02 15:04:05.000000")]
}

// remove deletes the provider first, which must go on until its Note is gone.
func (n runningNotes) remove(t *testing.T) {
	n.delete(t, n.provider)
	n.delete(t, n.note)
	n.board.await(t, "map[] after 1 created")
	n.waitGone(t, n.note)
	n.waitGone(t, n.provider)
	n.waitGone(t, n.revision)
	if n.cluster != nil {
		n.awaitLog(t, "provider-notes", n.revision.GetName()+" has finished")
	} else {
		eventually(t, func() error {
			_, err := n.monoplane("logs", "provider-notes")
			return holdsAll(fmt.Sprint(err), []string{"has no log"})
		})
		n.awaitLog(t, "probe", "token=mended")
	}
	n.waitGone(t, objectRef("v1", "Secret", "monoplane-system", "provider-notes-tls-server"))
}
