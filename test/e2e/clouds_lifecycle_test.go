package e2e

import (
	"crypto/rand"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A remote is a resource as its cloud sees it.
type remote interface {
	// created tells it the object that has become ready.
	created(t *testing.T, object *unstructured.Unstructured)
	// updated returns nil if the resource has what the update asks for, and gone if it no longer exists.
	updated(t *testing.T) error
	gone(t *testing.T) error
	// drift undoes the update behind the plane's back.
	drift(t *testing.T)
	// writes counts the plane's requests to change the resource.
	writes() int
}

// liveALife takes a resource through creation, a look that finds no change, an update, drift, import and deletion.
// The update is a merge patch of spec.forProvider.
func liveALife(t *testing.T, p cloudPlane, manifest, update string, there remote) {
	object := p.waitSettled(t, p.apply(t, "", manifest)[0])
	name := object.GetAnnotations()[externalNameAnnotation]
	there.created(t, object)
	wantNoChange(t, p, object, there)
	if there.updated(t) == nil {
		t.Fatal("the update asks for nothing")
	}

	patch := fmt.Sprintf(`{"spec": {"forProvider": %s}}`, update)
	p.waitSettled(t, p.patch(t, object, patch))
	noError(t, there.updated(t))
	wantNoChange(t, p, object, there)

	there.drift(t)
	eventuallyWithin(t, cloudPatience, func() error { return there.updated(t) })
	p.lookAgain(t, object) // Outlasts the look that undoes the drift.
	p.waitEvent(t, object, "Undid drift")
	wantNoChange(t, p, object, there)

	// Under another name, the object has none of the first one's state.
	p.deleteSlowly(t, p.patch(t, object, "spec: {deletionPolicy: Orphan}"))
	noError(t, there.updated(t))
	imported := parseObjects(t, manifest)[0]
	imported.SetName(object.GetName() + "-imported")
	imported.SetAnnotations(map[string]string{externalNameAnnotation: name})
	for field, value := range parseObjects(t, update)[0].Object {
		noError(t, unstructured.SetNestedField(imported.Object, value, "spec", "forProvider", field))
	}
	imported = p.waitSettled(t, p.apply(t, "", asYAML(imported))[0])
	p.waitEvent(t, imported, "AdoptedExternalResource")
	if got := imported.GetAnnotations()[externalNameAnnotation]; got != name {
		t.Fatalf("the external name went from %q to %q on import", name, got)
	}
	wantNoChange(t, p, imported, there)
	noError(t, there.updated(t))

	p.deleteSlowly(t, imported)
	noError(t, there.gone(t))
}

// wantNoChange fails unless the next look changes neither the resource nor its object.
func wantNoChange(t *testing.T, p cloudPlane, object *unstructured.Unstructured, there remote) {
	t.Helper()
	before, written := p.get(t, object), there.writes()
	after := p.lookAgain(t, object)
	if more := there.writes() - written; more > 0 || written == 0 {
		for _, event := range p.events(t, object) {
			t.Log(event.Message)
		}
		t.Fatalf("%d writes were followed by %d in a look that had nothing to do\n%s", written, more, asYAML(after))
	}
	if conditionOf(after, "Synced").Status != "True" || after.GetGeneration() != before.GetGeneration() {
		t.Fatalf("a look turned\n%s\ninto\n%s", asYAML(before), asYAML(after))
	}
}

// lookAgain asks for a look at a resource, and returns the object once that has ended.
func (c *testClient) lookAgain(t testing.TB, object *unstructured.Unstructured) (current *unstructured.Unstructured) {
	t.Helper()
	token := rand.Text()
	c.askForLook(t, object, token)
	eventuallyWithin(t, cloudPatience, func() (err error) {
		if current, err = c.tryGet(t, object); err == nil && fieldOf(current, "status", "lastHandledReconcileAt") != token {
			err = fmt.Errorf("there has been no look at\n%s", asYAML(current))
		}
		return err
	})
	return current
}

func (c *testClient) askForLook(t testing.TB, object *unstructured.Unstructured, token string) {
	t.Helper()
	c.patch(t, object, "metadata: {annotations: {crossplane.io/reconcile-requested-at: '"+token+"'}}")
}
