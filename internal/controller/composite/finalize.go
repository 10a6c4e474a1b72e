package composite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// finalize deletes the children itself, so that they go in order and the composite resource says what it waits for.
// It adopts none: one without an owner may have been orphaned on purpose a moment ago.
func (r *reconciler) finalize(ctx context.Context, pass *loop.Pass) (done bool, err error) {
	w := r.newWork(pass)
	family, err := gather.Children(ctx, w.Client, w.xr)
	if err != nil {
		return false, loop.WithReason(reasonDelete, err)
	}
	if err := r.beginVisit(ctx, w); err != nil {
		return false, loop.WithReason(reasonDelete, err)
	}
	orphaning := slices.Contains(w.Object.GetFinalizers(), metav1.FinalizerOrphanDependents)
	var children []*unstructured.Unstructured
	for _, child := range family.Children {
		if w.xr.Controls(child) && !orphaning {
			children = append(children, child)
		} else if err := w.orphan(ctx, child); err != nil {
			return false, loop.WithReason(reasonDelete, err)
		}
	}
	if isOrdered(w.Object) && len(children) > 0 {
		w.SetCondition(crossplane.False(crossplane.TypeReady, crossplane.ReasonDeleting, "Waiting for the resources that depend on it to be deleted"))
		return false, nil
	}

	if children, err = w.removeInOrder(ctx, children); err == nil {
		w.holds.visit.End()
	}
	w.reportHolds(children)
	if len(children) > 0 {
		w.SetCondition(compose.Deletion(children))
		w.passCauseUp(children)
	}
	if i := slices.IndexFunc(children, cause.IsProtected); i >= 0 {
		err = cause.Fallback(cause.HeldByUsage, cause.NameOf(children[i]), err)
	}
	return len(children) == 0, loop.WithReason(reasonDelete, err)
}

// removeInOrder goes on for as long as deleting some children frees others, and returns those that are left.
func (w *work) removeInOrder(ctx context.Context, children []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	for {
		blockers, before := compose.Blockers(children), len(children)
		failures := inParallel(before, func(i int) (err error) {
			if len(blockers[compose.ResourceName(children[i])]) == 0 {
				children[i], err = w.remove(ctx, children[i], false)
			}
			return err
		})
		children = slices.DeleteFunc(children, func(child *unstructured.Unstructured) bool { return child == nil })
		if err := errors.Join(failures...); err != nil || len(children) == before || len(children) == 0 {
			return children, err
		}
	}
}

// orphan frees a child of its owner reference and of the finalizer that nobody would be left to remove.
func (w *work) orphan(ctx context.Context, child *unstructured.Unstructured) error {
	if !w.xr.Controls(child) && !isOrdered(child) {
		return nil
	}
	freed := unordered(child)
	freed.SetOwnerReferences(slices.DeleteFunc(freed.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == w.Object.GetUID() }))
	if _, err := w.Client.Update(ctx, freed); err != nil {
		return fmt.Errorf("cannot orphan %s: %w", kube.RefOf(child), err)
	}
	return nil
}
