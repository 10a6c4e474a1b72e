package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	// tallyLife is how long the changes that one input has been allowed count against it.
	tallyLife = time.Hour
	// longestList is what one Approval can hold, in bytes, with room to spare. A longer list takes several.
	longestList = 1 << 20
)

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
	// replacing has the kinds of the replacements that wait for their turn.
	replacing sync.Map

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
	b, asked := &v.gate.brake, time.Now()
	if loss.Action == api.Replace {
		b.replacing.Store(kube.Ref{Kind: loss.Object.GroupVersionKind()}, true)
	}
	slowly(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		grant, err = v.decide(ctx, loss, asked)
	})
	return grant, err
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
	case listed != nil && !needsSecondLook(listed, loss):
		return v.grant(listed)
	case listed == nil && (allowed.counted[uid] || allowed.nested[uid]):
		return nil, nil
	}
	if b.last == nil || !b.last.began.After(asked) {
		if b.last, err = v.gate.evaluate(ctx, v.client.Untracked(), b.managedKinds(open, loss)); err != nil {
			return nil, err
		}
	}
	changes := slices.Clone(b.last.changes)
	if !slices.ContainsFunc(changes, loss.is) && !b.last.nested[uid] {
		// The rehearsal failed for this one, which is known to be wanted all the same.
		changes = append(changes, v.changeOf(loss))
	}
	if listed != nil && !slices.ContainsFunc(changes, func(c api.Change) bool { return loss.is(c) && !lists(listed, c) }) {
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
		b.tallies[cause] = &tally{began: time.Now(), counted: map[types.UID]bool{}, nested: map[types.UID]bool{}}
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

// managedKinds are those in which a replacement may wait although no composite resource has anything left to change.
func (b *brake) managedKinds(open []*api.Approval, loss Loss) []kube.Ref {
	kinds := map[kube.Ref]bool{}
	if loss.Action == api.Replace {
		kinds[kube.Ref{Kind: loss.Object.GroupVersionKind()}] = true
	}
	b.replacing.Range(func(kind, _ any) bool {
		kinds[kind.(kube.Ref)] = true
		b.replacing.Delete(kind)
		return true
	})
	for _, a := range open {
		for _, c := range a.Spec.Changes {
			if c.Action == api.Replace {
				kinds[kube.Ref{Kind: c.Object.GroupVersionKind()}] = true
			}
		}
	}
	return slices.Collect(maps.Keys(kinds))
}

// trip stores the Approval for the changes. It takes in any that is undecided, so that there is one to decide on.
func (v *Visit) trip(ctx context.Context, loss Loss, changes []api.Change, open []*api.Approval) (*Grant, error) {
	client := v.client.Untracked()
	undecided := slices.DeleteFunc(slices.Clone(open), func(a *api.Approval) bool { return a.Phase() != api.Pending })
	for _, a := range undecided {
		for _, old := range a.Spec.Changes {
			if !v.gate.Released(a, old.Holder().UID) && !slices.ContainsFunc(changes, func(c api.Change) bool { return c.Object.UID == old.Object.UID }) {
				changes = append(changes, old)
			}
		}
	}
	slices.SortFunc(changes, byObject)
	var made []*api.Approval
	for _, part := range split(changes) {
		digest, err := v.gate.digest(ctx, client, part)
		if err != nil {
			return nil, err
		}
		a, err := ask(ctx, client, ofTheBrake, api.ApprovalSpec{Summary: summarize(part), Brake: loss.Cause.describe(), Digest: digest, Changes: part})
		if err != nil {
			return nil, err
		}
		made = append(made, a)
	}
	for _, a := range undecided {
		if !slices.ContainsFunc(made, func(kept *api.Approval) bool { return kept.UID == a.UID }) {
			if err := Finish(ctx, client, a, api.Withdrawn); err != nil {
				return nil, err
			}
		}
	}
	if a := listing(made, loss); a != nil {
		return v.grant(a)
	}
	return nil, loop.ErrStale
}

func (i Input) describe() string {
	if i.Name == "" {
		return "an edit to changes that the brake held before"
	}
	return i.Name
}

func split(changes []api.Change) (parts [][]api.Change) {
	size := longestList
	for _, c := range changes {
		encoded, _ := json.Marshal(c) // It holds only text.
		if size += len(encoded); size > longestList {
			parts, size = append(parts, nil), len(encoded)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], c)
	}
	return parts
}

func summarize(changes []api.Change) string {
	counts := map[api.Action]int{}
	for _, c := range changes {
		counts[c.Action]++
	}
	switch {
	case len(changes) == 1:
		return fmt.Sprint(changes[0].Action, " ", changes[0].Object)
	case len(counts) == 1:
		return fmt.Sprintf("%s %d resources", changes[0].Action, len(changes))
	}
	return fmt.Sprintf("delete %d and replace %d resources", counts[api.Delete], counts[api.Replace])
}
