package gather

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// Refs returns the children that a composite resource lists. Tenants can write that list, so an entry proves nothing.
func (c Composite) Refs() []kube.Ref {
	items := function.Field[[]any](c.Object, c.Definition.MachineryPath("resourceRefs")...)
	refs := make([]kube.Ref, 0, len(items))
	for _, item := range items {
		entry, _ := item.(function.Object)
		text := func(field string) string { return function.Field[string](entry, field) }
		ref := kube.Ref{Kind: schema.FromAPIVersionAndKind(text("apiVersion"), text("kind")), Namespace: cmp.Or(c.GetNamespace(), text("namespace")), Name: text("name")}
		if ref.Name != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// SetRefs lists the children in a stable order.
func (c Composite) SetRefs(refs []kube.Ref) {
	sortKey := func(ref kube.Ref) string { return ref.Kind.GroupVersion().String() + ref.Kind.Kind + ref.Name }
	slices.SortFunc(refs, func(a, b kube.Ref) int {
		return cmp.Or(cmp.Compare(sortKey(a), sortKey(b)), cmp.Compare(a.Namespace, b.Namespace))
	})
	items := make([]any, 0, len(refs))
	for _, ref := range slices.Compact(refs) {
		entry := function.Object{"apiVersion": ref.Kind.GroupVersion().String(), "kind": ref.Kind.Kind, "name": ref.Name}
		if ref.Namespace != "" && c.GetNamespace() == "" {
			entry["namespace"] = ref.Namespace
		}
		items = append(items, entry)
	}
	c.set(items, "resourceRefs")
}

// Controls reports whether an object is the composite resource's own.
func (c Composite) Controls(object *unstructured.Unstructured) bool {
	return metav1.IsControlledBy(object, c.Unstructured)
}

// MayAdopt reports whether an object was made for this composite resource and has no other controller, as after a
// restore. It must also be listed in resourceRefs, or be what the Composition asks for by name.
func (c Composite) MayAdopt(object *unstructured.Unstructured) bool {
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil && !apply.Names(*controller, c.Unstructured) {
		return false
	}
	labels, own := object.GetLabels(), c.GetLabels()
	return compose.ResourceName(object) != "" &&
		labels[crossplane.LabelComposite] == compose.RootName(c.Unstructured) &&
		labels[crossplane.LabelClaimNamespace] == own[crossplane.LabelClaimNamespace] &&
		(c.GetNamespace() == "" || object.GetNamespace() == c.GetNamespace())
}

// Family is what a composite resource's references lead to.
type Family struct {
	// Children are those that it controls or may adopt.
	Children []*unstructured.Unstructured
	// Unreachable are references to kinds that are not served. Their objects may return with the kind.
	Unreachable []kube.Ref
	// Missing says that the API server confirmed a listed child to be gone.
	Missing bool
}

// Children follows a composite resource's references.
func Children(ctx context.Context, client *kube.Client, xr Composite) (Family, error) {
	var family Family
	refs := xr.Refs()
	if len(refs) > 2*compose.MaxChildren {
		return family, fmt.Errorf("resourceRefs has %d entries, and a composite resource has at most %d children; remove those that are not its own", len(refs), compose.MaxChildren)
	}
	seen := map[types.UID]bool{}
	for _, ref := range refs {
		child, err := find(ctx, client, ref)
		switch {
		case kube.IsNotServed(err):
			family.Unreachable = append(family.Unreachable, ref)
		case err != nil:
			return family, fmt.Errorf("cannot read composed resource %s: %w", ref, err)
		case child == nil:
			family.Missing = true
		case !seen[child.GetUID()] && (xr.Controls(child) || xr.MayAdopt(child)):
			seen[child.GetUID()] = true
			family.Children = append(family.Children, child)
		}
	}
	return family, nil
}

func find(ctx context.Context, client *kube.Client, ref kube.Ref) (*unstructured.Unstructured, error) {
	var err error
	if ref.Kind, err = client.AnyVersion(ctx, ref.Kind); err != nil {
		return nil, err
	}
	mapping, err := client.Mapping(ctx, ref.Kind)
	if err != nil || mapping.Namespaced && ref.Namespace == "" || len(content.IsPathSegmentName(ref.Name)) > 0 {
		return nil, err
	}
	return client.GetConfirmed(ctx, ref)
}

// Stray returns the object that a child about to be created turns out to be already, though no reference leads to it.
// It is an error if something else has the child's name.
func Stray(ctx context.Context, client *kube.Client, xr Composite, child compose.Child) (*unstructured.Unstructured, error) {
	ref := kube.RefOf(child.Desired)
	own, err := client.Untracked().ListByIndex(ctx, ref.Kind, kube.ByController, string(xr.GetUID()))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(own, func(object *unstructured.Unstructured) bool { return compose.ResourceName(object) == child.Name }); i >= 0 {
		return own[i], nil
	}
	get := client.Get
	if child.NamedByFunction {
		get = client.GetConfirmed
	}
	namesake, err := get(ctx, ref)
	if err != nil || namesake == nil || xr.Controls(namesake) || xr.MayAdopt(namesake) {
		return namesake, err
	}
	if controller := metav1.GetControllerOfNoCopy(namesake); controller != nil {
		return nil, &TakenError{fmt.Sprintf("%s exists and belongs to %s %s; give this one another name", ref, controller.Kind, controller.Name)}
	}
	return nil, &TakenError{fmt.Sprintf("%s exists and was not made for this resource; give this one another name, or hand it over with the label %s=%s and the annotation %s=%s",
		ref, crossplane.LabelComposite, compose.RootName(xr.Unstructured), crossplane.AnnotationResourceName, child.Name)}
}

// A TakenError says that a child's name is another object's.
type TakenError struct{ message string }

func (e *TakenError) Error() string { return e.message }

// Observe adds the connection details to a composite resource and its children.
func Observe(ctx context.Context, client *kube.Client, xr Composite, children []*unstructured.Unstructured) (compose.Input, error) {
	input := compose.Input{Composite: xr.Unstructured, Children: make([]compose.Observed, len(children))}
	var err error
	if input.ConnectionDetails, err = connectionDetails(ctx, client, xr.Unstructured); err != nil {
		return input, err
	}
	for i, child := range children {
		input.Children[i].Object = child
		if input.Children[i].ConnectionDetails, err = connectionDetails(ctx, client, child); err != nil {
			return input, err
		}
	}
	return input, nil
}

// connectionDetails reads only a Secret that the object published: whoever can name a Secret cannot thereby read it.
func connectionDetails(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) (map[string][]byte, error) {
	target := function.Field[function.Object](object.Object, "spec", "writeConnectionSecretToRef")
	ref := kube.SecretRef(cmp.Or(object.GetNamespace(), function.Field[string](target, "namespace")), function.Field[string](target, "name"))
	if ref.Name == "" || ref.Namespace == "" {
		return nil, nil
	}
	secret, err := client.Get(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read the connection details of %s: %w", kube.RefOf(object), err)
	}
	if secret == nil || apply.MayPublishTo(secret, object) != nil {
		return nil, nil
	}
	return kube.SecretData(secret), nil
}
