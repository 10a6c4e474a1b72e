package e2e

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestClaimAndItsXRStayInStep(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim := s.put(t, `{apiVersion: $GROUP/v1, kind: Shelf, spec: {colour: red},
metadata: {name: hall, labels: {room: hall}, annotations: {crossplane.io/external-name: first}}}`)
	claim = s.waitField(t, claim, "red", "status", "painted")
	xr := s.waitField(t, s.compositeOf(claim), "hall", "metadata", "labels", "room")
	s.waitField(t, xr, s.ns, "spec", "claimRef", "namespace")
	s.waitField(t, claim, s.group, "spec", "compositionRef", "name")

	s.patch(t, xr, "{spec: {colour: black}, metadata: {annotations: {crossplane.io/external-name: second}}}")
	s.waitField(t, claim, "second", "metadata", "annotations", "crossplane.io/external-name")
	s.waitField(t, xr, "red", "spec", "colour")

	s.patch(t, claim, "{spec: {colour: null}, metadata: {labels: null}}")
	s.waitField(t, xr, "", "spec", "colour")
	s.waitField(t, xr, "", "metadata", "labels", "room")

	s.delete(t, xr)
	s.waitFor(t, xr, func(current *unstructured.Unstructured) error {
		if current.GetUID() == xr.GetUID() {
			return errors.New("not made again")
		}
		return nil
	})
	s.waitField(t, claim, "", "status", "painted")
	s.waitCondition(t, claim, "Ready", "True")
}

func TestClaimSaysWhyItsXRFails(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	claim := s.make(t, "Shelf", "hall", "state: planned")
	s.waitCondition(t, claim, "Ready", "False", "Waiting", "XShelf hall-", "Composition")

	s.put(t, shelfComposition)
	s.waitCondition(t, claim, "Ready", "False", "Waiting", "board")
	s.waitCondition(t, claim, "Synced", "True")
	s.waitCondition(t, s.make(t, "Shelf", "hall", ""), "Ready", "True", "Available")

	s.waitCondition(t, s.make(t, "Shelf", "hall", "size: vast"), "Synced", "False", "ReconcileError", "board", "vast")
	s.waitCondition(t, claim, "Ready", "True")
	s.waitCondition(t, s.make(t, "Shelf", "hall", ""), "Synced", "True")
}

func TestClaimShowsTheConditionsMeantForIt(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "")
	s.waitCondition(t, s.patch(t, xr, "metadata: {annotations: {crossplane.io/paused: 'true'}}"), "Synced", "False")
	s.patch(t, xr, `status: {claimConditionTypes: [Level], conditions: [
  {type: Level, status: "False", reason: Tilted, lastTransitionTime: "2026-01-01T00:00:00Z"},
  {type: Private, status: "True", reason: Secret, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`, "status")
	if private := conditionOf(s.waitCondition(t, claim, "Level", "False", "Tilted"), "Private"); private.Status != "" {
		t.Errorf("the claim shows %v", private)
	}
	s.patch(t, xr, "status: {claimConditionTypes: null}", "status")
	s.waitCondition(t, claim, "Level", "")
}

func TestClaimChoosesItsRevision(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	following, _ := s.readyClaim(t, "following", "")
	composition := s.get(t, objectRef("apiextensions.crossplane.io/v1", "Composition", "", s.group))
	first := s.revision(t, composition, "1").GetName()
	s.waitField(t, following, first, "spec", "compositionRevisionRef", "name")

	second := s.revision(t, s.put(t, shelfComposition, "oak", "pine"), "2").GetName()
	s.waitField(t, following, second, "spec", "compositionRevisionRef", "name")

	pinned, xr := s.readyClaim(t, "pinned", "compositionUpdatePolicy: Manual, compositionRevisionRef: {name: "+first+"}")
	s.waitField(t, xr, first, "spec", "compositionRevisionRef", "name")
	s.patch(t, pinned, "spec: {compositionUpdatePolicy: null}")
	s.waitField(t, pinned, second, "spec", "compositionRevisionRef", "name")
}

func TestClaimPauses(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "colour: red")
	s.patch(t, claim, "{metadata: {annotations: {crossplane.io/paused: 'true'}}, spec: {colour: blue}}")
	s.waitCondition(t, claim, "Synced", "False", "ReconcilePaused")
	s.delete(t, claim)
	s.readyClaim(t, "later", "")
	s.wantUntouched(t, xr)

	s.patch(t, claim, "metadata: {annotations: null}")
	s.waitGone(t, claim)
	s.waitGone(t, xr)
}

func TestClaimDeletePolicies(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t), shelfClaimNames, shelfClaimNames+"\n  defaultCompositeDeletePolicy: Foreground")
	hasty, hastyXR := s.readyClaim(t, "hasty", "compositeDeletePolicy: Background")
	release := s.holdDeletion(t, hastyXR)
	s.delete(t, hasty)
	s.waitGone(t, hasty)
	s.waitDeleting(t, hastyXR)
	if _, successor := s.readyClaim(t, "hasty", ""); successor.GetName() == hastyXR.GetName() {
		t.Error("a claim of the same name got the XR that is being deleted")
	}
	release()

	patient, patientXR := s.readyClaim(t, "patient", "")
	release = s.holdDeletion(t, patientXR)
	s.delete(t, patient)
	s.waitCondition(t, patient, "Ready", "False", "Deleting", nameOf(patientXR))
	release()
	s.waitGone(t, patient)
	s.wantCount(t, 0, "v1", "ConfigMap", s.ns, "crossplane.io/claim-name=patient")
}

func TestClaimsWriteNothingWhenIdleOrRestarted(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, startPlane(t))
	s.readyClaim(t, "first", "")
	before := s.settledWrites(t)
	s.readyClaim(t, "hall", "colour: red, writeConnectionSecretToRef: {name: key}")
	t.Logf("one claim took %v", s.settledWrites(t).since(before))
	s.readyClaim(t, "pinned", "compositionUpdatePolicy: Manual")
	s.waitCondition(t, s.make(t, "Shelf", "failing", "size: vast"), "Synced", "False")
	s.waitCondition(t, s.make(t, "Shelf", "refused", "resourceRef: {apiVersion: v1, kind: Secret, name: key}"), "Synced", "False")
	s.settledWrites(t)

	s.restart(t)
	eventually(t, func() error {
		passes := 0.0
		for _, metric := range s.metrics(t)["monoplane_reconcile_total"].GetMetric() {
			if metric.GetLabel()[0].GetValue() == "claim/xshelves."+s.group {
				passes += metric.GetCounter().GetValue()
			}
		}
		if passes < 5 {
			return fmt.Errorf("%v of 5 claims were reconciled", passes)
		}
		return nil
	})
	if writes := s.settledWrites(t); writes.total() > 0 {
		t.Errorf("a restart wrote %v", writes)
	}
}

func TestAClaimCannotBeDeletedWithOrphaning(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "mine", "")
	_, err := s.tryKubectl(t, "", "delete", "shelves."+s.group, "mine", "-n", s.ns, "--cascade=orphan")
	wantError(t, err, "cannot orphan")
	s.wantUntouched(t, claim)
	s.wantUntouched(t, xr)
}
