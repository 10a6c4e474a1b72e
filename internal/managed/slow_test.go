package managed_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/kube"
)

// hold blocks a verb for the names that begin with "slow", until the returned function is called.
func (r *rig) hold(verb string) (release func()) {
	released := make(chan struct{})
	r.world.edit(func() {
		r.world.before = func(ctx context.Context, called, name string) error {
			if called != verb || !strings.HasPrefix(name, "slow") {
				return nil
			}
			select {
			case <-released:
				return ctx.Err()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	release = sync.OnceFunc(func() { close(released) })
	r.Cleanup(release)
	return release
}

func TestSlowCallsHoldUpNobody(t *testing.T) {
	const many = 40
	for _, verb := range []string{"observe", "create"} {
		t.Run(verb, func(t *testing.T) {
			r := startRig(t)
			release := r.hold(verb)
			var slow []kube.Ref
			for i := range many {
				slow = append(slow, r.apply(fmt.Sprint("Thing slow", i), plain))
			}
			until(r, func() int { return r.world.count(verb) }, many)
			r.remove(r.ready(r.apply("Thing quick", plain)))
			release()
			for _, ref := range slow {
				r.ready(ref)
			}
			r.equal(r.world.count("create"), many+1)
		})
	}
}

func TestShutdownLetsAChangeFinishAndRecordsIt(t *testing.T) {
	r := startRig(t)
	release := r.hold("create")
	ref := r.apply("Thing "+r.teamA+"/slow", plain)
	r.condition(ref, "Ready", "False Creating")

	stopped := make(chan struct{})
	go func() { r.stop(); close(stopped) }()
	until(r, r.options.Changes.Running, []string{"creating " + ref.String()})
	release()
	<-stopped
	r.equal(r.options.Changes.Running(), []string{})
	r.equal(r.world.history(), []string{"create slow"})

	r.start()
	r.ready(ref)
	r.equal(r.world.history(), []string{"create slow"})
}

func TestObjectDeletedDuringItsCreate(t *testing.T) {
	r := startRig(t)
	release := r.hold("create")
	ref := r.apply("Thing slow", plain)
	until(r, func() int { return r.world.count("create") }, 1)
	r.delete(ref)
	release()
	r.gone(ref)
	r.equal(r.world.history(), []string{"create slow", "delete slow"})
}

func TestOrphaningDuringASlowLookStopsTheDelete(t *testing.T) {
	r := startRig(t)
	ref := r.ready(r.apply("Thing slow", plain))
	release, looks := r.hold("observe"), r.world.count("observe")
	r.delete(ref)
	until(r, func() bool { return r.world.count("observe") > looks }, true)
	r.patch(ref, "spec: {deletionPolicy: Orphan}")
	release()
	r.gone(ref)
	r.equal(r.world.keys(), []string{"one/slow"})
}

func TestPollingKeepsToTheConfigsRate(t *testing.T) {
	r := newRig(t)
	r.options.PollInterval, r.options.Rate = time.Millisecond, 5
	r.start()
	for i := range 5 {
		r.ready(r.apply(fmt.Sprint("Thing t", i), plain))
	}
	began, before := time.Now(), r.world.count("observe")
	until(r, func() bool { return r.world.count("observe") >= before+15 }, true)
	// A slow machine can only make this easier to meet.
	if looks, allowed := r.world.count("observe")-before, 5*time.Since(began).Seconds()+6; float64(looks) > allowed {
		t.Errorf("%d looks, and the limit allows %.0f", looks, allowed)
	}
}
