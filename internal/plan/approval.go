package plan

import (
	"context"
	"fmt"
	"slices"

	approvalapi "github.com/monoplane/monoplane/api/approval/v1alpha1"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
)

const (
	// NoteHeld is on a change that would wait for approval.
	NoteHeld     = "an ApprovalPolicy holds this until it is approved"
	warningBrake = "expect the brake to hold %d deletions and replacements until they are approved"
)

// waiting finds the changes of a user's plan that would wait for approval. The rehearsal itself holds none.
type waiting struct {
	run      *run
	policies []approval.Policy
	// shared is set if the plan changes something that many resources may be made from.
	shared bool
	losses int
	err    error
}

// newWaiting returns nil for the brake's own evaluation.
func (r *run) newWaiting(ctx context.Context) *waiting {
	if r.caller == nil {
		return nil
	}
	w := &waiting{run: r}
	for ref := range r.given {
		w.shared = w.shared || r.roleOf(ref) <= roleComposition && w.isEdited(ref)
	}
	w.policies, w.err = approval.Policies(ctx, r.planner.Client)
	return w
}

// isEdited reports whether the user's files change or delete an object.
func (w *waiting) isEdited(ref kube.Ref) bool {
	e := w.run.ledger[ref]
	return w.run.given[ref] && e != nil && e.before != nil && (e.after == nil || len(e.fields()) > 0)
}

func (w *waiting) note(ctx context.Context, f finding, change *api.Change) {
	if w == nil {
		return
	}
	held := w.isHeld(ctx, f, *change)
	if held {
		change.Notes = append(change.Notes, NoteHeld)
	}
	if held && isReplacedOutside(*change) {
		change.External.Waits = "" // The approval takes the place of consent, and of the brake.
	} else if w.isLoss(f, *change) {
		w.losses++
	}
}

// isReplacedOutside reports whether an object stays, while its external resource or a part of that is destroyed.
func isReplacedOutside(change api.Change) bool {
	return change.Action != api.Delete && change.Action != api.Replace && change.External != nil && change.External.Destructive()
}

func (w *waiting) isHeld(ctx context.Context, f finding, change api.Change) bool {
	if len(w.policies) == 0 {
		return false
	}
	kind, err := approval.KindOf(ctx, w.run.world.Client, f.ref.Kind.GroupKind())
	if err != nil {
		w.err = err
		return false
	}
	action := change.Action
	switch {
	case change.External != nil:
		kind.Managed, kind.Own, action = true, true, gatedAction(*change.External)
	case kind.Own:
		return false
	case action == api.Replace:
		action = api.Delete
	case action != api.Delete && (w.run.given[f.ref] || compose.ResourceName(f.object()) == ""):
		return false // No Composition makes this write.
	}
	r := approval.Request{Subject: approval.Subject{Kind: kind, Object: f.object()}, Former: f.entry.before, Action: approvalapi.Action(action)}
	return slices.ContainsFunc(w.policies, func(p approval.Policy) bool { return p.Holds(r) })
}

// gatedAction is what the gate of managed resources takes an external change for.
func gatedAction(external api.External) api.Action {
	switch {
	case external.Action != api.Delete && external.Destructive():
		return api.Replace
	case external.Action == api.Adopt && len(external.Fields) > 0:
		return api.Update
	}
	return external.Action
}

// isLoss reports whether the brake would count a change: one that destroys, and that is not the user's edit alone.
func (w *waiting) isLoss(f finding, change api.Change) bool {
	before := f.entry.before
	switch root := w.run.ledger[f.root()]; {
	case !change.Destructive() || before == nil || before.GetDeletionTimestamp() != nil,
		root != nil && (root.after == nil || root.after.GetDeletionTimestamp() != nil),
		w.isEdited(f.ref) || !w.shared && w.isEdited(f.root()):
		return false
	case isReplacedOutside(change):
		return change.External.Waits == ""
	}
	return len(f.lineage) > 1 && before.GetAnnotations()[compose.AnnotationNameSeed] == "" && approval.Precious(before)
}

func (w *waiting) warnings() (messages []api.Message) {
	if w == nil {
		return nil
	}
	if threshold := w.run.planner.BrakeThreshold; threshold > 0 && w.losses >= threshold {
		messages = append(messages, api.Message{Text: fmt.Sprintf(warningBrake, w.losses)})
	}
	if w.err != nil {
		messages = append(messages, api.Message{Text: w.err.Error()})
	}
	return messages
}
