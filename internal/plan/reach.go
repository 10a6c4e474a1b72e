package plan

import (
	"context"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

const partialView = "only the resources that you may apply are looked at; this may affect others too"

// refresh wakes an object and all that it is made of.
func (r *run) refresh(ctx context.Context, ref kube.Ref) {
	for _, object := range r.tree(ctx, ref) {
		r.wake(kube.RefOf(object))
	}
}

func (r *run) refreshAll(ctx context.Context, namespace string) error {
	objects, err := r.list(ctx, namespace, isResource)
	for _, object := range objects {
		if ref := kube.RefOf(object); namespace != "" && r.roleOf(ref) == roleClaim {
			r.refresh(ctx, ref) // What it is made of has no namespace.
		} else {
			r.wake(ref)
		}
	}
	return err
}

// wakeKinds wakes all objects of some kinds.
func (r *run) wakeKinds(ctx context.Context, kinds []schema.GroupKind) error {
	objects, err := r.list(ctx, "", func(kind controlled) bool { return slices.Contains(kinds, kind.spec.Kind.GroupKind()) })
	for _, object := range objects {
		r.wake(kube.RefOf(object))
	}
	return err
}

// scoutReaders scouts all that may read the objects, before they change.
func (r *run) scoutReaders(ctx context.Context, objects []*unstructured.Unstructured) error {
	var suspects []*unstructured.Unstructured
	composed, anything, shared := map[schema.GroupKind]bool{}, false, false
	for _, object := range objects {
		ref := kube.RefOf(object)
		switch kind := ref.Kind.GroupKind(); {
		case r.roleOf(ref) > roleComposition:
			suspects = append(suspects, slices.DeleteFunc(r.tree(ctx, ref), func(part *unstructured.Unstructured) bool { return r.roleOf(kube.RefOf(part)) == roleManaged })...)
			continue
		case r.roleOf(ref) == roleComposition, kind == v1.CompositionRevisionGroupVersionKind.GroupKind():
			made := function.Field[function.Object](object.Object, "spec", "compositeTypeRef")
			composed[schema.FromAPIVersionAndKind(function.Field[string](made, "apiVersion"), function.Field[string](made, "kind")).GroupKind()] = true
		case kind == v1.CompositeResourceDefinitionGroupVersionKind.GroupKind():
			composed[definedKind(object)] = true
		case ref.Kind != kube.NamespaceKind:
			anything = true
		}
		shared = shared || ref.Namespace == "" && ref.Kind != kube.NamespaceKind && r.given[ref.Unversioned()]
	}
	more, err := r.list(ctx, "", func(kind controlled) bool {
		return anything && kind.role >= roleComposite || kind.role == roleComposite && composed[kind.spec.Kind.GroupKind()]
	})
	// This goes by rights alone, so it does not tell whether there are others.
	if shared && r.caller != nil && !r.caller.may(ctx, "get", kube.Ref{Kind: schema.GroupVersionKind{Group: "*"}}) {
		r.warnings = append(r.warnings, api.Message{Text: partialView})
	}
	r.scoutedManaged = anything
	r.scout(ctx, more)
	slices.SortFunc(suspects, byName)
	r.scout(ctx, slices.Compact(suspects))
	return err
}

// wakeDependents wakes the managed resources that take values from one that would be changed or replaced.
func (r *run) wakeDependents(ctx context.Context) error {
	var changed []*unstructured.Unstructured
	for ref := range r.subjects {
		if action := r.rehearsal.Foreseen(ref).Action; !r.scoutedManaged && (action == api.Update || action == api.Replace) {
			changed = append(changed, r.get(ctx, ref))
		}
	}
	if len(changed) == 0 {
		return nil
	}
	r.scoutedManaged = true
	objects, err := r.list(ctx, "", func(kind controlled) bool { return kind.role == roleManaged })
	r.scout(ctx, objects)
	for _, object := range changed {
		if object != nil {
			r.world.Touch(object)
		}
	}
	return err
}

// packagedIn returns the packaged providers' resources that go with a namespace or a CRD.
func (r *run) packagedIn(ctx context.Context, ref kube.Ref) ([]*unstructured.Unstructured, error) {
	if ref.Kind != kube.NamespaceKind && ref.Kind != kube.CRDKind {
		return nil, nil
	}
	crds, err := r.planner.Client.List(ctx, kube.CRDKind, "", nil)
	if err != nil {
		return nil, err
	}
	var all []*unstructured.Unstructured
	for _, crd := range crds {
		goes := ref.Kind == kube.CRDKind && crd.GetName() == ref.Name || ref.Kind == kube.NamespaceKind && function.Field[string](crd.Object, "spec", "scope") == string(extv1.NamespaceScoped)
		if !goes || !custody.IsManaged(crd) || r.kinds[definedKind(crd)].role != 0 {
			continue
		}
		objects, err := custody.Objects(ctx, r.planner.Client, []*unstructured.Unstructured{crd})
		if err != nil && !kube.IsNotServed(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
			return ref.Kind == kube.NamespaceKind && object.GetNamespace() != ref.Name
		})...)
	}
	return all, nil
}

// contentsOf returns the resources of controlled kinds that go with a namespace, an XRD or a CRD.
func (r *run) contentsOf(ctx context.Context, ref kube.Ref) ([]*unstructured.Unstructured, error) {
	if ref.Kind == kube.NamespaceKind {
		return r.list(ctx, ref.Name, isResource)
	}
	if ref.Kind != kube.CRDKind && ref.Kind.GroupKind() != v1.CompositeResourceDefinitionGroupVersionKind.GroupKind() {
		return nil, nil
	}
	definition, err := r.world.Client.Get(ctx, ref)
	if definition == nil {
		return nil, err
	}
	defined := definedKind(definition)
	return r.list(ctx, "", func(kind controlled) bool {
		return kind.spec.Kind.GroupKind() == defined || ref.Kind != kube.CRDKind && kind.definition.Name == ref.Name
	})
}
