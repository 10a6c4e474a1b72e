package e2e

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const allowDeletion = "metadata: {annotations: {monoplane.dev/delete-instances: allow}}"

func TestXRDDeletionNeedsConsentAndGoesInOrder(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "")
	direct := s.waitCondition(t, s.make(t, "XShelf", "direct", ""), "Ready", "True")
	for _, object := range []*unstructured.Unstructured{s.xrd(), s.crd("shelves")} {
		wantError(t, s.tryDelete(t, object, metav1.DeletePropagationBackground), nameOf(claim), "monoplane.dev/delete-instances=allow")
	}
	wantError(t, s.tryDelete(t, s.crd("xshelves"), metav1.DeletePropagationBackground), nameOf(direct))

	releaseClaim, releaseXR := s.holdDeletion(t, claim), s.holdDeletion(t, direct)
	crd := s.get(t, s.crd("xshelves"))
	s.patch(t, s.xrd(), allowDeletion)
	s.delete(t, s.xrd())
	s.waitCondition(t, s.xrd(), "Offered", "False", "TerminatingCompositeResourceClaim", nameOf(claim))
	s.waitGone(t, xr)
	s.wantUntouched(t, direct)

	// Without consent, the controller goes no further than admission would have let it.
	s.patch(t, s.xrd(), "metadata: {annotations: null}")
	releaseClaim()
	s.waitCondition(t, s.xrd(), "Established", "False", "TerminatingCompositeResource", nameOf(direct), "monoplane.dev/delete-instances=allow")
	s.wantUntouched(t, direct)

	s.patch(t, s.xrd(), allowDeletion)
	s.waitDeleting(t, direct)
	s.wantUntouched(t, crd)
	releaseXR()
	for _, object := range []*unstructured.Unstructured{s.xrd(), s.crd("shelves"), crd} {
		s.waitGone(t, object)
	}
	s.wantCount(t, 0, "v1", "ConfigMap", s.ns, "crossplane.io/composite")

	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	s.readyClaim(t, "again", "")
}

func TestXRDForegroundDeletionOutlastsARestart(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, startPlane(t))
	claim, xr := s.readyClaim(t, "hall", "compositeDeletePolicy: Foreground")
	s.waitCondition(t, s.patch(t, xr, "metadata: {annotations: {crossplane.io/paused: 'true'}}"), "Synced", "False")
	s.patch(t, s.xrd(), allowDeletion)
	noError(t, s.tryDelete(t, s.xrd(), metav1.DeletePropagationForeground))
	s.waitFor(t, s.crd("xshelves"), func(crd *unstructured.Unstructured) error {
		return holdsAll(conditionOf(crd, "Terminating").Reason, []string{"InstanceDeletion"})
	})
	s.waitCondition(t, claim, "Ready", "False", "Deleting")

	s.restart(t)
	s.patch(t, xr, "metadata: {annotations: {crossplane.io/paused: null}}")
	s.waitGone(t, s.xrd())
	s.wantCount(t, 0, "v1", "ConfigMap", s.ns, "crossplane.io/composite")
}

// Argo CD deletes in the foreground, in which the garbage collector takes the XRD's roles at once.
func TestXRDForegroundDeletionOutlastsItsRoles(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	_, xr := s.readyClaim(t, "hall", "compositeDeletePolicy: Foreground")
	s.waitCondition(t, s.patch(t, xr, "metadata: {annotations: {crossplane.io/paused: 'true'}}"), "Synced", "False")
	role := s.waitFor(t, objectRef("rbac.authorization.k8s.io/v1", "ClusterRole", "", "crossplane:composite:"+s.xrd().GetName()+":aggregate-to-crossplane"), nil)
	s.patch(t, s.xrd(), allowDeletion)
	noError(t, s.tryDelete(t, s.xrd(), metav1.DeletePropagationForeground))
	s.waitGone(t, role)

	s.patch(t, xr, "metadata: {annotations: {crossplane.io/paused: null}}")
	s.waitGone(t, s.xrd())
	s.wantCount(t, 0, "v1", "ConfigMap", s.ns, "crossplane.io/composite")
}

func TestXRDDeletionWaitsForAnXRThatIsPartOfSomethingElse(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	owner := s.get(t, objectRef("v1", "Namespace", "", s.ns))
	nested := s.put(t, `{apiVersion: $GROUP/v1, kind: XShelf, spec: {}, metadata: {name: nested,
ownerReferences: [{apiVersion: v1, kind: Namespace, name: $NS, controller: true, uid: `+string(owner.GetUID())+`}]}}`)
	nested = s.waitCondition(t, nested, "Ready", "True")
	s.patch(t, s.xrd(), allowDeletion)
	s.delete(t, s.xrd())
	s.waitCondition(t, s.xrd(), "Established", "False", "XShelf nested", "part of Namespace "+s.ns)
	s.wantUntouched(t, nested)
	s.delete(t, nested)
	s.waitGone(t, s.xrd())
}

func TestXRDMakesADeletedCRDAgain(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	deleted := s.get(t, s.crd("xshelves"))
	s.delete(t, deleted)
	s.waitFor(t, deleted, func(crd *unstructured.Unstructured) error {
		if crd.GetUID() == deleted.GetUID() {
			return errors.New("not made again")
		}
		return nil
	})
	s.readyClaim(t, "hall", "")
}

func TestXRDAdoptsItsCRDsAfterARestore(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim, xr := s.readyClaim(t, "hall", "")
	backup := s.get(t, s.xrd())
	s.patch(t, s.xrd(), allowDeletion)
	noError(t, s.tryDelete(t, s.xrd(), metav1.DeletePropagationOrphan))
	s.waitGone(t, s.xrd())

	// One CRD has no owner, and the other the XRD's old UID, for which the garbage collector would delete it.
	s.patch(t, s.crd("xshelves"), `metadata: {ownerReferences: [{apiVersion: apiextensions.crossplane.io/v1,
  kind: CompositeResourceDefinition, controller: true, name: `+backup.GetName()+`, uid: `+string(backup.GetUID())+`}]}`)
	wantError(t, s.tryDelete(t, s.crd("xshelves"), metav1.DeletePropagationBackground), nameOf(xr))
	restored := s.waitCondition(t, s.restore(t, backup), "Offered", "True")
	s.waitControlledBy(t, s.crd("xshelves"), restored)
	s.waitControlledBy(t, s.crd("shelves"), restored)
	s.waitField(t, s.patch(t, claim, "spec: {colour: red}"), "red", "status", "painted")
	s.waitField(t, xr, string(xr.GetUID()), "metadata", "uid")
}
