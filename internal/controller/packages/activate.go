package packages

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
)

func (w *work) automatic() bool {
	return w.object.Spec.RevisionActivationPolicy != pkg.ActivationManual
}

func (r *revision) isActive() bool { return r.Spec.DesiredState == pkg.StateActive }

// activate leaves at most one revision active, and returns it. The current revision may be nil.
func (w *work) activate(ctx context.Context, current *revision) (*revision, error) {
	// Where someone has activated a second revision, that is the one they want.
	active := w.newest(func(r *revision) bool { return r.isActive() && r.Name != w.object.Status.ActiveRevision })
	if recorded := w.newest(func(r *revision) bool { return r.isActive() && r.Name == w.object.Status.ActiveRevision }); recorded != nil && (active == nil || w.automatic()) {
		active = recorded
	}
	// What works is not given up for an image that has yet to be accepted.
	if w.automatic() && current != nil && (active == nil || current.Status.Digest != "") {
		active = current
	}
	if err := w.setStates(ctx, active); err != nil {
		return nil, err
	}
	w.SetStatus("activeRevision", "")
	if active != nil {
		w.SetStatus("activeRevision", active.Name)
	}
	return active, nil
}

// setStates switches the others off before it switches one, which may be nil, on.
func (w *work) setStates(ctx context.Context, active *revision) error {
	for _, r := range w.revisions {
		if r != active {
			if err := w.setState(ctx, r, pkg.StateInactive); err != nil {
				return err
			}
		}
	}
	if active == nil {
		return nil
	}
	return w.setState(ctx, active, pkg.StateActive)
}

func (w *work) setState(ctx context.Context, r *revision, state string) error {
	if err := r.set(w.Client.Adopt(ctx, r.object, w.Stored())); err != nil || r.Spec.DesiredState == state {
		return err
	}
	changed := r.object.DeepCopy()
	spec, _ := changed.Object["spec"].(map[string]any)
	spec["desiredState"] = state
	if err := r.set(w.Client.Update(ctx, changed)); err != nil {
		return fmt.Errorf("cannot make revision %s %s: %w", changed.GetName(), state, err)
	}
	return nil
}

// trimHistory waits until the active revision has taken over from those that are to go.
func (w *work) trimHistory(ctx context.Context, current, active *revision) error {
	limit := w.object.Spec.RevisionHistoryLimit
	if limit == nil || *limit <= 0 || active != nil && active.trouble(w.Ref().Kind.Kind) != "" {
		return nil
	}
	history := slices.DeleteFunc(slices.Clone(w.revisions), func(r *revision) bool { return r == current || r == active })
	return w.deleteRevisions(ctx, history[:max(0, int64(len(history))-*limit)])
}

func (w *work) deleteRevisions(ctx context.Context, revisions []*revision) error {
	for _, r := range revisions {
		if r.DeletionTimestamp != nil {
			continue
		}
		if _, err := w.Client.Delete(ctx, r.object, metav1.DeletePropagationBackground); err != nil {
			return fmt.Errorf("cannot delete revision %s: %w", r.Name, err)
		}
	}
	return nil
}
