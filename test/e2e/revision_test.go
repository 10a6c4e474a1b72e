package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// revision waits for the revision of a Composition that has a number.
func (s shelves) revision(t *testing.T, composition *unstructured.Unstructured, number string) *unstructured.Unstructured {
	t.Helper()
	var found *unstructured.Unstructured
	eventually(t, func() error {
		for _, found = range s.list(t, "apiextensions.crossplane.io/v1", "CompositionRevision", "", "") {
			if metav1.IsControlledBy(found, composition) && fieldOf(found, "spec", "revision") == number {
				return nil
			}
		}
		return fmt.Errorf("%s has no revision %s", nameOf(composition), number)
	})
	return found
}

func TestRevisionsFollowTheirComposition(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	composition := s.put(t, shelfComposition)
	first := s.waitCondition(t, s.revision(t, composition, "1"), "ValidPipeline", "True")
	if hash := first.GetLabels()["crossplane.io/composition-hash"]; len(hash) != 63 || first.GetName() != s.group+"-"+hash[:7] {
		t.Errorf("revision %s has the hash %q", first.GetName(), hash)
	}

	s.put(t, shelfComposition, "{name: $GROUP}", "{name: $GROUP, labels: {channel: beta}, annotations: {note: trial}}")
	second := s.revision(t, composition, "2")
	s.waitField(t, second, "beta", "metadata", "labels", "channel")
	s.waitField(t, second, "trial", "metadata", "annotations", "note")

	s.put(t, shelfComposition, "function-patch-and-transform", "function-unheard-of")
	s.waitCondition(t, s.revision(t, composition, "3"), "ValidPipeline", "False", "function-unheard-of")

	s.put(t, shelfComposition)
	s.waitField(t, first, "4", "spec", "revision")
	s.wantCount(t, 3, "apiextensions.crossplane.io/v1beta1", "CompositionRevision", "", "crossplane.io/composition-name="+s.group)

	s.delete(t, first)
	s.waitField(t, first, "4", "spec", "revision")
	s.delete(t, composition)
	s.waitGone(t, second)
}

func TestRevisionsOfTheLongestName(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	name := strings.Repeat("a", 252-len(s.ns)) + "." + s.ns
	revision := s.revision(t, s.put(t, shelfComposition, "{name: $GROUP}", "{name: "+name+"}"), "1")
	claim, _ := s.readyClaim(t, "hall", "")
	s.waitField(t, claim, revision.GetName(), "spec", "compositionRevisionRef", "name")
}

func TestRevisionsAreAdoptedAfterARestore(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	first := s.revision(t, s.put(t, shelfComposition), "1")
	backup := s.put(t, shelfComposition, "oak", "pine")
	second := s.revision(t, backup, "2")
	s.delete(t, backup)
	s.waitGone(t, first)
	s.waitGone(t, second)

	first, second = s.restore(t, first), s.restore(t, second)
	restored := s.restore(t, backup)
	for _, revision := range []*unstructured.Unstructured{first, second} {
		s.waitControlledBy(t, revision, restored)
		s.wantUntouched(t, revision)
	}
	s.wantCount(t, 2, "apiextensions.crossplane.io/v1", "CompositionRevision", "", "crossplane.io/composition-name="+s.group)
}

// As Crossplane 1 exports it, but for its mode.
const shelfTemplates = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: XShelf}
  publishConnectionDetailsWithStoreConfigRef: {name: default}
  patchSets: [{name: paint, patches: [{type: FromCompositeFieldPath, fromFieldPath: spec.colour, toFieldPath: data.colour}]}]
  resources: [{name: board, base: {apiVersion: v1, kind: ConfigMap}, patches: [{type: PatchSet, patchSetName: paint}]}]
`

func TestRevisionsOfBothModes(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	wantError(t, s.tryPut(t, shelfTemplates, "name: default", "name: vault"), "publishConnectionDetailsWithStoreConfigRef", "not supported")
	wantError(t, s.tryPut(t, shelfTemplates, "spec:", "spec:\n  mode: Pipeline"), "a pipeline needs at least one step")
	wantError(t, s.tryPut(t, shelfComposition, "spec:", "spec:\n  mode: Resources"), "mode Resources needs at least one resource")

	composition := s.put(t, shelfTemplates)
	revision := s.waitCondition(t, s.revision(t, composition, "1"), "ValidPipeline", "True")
	s.waitField(t, revision, "Resources", "spec", "mode")
	s.waitField(t, revision, fieldOf(composition, "spec", "resources"), "spec", "resources")
	wantError(t, s.tryPut(t, shelfTemplates, "XShelf", "XRack"), "compositeTypeRef is immutable")

	s.put(t, shelfComposition, "spec:", "spec:\n  mode: Pipeline\n  resources: [{name: left-over}]")
	s.waitEvent(t, s.revision(t, composition, "2"), "Warning", "does not use spec.resources")
}
