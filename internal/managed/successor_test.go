package managed_test

import (
	"testing"

	"github.com/monoplane/monoplane/api/crossplane"
)

const replaceable = "metadata: {annotations: {monoplane.dev/replace: allow}}, "

func TestNothingIsDeletedForASuccessorThatCannotBeCreated(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing a", replaceable+"spec: {forProvider: {zone: east}}"))
	r.patch(ref, "spec: {forProvider: {zone: nowhere}}")
	r.stuck(ref, "cannot be changed in place", "nothing is deleted", "no such zone")
	r.annotate(ref, crossplane.AnnotationExternalName, "b")
	r.stuck(ref, `asks for thing "b"`, "nothing is deleted", "no such zone")
	r.equal(r.world.history(), []string{"create a"})

	r.patch(ref, "spec: {forProvider: {zone: west}}")
	r.ready(ref)
	r.equal(r.world.history(), []string{"create a", "delete a", "create b"})
}

func TestAnotherIdentityOfTheSameResourceDeletesNothing(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Ticket "+r.teamA+"/a", replaceable+"spec: {forProvider: {}, writeConnectionSecretToRef: {name: conn}}"))
	published := r.secret(r.teamA, "conn")
	made, _ := r.world.get("one/ticket-1")
	made.Zone = "home"
	r.world.put("one/ticket-1", made)
	r.patch(ref, "spec: {forProvider: {zone: home}}")
	r.ready(ref)
	r.equal(r.secret(r.teamA, "conn"), published)
	r.equal(len(r.stateSecrets()), 2)

	r.world.put("one/TICKET-1", made)
	r.annotate(refOf("ClusterProviderConfig default"), "monoplane.dev/allow-adoption", r.teamA)
	r.annotate(ref, crossplane.AnnotationExternalName, "TICKET-1")
	r.stuck(ref, "may be the same resource", "nothing is deleted")
	r.equal(r.world.history(), []string{"create "})
}

func TestGivenNameThatIsNotFoundCreatesNothing(t *testing.T) {
	r := startPolling(t)
	typo := r.apply("Ticket typo", named("tikcet-9")+plain)
	r.stuck(typo, "was not found", "remove it to have a resource created")
	r.equal(r.world.history(), []string{})

	// It may also show up late. Once it is owned, its loss is drift.
	r.world.put("one/tikcet-9", thing{Size: 1, Tier: "basic"})
	r.ready(typo)
	r.world.edit(func() { clear(r.world.things) })
	until(r, r.world.keys, []string{"one/ticket-1"})
	r.ready(typo)

	r.patch(typo, "metadata: {annotations: {crossplane.io/external-name: other, monoplane.dev/replace: allow}}")
	r.stuck(typo, "was not found", `go on with thing "ticket-1"`)
	r.annotate(typo, crossplane.AnnotationExternalName, "null")
	r.ready(typo)
	r.equal(r.world.history(), []string{"create "})
}

func TestWhatTheProviderNamesIsReplacedInAnotherZone(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Ticket a", replaceable+"spec: {forProvider: {zone: east}}"))
	r.patch(ref, "spec: {forProvider: {zone: west}}")
	r.ready(ref)
	r.equal(r.world.keys(), []string{"one/ticket-2"})
}
