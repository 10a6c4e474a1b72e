package definition

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xrd"
)

// finalize deletes the claims, then the composite resources, then the CRDs. The controllers run until the CRDs
// are gone, since under foreground deletion the CRDs are deleted first, and wait for their objects' finalizers.
func (r *reconciler) finalize(ctx context.Context, pass *loop.Pass) (bool, error) {
	x, err := xrd.Decode(pass.Object)
	if err != nil {
		return false, err
	}
	kinds, err := r.observe(ctx, pass.Client.GetLive, x)
	if err != nil {
		return false, err
	}
	if err := r.runControllers(pass, x, kinds); err != nil {
		return false, err
	}
	// kubectl delete --cascade=orphan leaves the CRDs: first the XRD says so, then they lose their owner.
	orphaning := slices.Contains(x.Finalizers, metav1.FinalizerOrphanDependents)
	kinds = slices.DeleteFunc(kinds, func(kind *definedKind) bool { return orphaning || kind.crd == nil || xrd.OwnerOf(kind.crd) == "" })
	if len(kinds) == 0 {
		pass.Object.SetFinalizers(slices.DeleteFunc(x.Finalizers, func(name string) bool { return name == finalizerOffered }))
		return true, nil
	}

	awaited, err := dismantle(ctx, pass, kinds)
	if err != nil {
		awaited = err.Error()
	}
	for _, kind := range kinds {
		pass.SetCondition(crossplane.False(kind.condition, "Terminating"+kind.noun, awaited))
	}
	return false, err
}

// dismantle takes the next step, and says what the one after waits for.
func dismantle(ctx context.Context, pass *loop.Pass, kinds []*definedKind) (awaited string, err error) {
	for _, kind := range slices.Backward(kinds) {
		instances, err := kind.instances(ctx, pass.Client)
		if err != nil {
			return "", err
		}
		if len(instances) > 0 {
			return deleteInstances(ctx, pass, instances)
		}
	}
	for _, kind := range kinds {
		if kind.crd.DeletionTimestamp != nil {
			continue
		}
		remaining, err := pass.Client.Delete(ctx, kind.object, metav1.DeletePropagationBackground)
		if err != nil {
			return "", fmt.Errorf("cannot delete CRD %s: %w", kind.crd.Name, err)
		}
		if remaining == nil {
			return "", loop.ErrStale
		}
	}
	return "Waiting for the CRDs to go", nil
}

func (k *definedKind) instances(ctx context.Context, client *kube.Client) ([]*unstructured.Unstructured, error) {
	if !k.served() {
		return nil, nil
	}
	kind := xrd.StoredKind(k.crd)
	if k.crd.DeletionTimestamp != nil {
		return client.List(ctx, kind, "", nil)
	}
	return client.ListConfirmed(ctx, kind)
}

func deleteInstances(ctx context.Context, pass *loop.Pass, instances []*unstructured.Unstructured) (awaited string, err error) {
	var doomed, controlled []*unstructured.Unstructured
	for _, instance := range instances {
		switch {
		case instance.GetDeletionTimestamp() != nil:
		case metav1.GetControllerOf(instance) != nil:
			// Its controller would make it again, along with all that it is made of, each time it was deleted.
			controlled = append(controlled, instance)
		default:
			doomed = append(doomed, instance)
		}
	}
	if len(doomed) > 0 && !xrd.Consents(pass.Object, v1.AnnotationDeleteInstances) {
		return "", loop.Waiting(fmt.Errorf("waiting for %s to be deleted; delete those, or have them deleted with: %s",
			kube.NameSome(doomed), xrd.HowToConsent("xrd", pass.Object.GetName(), v1.AnnotationDeleteInstances)))
	}
	if len(doomed) > 0 {
		// The consent may have been withdrawn, which the cache need not show yet.
		if live, err := pass.Client.GetLive(ctx, pass.Ref()); err != nil {
			return "", err
		} else if live == nil || !xrd.Consents(live, v1.AnnotationDeleteInstances) {
			return "", loop.ErrStale
		}
	}
	var refusal error
	for _, instance := range doomed {
		remaining, err := pass.Client.Delete(ctx, instance, metav1.DeletePropagationBackground)
		if err != nil {
			refusal = fmt.Errorf("cannot delete %s: %w", kube.RefOf(instance), err)
		} else if remaining == nil {
			// A pass is not woken by its own deletion.
			pass.After(time.Millisecond)
		}
	}
	if len(controlled) == len(instances) {
		owner := metav1.GetControllerOf(controlled[0])
		return fmt.Sprintf("Waiting for %s to go, which is part of %s %s: delete that, or take this out of its Composition",
			kube.RefOf(controlled[0]), owner.Kind, owner.Name), nil
	}
	return "Waiting for " + kube.NameSome(instances) + " to go", refusal
}
