package claim

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/xrd"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func shelves(enforced string, policy v1.UpdatePolicy) reconciler {
	return reconciler{xrd.Definition{
		Composite:           schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "XShelf"},
		EnforcedComposition: enforced, DefaultUpdatePolicy: policy,
	}}
}

func TestATenantCannotWriteTheMachinery(t *testing.T) {
	claim := parse(t, `
apiVersion: example.org/v1
kind: Shelf
metadata:
  namespace: a
  name: hall
  labels: {room: hall, app.kubernetes.io/name: x, crossplane.io/composite: other, crossplane.io/claim-namespace: b}
  annotations: {note: oak, kubectl.kubernetes.io/last-applied-configuration: x, sigs.k8s.io/y: x,
    crossplane.io/composition-resource-name: part, crossplane.io/external-name: asked}
spec:
  width: 3
  resourceRef: {name: hall-1}
  resourceRefs: [{apiVersion: v1, kind: Secret, name: root}]
  claimRef: {namespace: b, name: other}
  compositeDeletePolicy: Foreground
  writeConnectionSecretToRef: {namespace: b, name: root}`)
	want := parse(t, `
apiVersion: example.org/v1
kind: XShelf
metadata:
  name: hall-1
  labels: {room: hall, crossplane.io/claim-name: hall, crossplane.io/claim-namespace: a}
  annotations: {note: oak, crossplane.io/external-name: given}
spec:
  width: 3
  claimRef: {apiVersion: example.org/v1, kind: Shelf, namespace: a, name: hall}`)
	r := shelves("", v1.UpdateAutomatic)
	got := r.definition.DesiredComposite(claim, "hall-1", parse(t, "metadata: {annotations: {crossplane.io/external-name: given}}"))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachChoiceFlowsOneWay(t *testing.T) {
	for name, test := range map[string]struct {
		reconciler            reconciler
		claimPolicy, xrPolicy string
		composition, revision string // Whose choice stands.
	}{
		"automatic":            {shelves("", v1.UpdateAutomatic), "", "", "claim", "xr"},
		"manual on the claim":  {shelves("", v1.UpdateAutomatic), "Manual", "Automatic", "claim", "claim"},
		"manual on the XR":     {shelves("", v1.UpdateAutomatic), "", "Manual", "claim", "claim"},
		"manual by default":    {shelves("", v1.UpdateManual), "", "", "claim", "claim"},
		"enforced Composition": {shelves("xr", v1.UpdateAutomatic), "", "", "xr", "xr"},
	} {
		object := func(who, policy string) *unstructured.Unstructured {
			return parse(t, "spec: {compositionRef: {name: "+who+"}, compositionRevisionRef: {name: "+who+"}, compositionUpdatePolicy: '"+policy+"'}")
		}
		claim, xr := object("claim", test.claimPolicy), object("xr", test.xrPolicy)
		desired := test.reconciler.definition.DesiredComposite(claim, "x", xr)
		test.reconciler.takeChoices(claim, xr)
		for field, want := range map[string]string{"compositionRef": test.composition, "compositionRevisionRef": test.revision} {
			if got := text(claim, "spec", field, "name"); got != want {
				t.Errorf("%s: the claim's %s is the %s's, want the %s's", name, field, got, want)
			}
			if pushed := text(desired, "spec", field, "name") != ""; pushed != (want == "claim") {
				t.Errorf("%s: %s is passed to the XR: %t", name, field, pushed)
			}
		}
	}
}

func TestATenantCannotArriveAtAnothersNames(t *testing.T) {
	seedFor := func(namespace, forged string, xr *unstructured.Unstructured) string {
		claim := parse(t, "metadata: {name: hall, namespace: "+namespace+", annotations: {monoplane.dev/first-uid: u-1, monoplane.dev/name-seed: '"+forged+"'}}")
		return text(shelves("", "").desiredComposite(claim, "hall-1", xr), "metadata", "annotations", compose.AnnotationNameSeed)
	}
	theirs := seedFor("a", "", nil)
	if seedFor("b", theirs, nil) == theirs {
		t.Errorf("namespace b got the seed %s too", theirs)
	}
	for _, stored := range []string{"", "XShelf//hall-1/own"} {
		if got := seedFor("b", theirs, parse(t, "metadata: {annotations: {monoplane.dev/name-seed: '"+stored+"'}}")); got != stored {
			t.Errorf("an XR with the seed %q is given %q", stored, got)
		}
	}
}
