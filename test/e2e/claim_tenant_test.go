package e2e

import (
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ledger is one File, at the path that the claim's colour gives.
const ledgerComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: ledger.$GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: XShelf}
  mode: Resources
  resources:
  - name: ledger
    base:
      apiVersion: local.monoplane.dev/v1alpha1
      kind: File
      spec: {writeConnectionSecretToRef: {namespace: $NS}}
    patches:
    - {fromFieldPath: spec.colour, toFieldPath: spec.forProvider.path}
    - {fromFieldPath: metadata.name, toFieldPath: spec.writeConnectionSecretToRef.name}
    connectionDetails: [{fromConnectionSecretKey: path}]
`

const onLedger = "compositionRef: {name: ledger.$GROUP}, "

func TestAPrunedChildNeverPassesForTheAdministrators(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	s.put(t, ledgerComposition)
	theirs := filepath.Join(writeTree(t, s.localRoot(), map[string]string{s.ns + ".txt": "kept"}), s.ns+".txt")
	claim := s.waitCondition(t, s.make(t, "Shelf", "hall", onLedger+"colour: $NS.txt"), "Ready", "False", "did not create it")
	file := s.list(t, "local.monoplane.dev/v1alpha1", "File", "", "crossplane.io/claim-namespace="+s.ns)[0]

	// The Usage draws out the moment between the decision to delete the File and its deletion.
	usage := s.waitCondition(t, s.put(t, `{apiVersion: protection.crossplane.io/v1beta1, kind: ClusterUsage, metadata: {name: $NS},
spec: {reason: wait, of: {apiVersion: local.monoplane.dev/v1alpha1, kind: File, resourceRef: {name: `+file.GetName()+`}}}}`), "Ready", "True")
	s.waitCondition(t, s.patch(t, claim, "spec: {compositionRef: {name: "+s.group+"}}"), "Synced", "False", "in-use")
	apps{s}.reconciled(t, file)
	s.delete(t, usage)
	s.waitGone(t, file)
	_, err := os.Stat(theirs)
	noError(t, err)
}

func TestASecretThatLostItsOwnerStaysWithItsTenant(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	s.put(t, ledgerComposition)
	first, xr := s.readyClaim(t, "hall", onLedger+"colour: $NS-first")
	backup := s.get(t, s.secret(xr.GetName()))
	s.delete(t, first)
	s.waitGone(t, xr)
	s.waitGone(t, backup)
	secret := s.restore(t, backup)

	claim := s.apply(t, s.namespace(t), s.text("{apiVersion: $GROUP/v1, kind: Shelf, metadata: {name: hall}, spec: {"+onLedger+
		"colour: $NS-second, "+shelfResourceRef(xr.GetName())+"}}"))[0]
	s.waitCondition(t, claim, "Ready", "False", "published for a claim in another namespace")
	s.waitField(t, secret, secret.GetResourceVersion(), "metadata", "resourceVersion")
	s.delete(t, claim)
	s.waitGone(t, xr)

	s.readyClaim(t, "hall", onLedger+"colour: $NS-first, "+shelfResourceRef(xr.GetName()))
	if metav1.GetControllerOf(s.get(t, secret)) == nil {
		t.Error("its own tenant did not get the Secret back")
	}
}
