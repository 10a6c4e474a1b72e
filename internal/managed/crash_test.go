package managed_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/kube"
)

// crashEverywhere plays a story again and again, each time with the process dying at a later write, until one outlives it.
func crashEverywhere(t *testing.T, prepare func(*rig), finished func(*rig) bool, recovered func(*rig)) {
	t.Helper()
	for at, died := 1, true; died && !t.Failed(); at++ {
		t.Run(fmt.Sprint("at write ", at), func(t *testing.T) {
			r := newRig(t)
			prepare(r)
			r.stop()
			dying := &wire{diesAt: at}
			r.startWith(dying)
			until(r, func() bool { return dying.dead() || finished(r) }, true)
			r.stop()
			died = dying.dead()
			r.start()
			recovered(r)
		})
	}
}

const publishing = "spec: {forProvider: {size: 1, zone: east}, writeConnectionSecretToRef: {name: conn}}"

func (r *rig) own(kind string) kube.Ref { return refOf(kind + " " + r.teamA + "/a") }

func isReady(kind string) func(*rig) bool {
	return func(r *rig) bool {
		return r.shows(r.own(kind), "Ready", "True") == nil && r.shows(r.own(kind), "Synced", "True") == nil
	}
}

func TestCrashWhileCreating(t *testing.T) {
	crashEverywhere(t, func(r *rig) { r.apply(r.own("Thing").String(), publishing) }, isReady("Thing"), func(r *rig) {
		r.ready(r.own("Thing"))
		r.equal(r.world.count("create"), 1)
		r.equal(r.secret(r.teamA, "conn")["password"], r.password("one/a"))
		r.remove(r.own("Thing"))
		r.equal(r.world.keys(), []string{})
	})
}

func TestCrashWhileCreatingAndThenDeleted(t *testing.T) {
	crashEverywhere(t, func(r *rig) {
		r.options.CreationGrace = fastPoll
		r.apply(r.own("Thing").String(), publishing)
	}, isReady("Thing"), func(r *rig) {
		r.remove(r.own("Thing"))
		r.equal(r.world.keys(), []string{})
		r.equal(len(r.stateSecrets()), 0)
	})
}

func TestCrashWhileCreatingWhatTheProviderNames(t *testing.T) {
	crashEverywhere(t, func(r *rig) { r.apply(r.own("Ticket").String(), publishing) }, isReady("Ticket"), func(r *rig) {
		ref := r.own("Ticket")
		until(r, func() bool { return isReady("Ticket")(r) || r.shows(ref, "Synced", "how it ended is not known") == nil }, true)
		if !isReady("Ticket")(r) {
			// Do as the message says.
			if made := r.world.keys(); len(made) > 0 {
				r.annotate(refOf("ClusterProviderConfig default"), resource.AnnotationAllowAdoption, r.teamA)
				r.annotate(ref, crossplane.AnnotationExternalName, strings.TrimPrefix(made[0], "one/"))
			} else {
				r.annotate(ref, resource.AnnotationCreatePending, "null")
			}
		}
		r.ready(ref)
		r.equal(r.world.count("create"), 1)
		r.equal(r.secret(r.teamA, "conn")["password"], r.password("one/ticket-1"))
		r.remove(ref)
		r.equal(r.world.keys(), []string{})
	})
}

func TestCrashWhileDeleting(t *testing.T) {
	crashEverywhere(t, func(r *rig) {
		r.start()
		r.ready(r.apply(r.own("Thing").String(), publishing))
		r.stop()
		r.delete(r.own("Thing"))
	}, func(r *rig) bool { return r.get(r.own("Thing")) == nil }, func(r *rig) {
		r.gone(r.own("Thing"))
		r.equal(r.world.history(), []string{"create a", "delete a"})
		r.equal(len(r.stateSecrets()), 0)
	})
}

func TestCrashWhileReplacing(t *testing.T) {
	crashEverywhere(t, func(r *rig) {
		r.start()
		r.ready(r.apply(r.own("Thing").String(), publishing))
		r.stop()
		r.patch(r.own("Thing"), "metadata: {annotations: {monoplane.dev/replace: allow}}, spec: {forProvider: {zone: west}}")
	}, isReady("Thing"), func(r *rig) {
		r.equal(r.field(r.ready(r.own("Thing")), "status", "atProvider", "zone"), "west")
		r.equal([]int{r.world.count("create"), r.world.count("delete")}, []int{2, 1})
		r.equal(r.secret(r.teamA, "conn")["password"], r.password("one/a"))
	})
}

func TestPasswordIsStoredBeforeItIsUsed(t *testing.T) {
	r := startRig(t)
	stored := make(chan string, 1)
	r.world.edit(func() {
		r.world.before = func(_ context.Context, verb, _ string) error {
			if verb == "create" {
				var all strings.Builder
				for _, secret := range r.stateSecrets() {
					all.Write(kube.SecretData(secret)["content"])
				}
				stored <- all.String()
			}
			return nil
		}
	})
	r.ready(r.apply("Thing a", plain))
	r.equal(r.password("one/a") != "" && strings.Contains(<-stored, r.password("one/a")), true)
}

func (w *world) failAfterCreate(err error) {
	w.edit(func() {
		w.after = func(_ context.Context, verb, _ string) error {
			if verb == "create" {
				return err
			}
			return nil
		}
	})
}

func TestCreateWhoseAnswerIsLost(t *testing.T) {
	r := startRig(t)
	r.world.failAfterCreate(errAnswerLost)
	r.ready(r.apply(r.own("Thing").String(), plain))

	ticket := r.apply("Ticket b", plain)
	r.stuck(ticket, "how it ended is not known", resource.AnnotationCreatePending)
	r.annotate(ticket, crossplane.AnnotationExternalName, "mistyped")
	until(r, func() bool { return r.world.count("observe mistyped") > 0 }, true)

	// Coming back from a backup without its annotations is no sign that anybody has checked.
	r.stop()
	r.erase(ticket)
	r.apply("Ticket b", plain)
	r.start()
	r.stuck(ticket, "how it ended is not known")
	r.delete(ticket)
	r.stuck(ticket, "delete it there")
	r.annotate(ticket, resource.AnnotationCreatePending, "null")
	r.gone(ticket)
	r.equal(r.world.count("create"), 2)
}

func TestCreateThatEndsAfterTheDeletionIsNotLeaked(t *testing.T) {
	for name, retried := range map[string]bool{"with no other create": false, "after another has succeeded": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.world.failing("create", errAnswerLost)
			r.start()
			ref := r.apply(r.own("Thing").String(), plain)
			r.stuck(ref, "cannot create")
			if retried {
				r.world.failing("create", nil)
				r.ready(ref)
			}
			r.delete(ref)
			r.condition(ref, "Ready", "False Deleting", "a create that was cut short")

			r.stop()
			r.world.put("one/a", thing{})
			r.options.CreationGrace = fastPoll
			r.start()
			r.gone(ref)
			r.equal(r.world.keys(), []string{})
		})
	}
}

func TestCreateThatFailsHalfwayKeepsItsName(t *testing.T) {
	r := startRig(t)
	r.world.failAfterCreate(errors.New("tagging failed"))
	r.remove(r.ready(r.apply(r.own("Ticket").String(), plain)))
	r.equal(r.world.count("create"), 1)
	r.equal(r.world.keys(), []string{})
}

func TestAbsenceJustAfterACreateIsNotBelieved(t *testing.T) {
	r := startPolling(t)
	ref := r.ready(r.apply("Ticket a", plain))
	made, _ := r.world.get("one/ticket-1")
	r.world.edit(func() { clear(r.world.things) })
	r.event(ref, "PendingExternalResource")
	r.delete(ref)
	r.looks("ticket-1")
	r.world.put("one/ticket-1", made)
	r.gone(ref)
	r.equal(r.world.history(), []string{"create ", "delete ticket-1"})
}
