package e2e

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
)

func shelfResourceRef(name string) string {
	return "resourceRef: {apiVersion: $GROUP/v1, kind: XShelf, name: " + name + "}"
}

func TestClaimCannotTakeOrDeleteAnotherXR(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	_, claimed := s.readyClaim(t, "hall", "colour: red")
	unbound := s.make(t, "XShelf", "unbound", "")
	tenant := s
	tenant.ns = s.namespace(t)
	// A nested XR has the labels of the claim at its root, and no claimRef.
	nested := tenant.put(t, `{apiVersion: $GROUP/v1, kind: XShelf, spec: {},
metadata: {name: nested, labels: {crossplane.io/claim-name: hall, crossplane.io/claim-namespace: $NS}}}`)

	for _, xr := range []*unstructured.Unstructured{claimed, unbound, nested} {
		xr = s.waitCondition(t, xr, "Ready", "True")
		claim := tenant.make(t, "Shelf", "hall", "colour: black, writeConnectionSecretToRef: {name: key}, "+shelfResourceRef(xr.GetName()))
		s.waitCondition(t, claim, "Synced", "False", "spec.claimRef does not name this claim")
		s.wantCount(t, 0, "v1", "Secret", tenant.ns, "")
		s.delete(t, claim)
		s.waitGone(t, claim)
		s.wantUntouched(t, xr)
	}
}

// Two claims may name the same XR, and both find that it does not exist yet.
func TestClaimThatLosesARaceForAnXRDoesNotOverwriteIt(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	client, err := kube.New(s.config)
	noError(t, err)
	defer client.Close()
	create := func(claim string) (*unstructured.Unstructured, error) {
		xr := parseObjects(t, s.text(`{apiVersion: $GROUP/v1, kind: XShelf, metadata: {name: prize},
spec: {claimRef: {apiVersion: $GROUP/v1, kind: Shelf, namespace: $NS, name: `+claim+`}}}`))[0]
		return apply.Object(t.Context(), client, "claims", xr, nil)
	}
	xr, err := create("winner")
	noError(t, err)
	if _, err := create("loser"); !apierrors.IsConflict(err) {
		t.Errorf("got %v, want a conflict", err)
	}
	s.waitField(t, xr, "winner", "spec", "claimRef", "name")
}

func TestClaimNamesItsXRBeforeMakingIt(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t), "          spec:\n", "          metadata: {properties: {name: {maxLength: 8}}}\n          spec:\n")
	claim := s.waitCondition(t, s.make(t, "Shelf", "hall", ""), "Ready", "False", "cannot be created", "metadata.name")
	wantText(t, s.compositeOf(claim).GetName(), "hall-")
	s.put(t, shelfXRD)
	s.waitCondition(t, s.compositeOf(claim), "Ready", "True")
	s.wantCount(t, 1, s.group+"/v1", "XShelf", "", "")
}

func TestClaimGetsAnXRThatWasSetAsideForIt(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	specs := map[string]string{"named": shelfResourceRef("for-named")}
	for i := range 10 { // Now and then, the plane hears of the claim before the XR.
		specs[fmt.Sprint("unnamed-", i)] = ""
	}
	for name, spec := range specs {
		static := s.make(t, "XShelf", "for-"+name, "claimRef: {apiVersion: $GROUP/v1, kind: Shelf, namespace: $NS, name: "+name+"}")
		if _, xr := s.readyClaim(t, name, spec); xr.GetUID() != static.GetUID() {
			t.Errorf("claim %s got %s", name, nameOf(xr))
		}
	}
}

func TestClaimNeverGetsASecondXR(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "")
	s.waitCondition(t, s.patch(t, claim, "spec: {resourceRef: {name: another}}"), "Synced", "False", "already has "+nameOf(xr))
	s.waitField(t, s.patch(t, claim, "spec: {resourceRef: null}"), xr.GetName(), "spec", "resourceRef", "name")
	s.waitCondition(t, claim, "Ready", "True")
	s.wantCount(t, 1, s.group+"/v1", "XShelf", "", "")

	s.waitCondition(t, s.patch(t, claim, "spec: {resourceRef: {name: ../another}}"), "Synced", "False", "not a valid name")
	s.delete(t, claim)
	s.waitGone(t, xr)
}

func TestClaimsGetOneXREachThroughACrash(t *testing.T) {
	t.Parallel()
	const count = 30
	s := offerShelves(t, startPlane(t))
	var claims []*unstructured.Unstructured
	for i := range count {
		claims = append(claims, s.make(t, "Shelf", fmt.Sprint("shelf-", i), ""))
	}
	s.kill()
	s.start(t)
	for _, claim := range claims {
		s.waitCondition(t, claim, "Ready", "True")
	}
	s.wantCount(t, count, s.group+"/v1", "XShelf", "", "")
}

func TestClaimAndXRAreRestoredInEitherOrder(t *testing.T) {
	t.Parallel()
	original := offerShelves(t, sharedPlane(t))
	s := original
	s.testPlane = startPlane(t)
	s.put(t, "{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	s.put(t, shelfComposition)
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")

	for _, name := range []string{"claim-first", "xr-first"} {
		claim, xr := original.readyClaim(t, name, "colour: red, writeConnectionSecretToRef: {name: "+name+"}")
		secret := s.restore(t, original.get(t, objectRef("v1", "Secret", s.ns, name)))
		board := s.restore(t, original.list(t, "v1", "ConfigMap", s.ns, "crossplane.io/claim-name="+name)[0])
		if name == "claim-first" {
			claim = s.waitCondition(t, s.restore(t, claim), "Synced", "False", "restore that too")
			xr = s.restore(t, xr)
		} else {
			xr = s.waitCondition(t, s.restore(t, xr), "Ready", "True")
			claim = s.restore(t, claim)
		}
		s.waitCondition(t, claim, "Ready", "True")
		s.waitControlledBy(t, secret, claim)
		s.waitControlledBy(t, board, xr)
		s.wantCount(t, 1, "v1", "ConfigMap", s.ns, "crossplane.io/claim-name="+name)

		s.patch(t, claim, "spec: {colour: null}")
		s.waitField(t, xr, "", "spec", "colour")
		s.delete(t, claim)
		s.waitGone(t, board)
	}
}

func TestARestoredClaimStartsAfreshOnlyWhenTold(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	for _, lost := range []string{"finalizers", "annotations"} {
		backup, xr := s.readyClaim(t, "hall", "")
		s.delete(t, backup)
		s.waitGone(t, backup)
		s.waitGone(t, xr)
		// Either mark is enough: some tools drop finalizers, and Crossplane's claims lack the annotation.
		unstructured.RemoveNestedField(backup.Object, "metadata", lost)
		claim := s.waitCondition(t, s.restore(t, backup), "Synced", "False", "restore that too", "remove spec.resourceRef")
		s.wantCount(t, 0, s.group+"/v1", "XShelf", "", "")
		s.waitCondition(t, s.patch(t, claim, "spec: {resourceRef: null}"), "Ready", "True")
	}
}

func TestAClaimsNextXRFindsWhatTheLastOneLeft(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	_, old := s.readyClaim(t, "hall", "")
	board := s.list(t, "v1", "ConfigMap", s.ns, "crossplane.io/claim-name=hall")[0]
	noError(t, s.tryDelete(t, old, metav1.DeletePropagationOrphan))
	xr := s.waitFor(t, old, func(now *unstructured.Unstructured) error {
		if now.GetUID() == old.GetUID() {
			return fmt.Errorf("%s is not made again", nameOf(old))
		}
		return nil
	})
	s.waitCondition(t, xr, "Ready", "True")
	s.wantCount(t, 1, "v1", "ConfigMap", s.ns, "crossplane.io/claim-name=hall")
	s.waitControlledBy(t, board, xr)
}
