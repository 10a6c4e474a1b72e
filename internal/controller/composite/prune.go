package composite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// prune deletes the children that are no longer composed, in order, and lets go of those that others have deleted.
func (w *work) prune(ctx context.Context, outcome *compose.Outcome, mayDelete bool) error {
	var leaving []*unstructured.Unstructured
	var doomed []*compose.Child
	for i := range outcome.Children {
		child := &outcome.Children[i]
		if child.Observed != nil && (child.Action == compose.Remove && mayDelete || child.Observed.GetDeletionTimestamp() != nil) {
			leaving, doomed = append(leaving, child.Observed), append(doomed, child)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	if ending, err := w.namespaceIsEnding(ctx, leaving); err != nil || ending {
		return err
	}
	blockers := compose.Blockers(leaving)
	var failures []error
	for _, child := range doomed {
		if len(blockers[compose.ResourceName(child.Observed)]) > 0 {
			continue
		}
		remaining, err := w.remove(ctx, child.Observed, child.Action == compose.Remove)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if remaining != child.Observed {
			w.changed.Store(true)
		}
		child.Observed = remaining
	}
	return errors.Join(failures...)
}

// namespaceIsEnding reports whether ordered children are going because their namespace is. The composite resource's
// own turn is then about to come, and its finalizer keeps the order.
func (w *work) namespaceIsEnding(ctx context.Context, leaving []*unstructured.Unstructured) (bool, error) {
	if w.Object.GetNamespace() == "" || !slices.ContainsFunc(leaving, isOrdered) {
		return false, nil
	}
	namespace, err := w.Client.GetLive(ctx, kube.Ref{Kind: kube.NamespaceKind, Name: w.Object.GetNamespace()})
	return namespace != nil && namespace.GetDeletionTimestamp() != nil, err
}

func isOrdered(object *unstructured.Unstructured) bool {
	return slices.Contains(object.GetFinalizers(), compose.FinalizerOrdering)
}

// unordered returns a copy without the ordering finalizer.
func unordered(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == compose.FinalizerOrdering }))
	return object
}

// remove deletes a child whose turn has come, and returns what is left of it. A child that is disowned and lingers
// loses the labels that selectors find it by, but only once it is deleted: until then it could still act on their loss.
// It keeps its claim's namespace to the end, since without that it would pass for the administrator's.
func (w *work) remove(ctx context.Context, child *unstructured.Unstructured, disown bool) (*unstructured.Unstructured, error) {
	err := w.admitRemoval(ctx, child)
	if held := approval.AsHeld(err); held != nil {
		return w.keep(ctx, child, held)
	} else if err != nil {
		return child, err
	}
	remaining, err := w.whileOurs(ctx, child, func(live *unstructured.Unstructured) (_ *unstructured.Unstructured, err error) {
		if live.GetDeletionTimestamp() == nil {
			if slices.ContainsFunc(live.GetFinalizers(), func(name string) bool { return !slices.Contains(child.GetFinalizers(), name) }) {
				// It was taken to stand for nothing outside, so neither consent nor the brake may have been asked.
				return nil, loop.ErrStale
			}
			if live, err = w.Client.DeleteUnchanged(ctx, live, metav1.DeletePropagationBackground); live == nil {
				return nil, err
			}
		}
		edited := unordered(live)
		if disown && len(edited.GetFinalizers()) > 0 {
			for _, label := range []string{crossplane.LabelComposite, crossplane.LabelClaimName} {
				unstructured.RemoveNestedField(edited.Object, "metadata", "labels", label)
			}
		}
		if isOrdered(live) || len(edited.GetLabels()) != len(live.GetLabels()) {
			live, err = w.Client.Update(ctx, edited)
		}
		if apierrors.IsNotFound(err) || err == nil && kube.IsGone(live) {
			return nil, nil
		}
		return live, err
	})
	if err != nil {
		return child, fmt.Errorf("cannot delete %s: %w", kube.RefOf(child), err)
	}
	return remaining, nil
}
