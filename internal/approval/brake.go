package approval

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
)

// tallyLife is how long the changes that one input has been allowed count against it.
const tallyLife = time.Hour

// A Loss is a deletion or replacement that the holder is about to make.
type Loss struct {
	Object *unstructured.Unstructured
	Action api.Action
	Cause  Input
	// Created is when the external resource that is to be replaced was made.
	Created time.Time
}

func (l Loss) is(c api.Change) bool {
	return c.Action == l.Action && (c.Object.UID == l.Object.GetUID() || c.PartOf == l.Object.GetUID())
}

// A brake decides on one loss at a time, so that none slips past the evaluation that would have counted it.
type brake struct {
	// waiting has the kinds that the next evaluation must cover.
	waiting sync.Map

	mu      sync.Mutex
	last    *impact
	tallies map[Input]*tally
}

// A tally is what one input may do without asking.
type tally struct {
	began   time.Time
	counted map[types.UID]bool
	// nested are composite resources whose parts are counted, or harmless.
	nested map[types.UID]bool
	// confirmed spares a slow deletion an evaluation at each of its calls.
	confirmed map[confirmation]bool
}

// A confirmation says that one generation of an object was found to want what was approved.
type confirmation struct {
	approval, object types.UID
	generation       int64
	externalName     string
}

func confirmationOf(a *api.Approval, loss Loss) confirmation {
	return confirmation{a.UID, loss.Object.GetUID(), loss.Object.GetGeneration(), loss.Object.GetAnnotations()[crossplane.AnnotationExternalName]}
}

// Brake returns Held for a loss that is one of too many. It may take long, and does that within slowly.
// The grant, which is nil if none was needed, must then be begun.
func (v *Visit) Brake(ctx context.Context, loss Loss, slowly func(func())) (grant *Grant, err error) {
	if v == nil || v.gate.options.BrakeThreshold == 0 {
		return nil, nil
	}
	switch a := listing(v.open, loss); {
	case a == nil && loss.Cause == Input{}:
		return nil, nil
	case a != nil && !needsSecondLook(a, loss):
		return v.grant(a)
	}
	b := &v.gate.brake
	v.enlist(loss)
	asked := time.Now()
	slowly(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		grant, err = v.decide(ctx, loss, asked)
	})
	return grant, err
}

// enlist has the next evaluation cover a loss. The holder may be far below the kind that reads the input.
func (v *Visit) enlist(loss Loss) {
	v.gate.brake.waiting.Store(loss.Cause.Reaches, true)
	v.gate.brake.waiting.Store(v.holder.GroupVersionKind().GroupKind(), true)
}

// listing returns the newest of the brake's Approvals that has a loss.
func listing(open []*api.Approval, loss Loss) (newest *api.Approval) {
	for _, a := range open {
		used := a.Status.StartedAt != nil && !loss.Created.Before(a.Status.StartedAt.Time) // This is the successor.
		if a.Spec.Brake != "" && !used && slices.ContainsFunc(a.Spec.Changes, loss.is) && (newest == nil || isNewer(a, newest)) {
			newest = a
		}
	}
	return newest
}

func isNewer(a, b *api.Approval) bool {
	return b.CreationTimestamp.Before(&a.CreationTimestamp) || a.CreationTimestamp.Equal(&b.CreationTimestamp) && a.Phase() == api.Pending
}

// needsSecondLook reports whether an approved loss may have grown into another. A plain deletion cannot.
func needsSecondLook(a *api.Approval, loss Loss) bool {
	plain := slices.ContainsFunc(a.Spec.Changes, func(c api.Change) bool { return c.Action == api.Delete && c.Object.UID == loss.Object.GetUID() })
	return a.Decision().Verdict == api.Approved && !plain
}

func (v *Visit) decide(ctx context.Context, loss Loss, asked time.Time) (*Grant, error) {
	b, uid := &v.gate.brake, loss.Object.GetUID()
	open, err := v.gate.open(ctx, v.client.Untracked(), ofTheBrake)
	if err != nil {
		return nil, err
	}
	listed, allowed := listing(open, loss), b.tally(loss.Cause)
	switch {
	case listed != nil && (!needsSecondLook(listed, loss) || allowed.confirmed[confirmationOf(listed, loss)]):
		return v.grant(listed)
	case listed == nil && (allowed.counted[uid] || allowed.nested[uid]):
		return nil, nil
	}
	if b.last == nil || !b.last.began.After(asked) {
		v.enlist(loss) // An evaluation that failed has taken its kinds.
		began := time.Now()
		if b.last, err = v.gate.evaluate(ctx, v.client.Untracked(), b.takeKinds(open)); err != nil {
			return nil, err
		}
		b.last.began = began
	}
	changes := slices.Clone(b.last.changes)
	if !slices.ContainsFunc(changes, loss.is) && !b.last.nested[uid] {
		// The rehearsal failed for this one, which is known to be wanted all the same.
		changes = append(changes, v.changeOf(loss))
	}
	if listed != nil && !slices.ContainsFunc(changes, func(c api.Change) bool { return loss.is(c) && !lists(listed, c) }) {
		allowed.confirmed[confirmationOf(listed, loss)] = true
		return v.grant(listed)
	}
	changes = slices.DeleteFunc(changes, func(c api.Change) bool {
		return slices.ContainsFunc(open, func(a *api.Approval) bool {
			return a.Phase() != api.Pending && lists(a, c) && (listed != nil || !loss.is(c))
		})
	})
	if allowed.admit(changes, b.last.nested, v.gate.options.BrakeThreshold, listed != nil); listed == nil && (allowed.counted[uid] || allowed.nested[uid]) {
		return nil, nil
	}
	return v.trip(ctx, loss, changes, open)
}

func (v *Visit) changeOf(loss Loss) api.Change {
	change := api.Change{Object: objectOf(loss.Object), Action: loss.Action}
	if change.Object.UID != v.holder.UID {
		change.Composite = &v.holder
	}
	return change
}

func lists(a *api.Approval, c api.Change) bool {
	return slices.ContainsFunc(a.Spec.Changes, func(listed api.Change) bool {
		return listed.Object.UID == c.Object.UID && listed.Action == c.Action && listed.Identity == c.Identity && slices.Equal(listed.Fields, c.Fields)
	})
}

func (b *brake) tally(cause Input) *tally {
	maps.DeleteFunc(b.tallies, func(_ Input, t *tally) bool { return time.Since(t.began) > tallyLife })
	if b.tallies == nil {
		b.tallies = map[Input]*tally{}
	}
	if b.tallies[cause] == nil {
		b.tallies[cause] = &tally{began: time.Now(), counted: map[types.UID]bool{}, nested: map[types.UID]bool{}, confirmed: map[confirmation]bool{}}
	}
	return b.tallies[cause]
}

// admit allows all the changes or none, and in any case the nested composite resources that are in none of them.
func (t *tally) admit(changes []api.Change, nested map[types.UID]bool, threshold int, refuse bool) {
	total, harmful := maps.Clone(t.counted), map[types.UID]bool{}
	for _, c := range changes {
		total[c.Object.UID], harmful[c.PartOf] = true, true
	}
	few := len(total) < threshold && !refuse
	if few {
		t.counted = total
	}
	for uid := range nested {
		t.nested[uid] = few || !harmful[uid]
	}
}

// takeKinds returns the kinds to evaluate: those that wait for their turn, and those that are held already.
func (b *brake) takeKinds(open []*api.Approval) map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	b.waiting.Range(func(kind, _ any) bool {
		kinds[kind.(schema.GroupKind)] = true
		b.waiting.Delete(kind)
		return true
	})
	for _, a := range open {
		for _, c := range a.Spec.Changes {
			kinds[c.Holder().GroupVersionKind().GroupKind()] = true
		}
	}
	return kinds
}
