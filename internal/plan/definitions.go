package plan

import (
	"context"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// definedKind reads an XRD or a CRD.
func definedKind(definition *unstructured.Unstructured) schema.GroupKind {
	return schema.GroupKind{Group: function.Field[string](definition.Object, "spec", "group"), Kind: function.Field[string](definition.Object, "spec", "names", "kind")}
}

func (r *run) learnDefinitions(ctx context.Context) error {
	objects, err := r.planner.Client.List(ctx, v1.CompositeResourceDefinitionGroupVersionKind, "", nil)
	for _, object := range objects {
		if x, err := xrd.Decode(object); err == nil {
			r.control(xrd.Digest(x))
		}
	}
	return err
}

// control leaves alone a kind that is a provider's, as an XRD cannot take one over.
func (r *run) control(definition xrd.Definition) {
	if r.kinds[definition.Composite.GroupKind()].role == roleManaged {
		return
	}
	composite := r.controllers.Composite(definition)
	r.kinds[definition.Composite.GroupKind()] = controlled{role: roleComposite, spec: composite, scout: composite, definition: definition}
	if definition.OffersClaim() {
		claim := r.controllers.Claim(definition)
		r.kinds[definition.Claim.GroupKind()] = controlled{role: roleClaim, spec: claim, scout: claim, definition: definition}
	}
}

// define serves on the draft the kinds of an XRD or a CRD that has just been applied. It ignores any other object.
func (a *applying) define(ctx context.Context, ref kube.Ref) error {
	e := a.ledger[ref.Unversioned()]
	isXRD := ref.Kind.GroupKind() == v1.CompositeResourceDefinitionGroupVersionKind.GroupKind()
	if e == nil || !isXRD && ref.Kind != kube.CRDKind || e.before != nil && equality.Semantic.DeepEqual(e.before.Object["spec"], e.after.Object["spec"]) {
		return nil
	}
	if !isXRD {
		crd, err := kube.Decode[extv1.CustomResourceDefinition](e.after)
		if err != nil {
			return err
		}
		return a.serve(ctx, crd, e.after)
	}
	x, err := xrd.Decode(e.after)
	if err != nil {
		return err
	}
	crds, err := xrd.CRDs(x)
	if err != nil {
		return err
	}
	a.control(xrd.Digest(x))
	for _, crd := range crds {
		if err := a.serveFor(ctx, x, crd); err != nil {
			return err
		}
	}
	objects, err := a.list(ctx, "", func(kind controlled) bool { return kind.definition.Name == x.Name })
	for _, object := range objects {
		a.wake(kube.RefOf(object))
	}
	return err
}

func (a *applying) serveFor(ctx context.Context, x *v1.CompositeResourceDefinition, crd *extv1.CustomResourceDefinition) error {
	stored, err := a.world.Client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: crd.Name})
	if err != nil {
		return err
	}
	if stored != nil {
		live, err := kube.Decode[extv1.CustomResourceDefinition](stored)
		if err != nil {
			return err
		}
		if err := xrd.CheckOwner(x, live); err != nil {
			return err
		}
		if xrd.KeepStoredVersions(live, crd); equality.Semantic.DeepEqual(live.Spec.Versions, crd.Spec.Versions) {
			return nil
		}
	}
	return a.serve(ctx, crd, stored)
}

func (a *applying) serve(ctx context.Context, crd *extv1.CustomResourceDefinition, stored *unstructured.Unstructured) error {
	if err := a.establish(ctx, crd, stored); err != nil {
		return err
	}
	kind := xrd.StoredKind(crd)
	a.redefined[kind.GroupKind()] = true
	return a.world.Reread(ctx, kind)
}

func (r *run) establish(ctx context.Context, crd *extv1.CustomResourceDefinition, stored *unstructured.Unstructured) error {
	crd.Status.Conditions = []extv1.CustomResourceDefinitionCondition{{Type: extv1.Established, Status: extv1.ConditionTrue}}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	if err != nil {
		return err
	}
	r.world.Store(ctx, stored, &unstructured.Unstructured{Object: content})
	return nil
}
