package terraform_test

import (
	"context"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/test/plugins"
)

const replaceable = "metadata: {annotations: {monoplane.dev/replace: allow}}, "

// zoned tells things apart by their note, as a cloud does by a region that may be left out.
type zoned struct{ cloudLike }

func (z zoned) Connect(context.Context, external.Config, dialect.Plugin) (dialect.Account, error) {
	return z, nil
}

func (zoned) Adjust(kind *dialect.Kind) {
	kind.Scope = []string{"note"}
}

func zonedRig(t *testing.T) (*rig, *world) {
	r, w := toyRig(t)
	r.stop()
	toy := plugins.Toy(t, "1.0.0")
	r.run(open(t, toy, zoned{cloudLike{open(t, toy, nil).Provider().Config, w.url}}), "toy_thing")
	return r, w
}

func TestScopeThatIsWrittenOutDeletesNothing(t *testing.T) {
	r, w := zonedRig(t)
	thing := r.ready(r.apply("Thing a", replaceable+"spec: {forProvider: {name: a}}"))
	r.patch(thing, "spec: {forProvider: {note: west}}")
	r.steady(thing)
	equal(t, r.externalName(thing), "t-1")
	equal(t, w.count("delete"), 0)
	r.remove(thing)
	equal(t, w.size(), 0)
}

func TestSuccessorIsPlannedBeforeAnythingIsDeleted(t *testing.T) {
	r, w := toyRig(t)
	w.edit(func() { w.records["old"] = record{"id": "old", "name": "kept", "zone": "east", "tier": "basic"} })
	// Only a create reads initProvider, so no other plan finds fault with it.
	thing := r.ready(r.apply("Thing /a", `metadata: {annotations: {monoplane.dev/replace: allow, crossplane.io/external-name: old}},
		spec: {managementPolicies: [Observe, Create, Update, Delete], forProvider: {name: kept}}`))
	r.patch(thing, "spec: {initProvider: {doors: [{}]}, forProvider: {zone: west}}")
	r.stuck(thing, "nothing is deleted")
	equal(t, w.count("delete"), 0)
}

func TestCreateLooksAtWhatItWouldOverwrite(t *testing.T) {
	r, w := toyRig(t)
	w.edit(func() {
		w.records["taken"] = record{"id": "taken", "name": "taken", "note": "theirs", "tier": "basic"}
		w.instead = func(c call, _ func() answer) *answer {
			if c.Verb == "create" {
				delete(w.records, c.Record["name"].(string))
			}
			return nil
		}
	})
	const spec = "spec: {forProvider: {name: taken, note: %s}}"
	tenants := r.apply("Account tenants", spec, "tenants")
	r.stuck(tenants, "already exists, and this object did not create it")
	r.remove(tenants)
	equal(t, w.value("taken", "note")(), "theirs")

	r.ready(r.apply("Account /first", spec, "first"))
	r.stuck(r.apply("Account /second", spec, "second"), "already owned by Account first")
	equal(t, w.value("taken", "note")(), "first")
	equal(t, w.count("create"), 1)
}

func TestCreateThatFailsInUnknownWordsIsNotRepeated(t *testing.T) {
	r, w := toyRig(t)
	w.once("create", func(_ call, usual func() answer) answer {
		usual()
		return answer{Error: "the backend went away"}
	})
	thing := r.apply("Thing a", "spec: {forProvider: {name: a}}")
	r.stuck(thing, "how it ended is not known", "the backend went away")
	r.look(thing)
	equal(t, w.count("create"), 1)
}
