package claim

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xrd"
)

// annotationFirstUID is the UID that a claim had when it got its XR. A restore changes the UID itself.
const annotationFirstUID = "monoplane.dev/first-uid"

func firstUID(claim *unstructured.Unstructured) string {
	return text(claim, "metadata", "annotations", annotationFirstUID)
}

// unhandled selects the XRs that no controller has written to, which are few.
const unhandled = "!" + crossplane.LabelComposite + ",!" + crossplane.LabelClaimName

// byClaim finds XRs by the claim that their spec.claimRef names.
var byClaim = &kube.Index{Values: func(xr *unstructured.Unstructured) []string {
	if claim := referenceIn(xr, "claimRef"); claim.Name != "" {
		return []string{identity(claim)}
	}
	return nil
}}

// identity leaves out the version and the UID, since an object outlives both.
func identity(ref kube.Ref) string {
	return ref.Kind.GroupKind().String() + "/" + ref.Namespace + "/" + ref.Name
}

func referenceIn(object *unstructured.Unstructured, field string) kube.Ref {
	return kube.Ref{
		Kind:      schema.FromAPIVersionAndKind(text(object, "spec", field, "apiVersion"), text(object, "spec", field, "kind")),
		Namespace: text(object, "spec", field, "namespace"),
		Name:      text(object, "spec", field, "name"),
	}
}

func referenceTo(ref kube.Ref) map[string]any {
	reference := map[string]any{"apiVersion": ref.Kind.GroupVersion().String(), "kind": ref.Kind.Kind, "name": ref.Name}
	if ref.Namespace != "" {
		reference["namespace"] = ref.Namespace
	}
	return reference
}

// bind sets the claim's spec.resourceRef, and returns that XR, or nil if it is to be made.
func (r reconciler) bind(ctx context.Context, pass *loop.Pass) (kube.Ref, *unstructured.Unstructured, error) {
	ref := referenceIn(pass.Object, "resourceRef")
	var xr *unstructured.Unstructured
	var err error
	afresh := ref.Name == ""
	if afresh {
		ref.Name, xr, err = r.choose(ctx, pass)
	} else {
		xr, err = r.follow(ctx, pass, ref)
	}
	if err != nil {
		return kube.Ref{}, nil, err
	}
	if afresh && xr == nil || firstUID(pass.Object) == "" {
		annotate(pass.Object, annotationFirstUID, string(pass.Object.GetUID()))
	}
	ref = r.composite(ref.Name)
	section(pass.Object, "spec")["resourceRef"] = referenceTo(ref)
	return ref, xr, nil
}

func (r reconciler) composite(name string) kube.Ref {
	return kube.Ref{Kind: r.definition.Composite, Name: name}
}

// choose finds the XR of a claim that names none: one that was set aside for it, or that it had before its
// spec.resourceRef was lost. Failing that, it returns a free name.
func (r reconciler) choose(ctx context.Context, pass *loop.Pass) (string, *unstructured.Unstructured, error) {
	reserved, err := r.reserved(ctx, pass)
	switch {
	case err != nil:
		return "", nil, err
	case len(reserved) == 1:
		return reserved[0].GetName(), reserved[0], nil
	case len(reserved) > 1:
		return "", nil, refuse(pass, "%s all have this claim as their spec.claimRef: name one in spec.resourceRef", kube.NameSome(reserved))
	}
	for {
		name := xrd.CompositeName(pass.Object.GetName(), rand.String(xrd.ClaimSuffixLength))
		if namesake, err := pass.Client.Get(ctx, r.composite(name)); namesake == nil || err != nil {
			return name, nil, err
		}
	}
}

// follow returns the XR that a claim names, if the claim may have it, or nil if the claim may make it.
func (r reconciler) follow(ctx context.Context, pass *loop.Pass, ref kube.Ref) (*unstructured.Unstructured, error) {
	if kind := r.definition.Composite; ref.Kind.GroupKind() != kind.GroupKind() {
		return nil, refuse(pass, "spec.resourceRef names kind %s, not %s: correct it, or remove it", ref.Kind.GroupKind(), kind.GroupKind())
	}
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return nil, refuse(pass, "spec.resourceRef.name %q is not a valid name: correct it, or remove spec.resourceRef", ref.Name)
	}
	xr, err := pass.Client.GetConfirmed(ctx, r.composite(ref.Name))
	switch {
	case err != nil:
		return nil, err
	case xr == nil:
		return nil, r.mayCreate(ctx, pass, ref)
	case !isBound(xr, pass):
		// One message for all cases, so that it tells a tenant nothing of other tenants.
		return nil, refuse(pass, "spec.resourceRef names %s, whose spec.claimRef does not name this claim: remove spec.resourceRef, "+
			"or ask an administrator to set that spec.claimRef", ref)
	}
	return xr, nil
}

func (r reconciler) mayCreate(ctx context.Context, pass *loop.Pass, ref kube.Ref) error {
	reserved, err := r.reserved(ctx, pass)
	if err != nil {
		return err
	}
	if len(reserved) > 0 {
		return refuse(pass, "spec.resourceRef names %s, but this claim already has %s: remove spec.resourceRef to go back to it", ref, kube.NameSome(reserved))
	}
	if isRestored(pass) {
		// An XR made meanwhile would stand in the old one's way, and might make its children a second time.
		return loop.Waiting(fmt.Errorf("%s does not exist, and this claim had it before it was restored: restore that too or, "+
			"to start afresh with new resources, remove spec.resourceRef", ref))
	}
	return nil
}

// isRestored reports whether a claim was bound under another UID, and has not seen its XR since.
func isRestored(pass *loop.Pass) bool {
	first := firstUID(pass.Object)
	wasBound := first != "" || slices.Contains(pass.Stored().GetFinalizers(), finalizer)
	return wasBound && first != string(pass.Object.GetUID()) && pass.Condition(crossplane.TypeReady).Status == ""
}

// reserved returns the XRs that name the claim, but not those that an earlier claim of the same name has deleted.
func (r reconciler) reserved(ctx context.Context, pass *loop.Pass) ([]*unstructured.Unstructured, error) {
	// An XR that was set aside a moment ago may not be cached yet, and a second one would make everything twice.
	if !pass.Client.IsDraft() {
		var err error
		if pass.Slowly(func() { _, err = pass.Client.CatchUp(ctx, r.definition.Composite, unhandled) }); err != nil {
			return nil, err
		}
	}
	xrs, err := pass.Client.ListByIndex(ctx, r.definition.Composite, byClaim, identity(pass.Ref()))
	return slices.DeleteFunc(xrs, func(xr *unstructured.Unstructured) bool { return xr.GetDeletionTimestamp() != nil }), err
}

func isBound(xr *unstructured.Unstructured, pass *loop.Pass) bool {
	return identity(referenceIn(xr, "claimRef")) == identity(pass.Ref())
}

func refuse(pass *loop.Pass, format string, arguments ...any) error {
	err := fmt.Errorf(format, arguments...)
	pass.SetCondition(notReady(err.Error()))
	return loop.Waiting(err)
}

// compositeToDelete returns the XR of a deleted claim, or nil if it has none.
func (r reconciler) compositeToDelete(ctx context.Context, pass *loop.Pass) (*unstructured.Unstructured, error) {
	// Under foreground deletion of the XRD, the XRs' whole kind may be gone before the claims are.
	if crds, err := pass.Client.CRDsOf(ctx, r.definition.Composite.GroupKind()); len(crds) == 0 || err != nil {
		return nil, err
	}
	if name := referenceIn(pass.Object, "resourceRef").Name; len(validation.IsDNS1123Subdomain(name)) == 0 {
		xr, err := pass.Client.GetConfirmed(ctx, r.composite(name))
		if err != nil || xr != nil && isBound(xr, pass) {
			return xr, err
		}
	}
	// The claim's spec.resourceRef was edited. That must not leave its XR behind.
	xrs, err := pass.Client.ListByIndex(ctx, r.definition.Composite, byClaim, identity(pass.Ref()))
	if len(xrs) != 1 {
		return nil, err
	}
	return xrs[0], nil
}
