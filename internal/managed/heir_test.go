package managed_test

import (
	"testing"

	"github.com/monoplane/monoplane/api/crossplane"
)

// claimedBy is a cluster-scoped Thing that was composed for a claim, and writes its Secret to that namespace.
func claimedBy(namespace, policy string) string {
	return "metadata: {labels: {" + crossplane.LabelClaimNamespace + ": " + namespace + "}}, " +
		"spec: {forProvider: {}, deletionPolicy: " + policy + ", writeConnectionSecretToRef: {name: conn, namespace: " + namespace + "}}"
}

func TestANamesakeOfAnotherTenantInheritsNothing(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing a", claimedBy(r.teamA, "Delete")))
	password := r.password("one/a")
	r.stop()
	r.erase(ref)
	r.start()

	r.stuck(r.apply("Thing a", claimedBy(r.teamB, "Delete")), "still on record")
	r.equal(r.secret(r.teamB, "conn"), map[string]string{})
	r.remove(ref)

	r.ready(r.apply("Thing a", claimedBy(r.teamA, "Orphan")))
	r.remove(ref)
	r.stuck(r.apply("Thing a", claimedBy(r.teamB, "Delete")), "did not create it")
	r.remove(ref)

	r.ready(r.apply("Thing a", claimedBy(r.teamA, "Delete")))
	r.equal(r.secret(r.teamA, "conn")["password"], password)
	r.equal(r.world.history(), []string{"create a"})
}

func TestAnObjectThatIsHandedToATenantTakesItsRecordAlong(t *testing.T) {
	r := startRig(t)
	r.ready(r.apply("Thing a", plain))
	r.remove(r.ready(r.apply("Thing a", claimedBy(r.teamA, "Orphan"))))
	r.ready(r.apply("Thing a", claimedBy(r.teamA, "Delete")))
	r.equal(r.secret(r.teamA, "conn")["password"], r.password("one/a"))
}
