package composite

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/plan"
)

// WithApprovals makes the controller hold the changes that the gate does not let through.
func (c *Controller) WithApprovals(gate *approval.Gate) *Controller {
	c.approvals = gate
	return c
}

// holds are the changes that wait in one round. Children are deleted in parallel.
type holds struct {
	visit *approval.Visit
	mu    sync.Mutex
	all   []*approval.Held
}

// note reports whether an error is a hold.
func (h *holds) note(err error) bool {
	held := approval.AsHeld(err)
	if held != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.all = append(h.all, held)
	}
	return held != nil
}

func (r *reconciler) beginVisit(ctx context.Context, w *work) (err error) {
	w.holds = &holds{}
	w.holds.visit, err = r.approvals.Visit(ctx, w.Client, w.Stored())
	return err
}

// convergeWith is converge, and uses up the grants of the children that it has written.
func (w *work) convergeWith(ctx context.Context, outcome *compose.Outcome, grants map[*compose.Child]*approval.Grant) error {
	err := w.converge(ctx, outcome)
	for child, grant := range grants {
		if grant != nil && !apply.Needed(w.childManager(), child.Desired, child.Observed) {
			if err := grant.Done(context.WithoutCancel(ctx)); err != nil {
				return err
			}
		}
	}
	if err == nil {
		w.holds.visit.End()
	}
	return err
}

// holdBack turns the children whose changes wait into held ones, and begins the grants of the others.
func (r *reconciler) holdBack(ctx context.Context, w *work, outcome *compose.Outcome) (map[*compose.Child]*approval.Grant, error) {
	if err := r.beginVisit(ctx, w); err != nil || r.approvals == nil {
		return nil, err
	}
	if err := r.brake(ctx, w, outcome); err != nil || !w.holds.visit.HasPolicies() {
		return nil, err
	}
	grants := map[*compose.Child]*approval.Grant{}
	for i := range outcome.Children {
		child := &outcome.Children[i]
		grant, err := w.checkApply(ctx, child)
		if w.holds.note(err) {
			hold(child, err)
			continue
		}
		if err == nil {
			err = grant.Begin(ctx)
		}
		if err != nil {
			return nil, err
		}
		grants[child] = grant
	}
	return grants, nil
}

func hold(child *compose.Child, why error) {
	child.Ready = child.Action == compose.Remove || child.Ready && child.Observed != nil
	child.Action, child.Reason, child.Desired = compose.Hold, why.Error(), nil
}

// checkApply leaves this plane's own managed resources to their gate, which knows the external change.
func (w *work) checkApply(ctx context.Context, child *compose.Child) (*approval.Grant, error) {
	if child.Action != compose.Apply || child.Observed != nil && child.Observed.GetDeletionTimestamp() != nil {
		return nil, nil
	}
	kind, err := approval.KindOf(ctx, w.Client, child.Desired.GroupVersionKind().GroupKind())
	r := approval.Request{Subject: approval.Subject{Kind: kind, Object: child.Desired}, Action: api.Create}
	if child.Observed != nil {
		r.Action, r.Former = api.Update, child.Observed
	}
	if err != nil || kind.Own || !w.holds.visit.Holds(r) || !apply.Needed(w.childManager(), child.Desired, child.Observed) {
		return nil, err
	}
	r.After, r.Values = plan.Content(child.Desired), []any{child.Desired.Object}
	if child.Observed != nil {
		r.Object = child.Desired.DeepCopy()
		r.Object.SetUID(child.Observed.GetUID())
		r.Before = plan.Content(apply.Replaced(w.childManager(), child.Desired, child.Observed))
		if len(plan.Fields(r.Before, r.After, nil, nil)) == 0 {
			return nil, nil // Only the bookkeeping differs.
		}
		r.Values = append(r.Values, r.Before)
	}
	return w.holds.visit.Check(ctx, r)
}

// admitRemoval asks what admission would, so that no refused deletion is sent.
func (w *work) admitRemoval(ctx context.Context, child *unstructured.Unstructured) error {
	if !w.holds.visit.HasPolicies() || child.GetDeletionTimestamp() != nil {
		return nil
	}
	kind, err := approval.KindOf(ctx, w.Client, child.GroupVersionKind().GroupKind())
	if err != nil || kind.Own {
		return err
	}
	grant, err := w.holds.visit.Check(ctx, approval.Deletion(kind, child))
	if err != nil {
		return err
	}
	return grant.Begin(ctx)
}

// keep deals with a child whose deletion is held, and returns it unless it is no longer the composite resource's.
func (w *work) keep(ctx context.Context, child *unstructured.Unstructured, held *approval.Held) (*unstructured.Unstructured, error) {
	if !held.Rejected() || w.Stored().GetDeletionTimestamp() == nil {
		w.holds.note(held)
		return child, nil
	}
	if err := w.orphan(ctx, child); err != nil {
		return child, err
	}
	return nil, nil
}

// reportHolds shows a change that waits here or in a child, also on the claim.
func (w *work) reportHolds(children []*unstructured.Unstructured) {
	var condition crossplane.Condition
	if len(w.holds.all) > 0 {
		condition = slices.MinFunc(w.holds.all, approval.CompareHeld).Condition()
		w.Warn(condition.Reason, condition.Message)
	}
	for _, child := range children {
		if below := crossplane.ConditionOf(child.Object, api.TypeApproved); condition.Type == "" && below.IsFalse() {
			condition = crossplane.False(below.Type, below.Reason, kube.RefOf(child).String()+": "+below.Message)
		}
	}
	shown, _ := w.Status()["claimConditionTypes"].([]any)
	if condition.Type == "" {
		w.RemoveCondition(api.TypeApproved)
		return
	}
	w.SetCondition(condition)
	if w.isLegacy() && !slices.Contains(shown, any(api.TypeApproved)) {
		w.Status()["claimConditionTypes"] = append(shown, api.TypeApproved)
	}
}

func observedOf(outcome *compose.Outcome) (children []*unstructured.Unstructured) {
	for _, child := range outcome.Children {
		if child.Observed != nil {
			children = append(children, child.Observed)
		}
	}
	return children
}
