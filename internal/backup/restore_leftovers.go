package backup

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// findLeftovers looks for what an earlier run made of the objects that this one leaves out. It takes only those that are
// certainly that run's, and whose deletion takes nothing with it: a finalizer would have an external resource deleted.
func (r *restoring) findLeftovers(ctx context.Context) error {
	r.leftovers, r.staying = map[*item]*unstructured.Unstructured{}, map[*item]bool{}
	return each(ctx, r.omitted, func(*item) bool { return true }, func(ctx context.Context, item *item) error {
		object, err := r.adapt(item)
		if err != nil {
			return err
		}
		switch live, err := r.client(item, object).Get(ctx, object.GetName(), metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
		case err != nil:
			return err
		case hasManager(live, managerUnfinished) && len(live.GetFinalizers()) == 0 && item.resource() != crds && item.resource() != namespaces:
			r.mu.Lock()
			defer r.mu.Unlock()
			r.leftovers[item] = live
		default:
			r.note("%s is left out, but the plane has one, its own or an earlier run's, which stays", item)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.staying[item] = true
		}
		return nil
	})
}

// belongsToLeftover reports whether an object has to be finished anew, or the garbage collector would take it too.
func (r *restoring) belongsToLeftover(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), r.isLeftover)
}

func (r *restoring) isLeftover(owner metav1.OwnerReference) bool {
	for _, leftover := range r.leftovers {
		if owner.UID == leftover.GetUID() {
			return true
		}
	}
	return false
}

// disown keeps an object that stays from going with a leftover that owns it.
func (r *restoring) disown(ctx context.Context, item *item) error {
	object, err := r.adapt(item)
	if err != nil {
		return err
	}
	live, err := r.client(item, object).Get(ctx, object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil || !r.belongsToLeftover(live) {
		return err
	}
	live.SetOwnerReferences(slices.DeleteFunc(live.GetOwnerReferences(), r.isLeftover))
	_, err = r.client(item, live).Update(ctx, live, metav1.UpdateOptions{FieldManager: manager})
	return err
}

func (r *restoring) removeLeftovers(ctx context.Context) error {
	if err := each(ctx, r.omitted, func(item *item) bool { return r.staying[item] }, r.disown); err != nil {
		return err
	}
	return each(ctx, r.omitted, func(item *item) bool { return r.leftovers[item] != nil }, func(ctx context.Context, item *item) error {
		live := r.leftovers[item]
		err := r.client(item, live).Delete(ctx, live.GetName(), metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())},
		})
		if apierrors.IsForbidden(err) || apierrors.IsConflict(err) {
			r.note("%s is left out, but an earlier run's stays, unfinished. Delete it before you resume: %v", item, err)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}
