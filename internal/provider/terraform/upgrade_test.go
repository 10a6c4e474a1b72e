package terraform_test

import (
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
)

// Between these releases the provider moved to another SDK, and a password's schema went from version 0 to 3.
func TestUpgradeBetweenRealReleases(t *testing.T) {
	r := newRig(t)
	old, current := plugins.FindOlder(t, "random"), plugins.Find(t, "random")
	r.run(open(t, old, nil), "random_password", "random_pet")
	password := r.ready(r.apply("Password kept", replaceable+"spec: {writeConnectionSecretToRef: {name: kept}, forProvider: {length: 24}}"))
	pet := r.ready(r.apply("Pet kept", replaceable+"spec: {forProvider: {}}"))
	secret, name := r.secret("kept", "attribute.result"), r.field(pet, "status.atProvider.id")
	equal(t, len(secret), 24)
	equal(t, r.secret("kept", "attribute.bcrypt_hash"), "")

	r.stop()
	r.run(open(t, current, nil), "random_password", "random_pet")
	r.steady(password, pet)
	equal(t, r.secret("kept", "attribute.result"), secret)
	equal(t, r.field(pet, "status.atProvider.id"), name)
	equal(t, r.secret("kept", "attribute.bcrypt_hash") != "", true) // Only the state upgrade makes this.

	r.stop()
	r.run(open(t, old, nil), "random_password", "random_pet")
	r.stuck(password, "written by version "+current.Version)
	equal(t, r.secret("kept", "attribute.result"), secret)
}

func TestAReleaseTellsWhetherItIsChangingSomething(t *testing.T) {
	r, w := toyRig(t)
	r.stop()
	release := open(t, plugins.Toy(t, "1.0.0"), nil)
	r.run(release, "toy_thing")
	during := make(chan bool, 1)
	w.once("create", func(_ call, usual func() answer) answer {
		during <- release.Changing()
		return usual()
	})
	r.ready(r.apply("Thing a", "spec: {forProvider: {name: a}}"))
	equal(t, <-during, true)
	equal(t, release.Changing(), false)
}
