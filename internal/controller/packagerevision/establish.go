package packagerevision

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/controller/activation"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xpkg"
)

func (w *work) establish(ctx context.Context) error {
	live, same := w.unchanged(ctx)
	var err error
	if same {
		err = w.awaitYield(ctx, live)
	} else {
		live, err = w.applyAll(ctx)
	}
	if err != nil {
		return err
	}
	refs := make([]any, len(live))
	for i, object := range live {
		refs[i] = map[string]any{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "name": object.GetName(), "uid": string(object.GetUID())}
	}
	w.SetStatus("objectRefs", refs)
	if err := w.retire(ctx, live); err != nil {
		return err
	}
	return w.checkServed(live)
}

// applyAll writes nothing unless every object is free, and stops at the first that is refused: a Composition
// is not to run ahead of its XRD.
func (w *work) applyAll(ctx context.Context) (live []*unstructured.Unstructured, err error) {
	w.memory.established = nil
	content, err := w.pull()
	if err != nil {
		return nil, err
	}
	wanted, err := w.desired(ctx, content)
	if err != nil {
		return nil, err
	}
	if err := w.awaitYield(ctx, wanted); err != nil {
		return nil, err
	}
	live = make([]*unstructured.Unstructured, len(wanted))
	for i, object := range wanted {
		if live[i], err = w.prepare(ctx, object, content.Meta); err != nil {
			return nil, err
		}
	}
	for i, object := range wanted {
		if live[i], err = w.write(ctx, object, live[i]); err != nil {
			return nil, fmt.Errorf("cannot apply %s: %w", kube.RefOf(object), err)
		}
	}
	w.remember(live)
	return live, nil
}

func (w *work) awaitYield(ctx context.Context, wanted []*unstructured.Unstructured) error {
	if w.memory.meta.Kind != xpkg.Provider || w.Yield == nil {
		return nil
	}
	var names []string
	for _, object := range wanted {
		if !holdings.IsWebhooks(object) {
			names = append(names, object.GetName())
		}
	}
	var err error
	w.Slowly(func() { err = w.Yield(ctx, w.Client, w.Stored(), names) })
	return err
}

// prepare fits a wanted object to the live one, which it returns if there is one, or says whose that is.
func (w *work) prepare(ctx context.Context, wanted *unstructured.Unstructured, meta xpkg.Meta) (*unstructured.Unstructured, error) {
	live, err := w.claim(ctx, kube.RefOf(wanted))
	if err != nil {
		return nil, err
	}
	switch {
	case holdings.Is(wanted, kube.CRDKind):
		holdings.KeepStoredVersions(wanted, live)
	case holdings.Is(wanted, mrdKind):
		crd, err := w.claim(ctx, kube.Ref{Kind: kube.CRDKind, Name: wanted.GetName()})
		if err != nil {
			return nil, err
		}
		active := !meta.Has(pkg.CapabilitySafeStart) || crd != nil || activation.IsActive(wanted) || live != nil && activation.IsActive(live)
		if !active {
			// Born active, a kind is served by the time that the package is healthy.
			if active, err = activation.Wanted(ctx, w.Client, wanted.GetName()); err != nil {
				return nil, err
			}
		}
		state := v1alpha1.StateInactive
		if active {
			state = v1alpha1.StateActive
		}
		if err := unstructured.SetNestedField(wanted.Object, state, "spec", "state"); err != nil {
			return nil, loop.Waiting(fmt.Errorf("%s has no proper spec: %w", kube.RefOf(wanted), err))
		}
	}
	return live, nil
}

// claim returns the live object, or nil, if it is this package's to write.
func (w *work) claim(ctx context.Context, ref kube.Ref) (*unstructured.Unstructured, error) {
	live, err := w.Client.Get(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot apply %s: %w", ref, err)
	}
	if live != nil && live.GetDeletionTimestamp() != nil {
		return nil, pendingError(fmt.Sprintf("%s is being deleted, and is made again once it is gone", ref))
	}
	return live, holdings.CheckFree(ctx, w.Client, live, new(holdings.Reference(w.parent)))
}

// write swaps the owners first, in one step. The package stays an owner throughout, so the object is never garbage.
func (w *work) write(ctx context.Context, wanted, live *unstructured.Unstructured) (_ *unstructured.Unstructured, err error) {
	if live != nil {
		if live, err = holdings.SetOwners(ctx, w.Client, live, wanted.GetOwnerReferences()...); err != nil {
			return nil, err
		}
	}
	return apply.Object(ctx, w.Client, holdings.FieldManager, wanted, live)
}

// awaited names the conditions by which an object says that its kinds are served.
func awaited(object *unstructured.Unstructured) []string {
	switch object.GetKind() {
	case "CompositeResourceDefinition":
		if _, offered, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "claimNames"); offered {
			return []string{"Established", "Offered"}
		}
		return []string{"Established"}
	case kube.CRDKind.Kind:
		return []string{"NamesAccepted", "Established"}
	case mrdKind.Kind:
		if activation.IsActive(object) {
			return []string{v1alpha1.TypeEstablished}
		}
	case "TerraformProvider":
		return []string{pkg.TypeInstalled, pkg.TypeHealthy}
	}
	return nil
}

// checkServed lets a kind that is activated later take its moment without making a healthy revision unhealthy.
func (w *work) checkServed(objects []*unstructured.Unstructured) error {
	said := w.Condition(pkg.TypeRevisionHealthy)
	wasHealthy := said.IsTrue() && said.ObservedGeneration == w.revision.Generation
	for _, object := range objects {
		for _, conditionType := range awaited(object) {
			condition := crossplane.ConditionOf(object.Object, conditionType)
			current := condition.ObservedGeneration == object.GetGeneration() || holdings.Is(object, kube.CRDKind)
			switch {
			case current && condition.IsTrue():
			case current && condition.IsFalse() && condition.Message != "":
				return pendingError(fmt.Sprintf("%s: %s", kube.RefOf(object), condition.Message))
			case !wasHealthy:
				return pendingError(fmt.Sprintf("waiting for the kinds of %s to be served", w.revision.Spec.Image))
			}
		}
	}
	return nil
}
