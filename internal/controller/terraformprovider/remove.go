package terraformprovider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
)

// finalize goes on serving while there are managed resources, and then removes the provider's kinds.
func (c *Controller) finalize(ctx context.Context, pass *loop.Pass) (done bool, err error) {
	w, err := c.newWork(pass)
	if err != nil || !w.isPinned() {
		return true, err
	}
	if err := w.claim(ctx); errors.As(err, new(conflictError)) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	owned, err := w.ownCRDs(ctx)
	if err != nil {
		return false, err
	}
	managed := slices.DeleteFunc(slices.Clone(owned), func(definition *unstructured.Unstructured) bool { return !custody.IsManaged(definition) })
	users, err := custody.Objects(ctx, w.Client, managed)
	if err == nil && len(users) == 0 {
		// With the controllers stopped, an object that slips in after this second look has nothing outside to lose.
		w.Slowly(w.provider.halt)
		users, err = custody.Objects(ctx, w.Client, managed)
	}
	if len(users) > 0 {
		pass.SetCondition(crossplane.Condition{Type: "Terminating", Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonInUse,
			Message: "Deletion waits until the provider's managed resources are deleted: " + kube.NameSome(users)})
	}
	if err != nil || len(users) > 0 {
		return false, errors.Join(err, w.keepRunning(ctx))
	}
	// Configs go last, since the API server refuses to remove a managed kind that has just got an object.
	for _, definition := range append(managed, slices.DeleteFunc(owned, custody.IsManaged)...) {
		if err := w.removeCRD(ctx, definition); err != nil {
			return false, err
		}
	}
	left, err := w.ownCRDs(ctx)
	return len(left) == 0, err
}

// removeRetired removes the empty CRDs of kinds that an earlier version had, since nothing would act on their objects.
func (w *work) removeRetired(ctx context.Context, r *release, owned []*unstructured.Unstructured) error {
	retired := r.lacks(owned)
	stranded, err := custody.Objects(ctx, w.Client, retired)
	if err != nil {
		return err
	}
	if len(stranded) > 0 {
		return strandedError(r, stranded)
	}
	for _, definition := range retired {
		err = errors.Join(err, w.removeCRD(ctx, definition))
	}
	return err
}

func strandedError(r *release, objects []*unstructured.Unstructured) error {
	return fmt.Errorf("version %s has no kind for %s: delete those under the version that made them, or stay on it", r.files.Version, kube.NameSome(objects))
}

// removeCRD lets go of configs and their credentials itself, as their controller has stopped.
func (w *work) removeCRD(ctx context.Context, definition *unstructured.Unstructured) error {
	if definition.GetDeletionTimestamp() != nil {
		return nil
	}
	if !custody.IsManaged(definition) {
		configs, err := custody.Objects(ctx, w.Client, []*unstructured.Unstructured{definition})
		for _, object := range configs {
			err = errors.Join(err, config.Release(ctx, w.Client, kube.RefOf(object)))
		}
		if err != nil {
			return err
		}
	}
	_, err := w.Client.Delete(ctx, definition, metav1.DeletePropagationBackground)
	return err
}
