package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The data of a shelf's Secret: port 5432 and wood oak.
const (
	shelfDetails         = "map[port:NTQzMg== wood:b2Fr]"
	shelfDetailsSansPort = "map[wood:b2Fr]"
)

func (s shelves) secret(name string) *unstructured.Unstructured {
	return objectRef("v1", "Secret", s.ns, name)
}

func TestClaimSecretFollowsTheXRs(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	claim := s.waitCondition(t, s.make(t, "Shelf", "hall", "state: planned, writeConnectionSecretToRef: {name: key}"), "Ready", "False", "board")
	_, err := s.tryGet(t, s.secret("key"))
	wantError(t, err, "not found")

	s.waitCondition(t, s.patch(t, claim, "spec: {state: built}"), "Ready", "True")
	wantText(t, fieldOf(s.get(t, s.secret("key")), "data"), shelfDetails)
	s.waitField(t, s.patch(t, s.secret("key"), "data: {wood: cGluZQ==, extra: eA==}"), shelfDetails, "data")
	s.delete(t, s.secret("key"))
	s.waitField(t, s.secret("key"), shelfDetails, "data")

	// Once it exists, it is kept in step even while the XR is not ready.
	s.waitCondition(t, s.patch(t, claim, "spec: {state: broken}"), "Ready", "False")
	s.patch(t, claim, "spec: {writeConnectionSecretToRef: {name: renamed}}")
	s.waitField(t, s.secret("renamed"), shelfDetails, "data")
	s.waitGone(t, s.secret("key"))

	s.put(t, shelfComposition, shelfPort, "")
	s.waitField(t, s.secret("renamed"), shelfDetailsSansPort, "data")

	s.patch(t, claim, "spec: {state: built, writeConnectionSecretToRef: null}")
	s.waitGone(t, s.secret("renamed"))
	s.patch(t, claim, "spec: {writeConnectionSecretToRef: {name: last}}")
	s.waitFor(t, s.secret("last"), nil)
	s.delete(t, claim)
	s.waitGone(t, s.secret("last"))
}

func TestClaimSecretHasOnlyTheKeysThatTheXRDAllows(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t), shelfClaimNames, shelfClaimNames+"\n  connectionSecretKeys: [wood]")
	s.readyClaim(t, "hall", "writeConnectionSecretToRef: {name: key}")
	s.waitField(t, s.secret("key"), shelfDetailsSansPort, "data")
	s.put(t, shelfXRD)
	s.waitField(t, s.secret("key"), shelfDetails, "data")
}

func TestClaimNeitherOverwritesNorCopiesAnothersSecret(t *testing.T) {
	t.Parallel()
	s := offerShelves(t, sharedPlane(t))
	plain := s.put(t, "{apiVersion: v1, kind: Secret, metadata: {name: plain}, data: {token: eA==}}")
	first, xr := s.readyClaim(t, "first", "writeConnectionSecretToRef: {name: key}")
	for name, want := range map[string]string{"plain": "is not a connection Secret", "key": "belongs to Shelf first"} {
		secret := s.get(t, s.secret(name))
		claim := s.make(t, "Shelf", "second", "writeConnectionSecretToRef: {name: "+name+"}")
		s.waitCondition(t, claim, "Synced", "False", want)
		s.waitCondition(t, claim, "Ready", "False", want)
		s.delete(t, claim)
		s.waitGone(t, claim)
		s.waitField(t, secret, secret.GetResourceVersion(), "metadata", "resourceVersion")
	}

	s.patch(t, xr, "spec: {writeConnectionSecretToRef: {name: "+plain.GetName()+"}}")
	s.waitCondition(t, first, "Synced", "False", "plain", "does not control it")
	s.waitField(t, s.secret("key"), shelfDetails, "data")
}

func TestClaimWarnsOfASecretThatWillNeverCome(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	s.put(t, shelfComposition, "writeConnectionSecretsToNamespace: $NS", "")
	s.waitCondition(t, s.put(t, shelfXRD), "Offered", "True")
	claim, _ := s.readyClaim(t, "hall", "writeConnectionSecretToRef: {name: key}")
	s.waitEvent(t, claim, "Warning", "writeConnectionSecretsToNamespace")
}
