// Package holdings knows the objects that packages bring: which a package holds, whether another's may be taken,
// and what would be lost with them.
//
// Each object is owned by a revision and by its package. So the garbage collector leaves it alone when the revision goes.
package holdings

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	terraform "github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
)

// FieldManager is the name that a package's objects are applied under.
const FieldManager = "pkg.crossplane.io/establisher"

var (
	webhooks = schema.GroupVersion{Group: "admissionregistration.k8s.io", Version: "v1"}
	mrdKind  = v1alpha1.ManagedResourceDefinitionGroupVersionKind
	xrdKind  = apiextensions.CompositeResourceDefinitionGroupVersionKind

	// kinds are in the order in which a package's objects are made: first those that others rest on.
	kinds = map[string][]schema.GroupVersionKind{
		pkg.FunctionGroupVersionKind.Kind: {kube.CRDKind},
		pkg.ProviderGroupVersionKind.Kind: {
			mrdKind, kube.CRDKind, webhooks.WithKind("MutatingWebhookConfiguration"), webhooks.WithKind("ValidatingWebhookConfiguration"),
		},
		pkg.ConfigurationGroupVersionKind.Kind: {
			xrdKind, terraform.TerraformProviderGroupVersionKind, v1alpha1.ManagedResourceActivationPolicyGroupVersionKind,
			apiextensions.CompositionGroupVersionKind, ops.OperationGroupVersionKind, ops.CronOperationGroupVersionKind, ops.WatchOperationGroupVersionKind,
		},
	}

	// ByOwner files an object under the UID of each of its owners.
	ByOwner = &kube.Index{Values: func(object *unstructured.Unstructured) (owners []string) {
		for _, owner := range object.GetOwnerReferences() {
			owners = append(owners, string(owner.UID))
		}
		return owners
	}}
)

// Is reports whether an object is of a kind, at whatever version.
func Is(object *unstructured.Unstructured, kind schema.GroupVersionKind) bool {
	return object.GroupVersionKind().GroupKind() == kind.GroupKind()
}

// IsWebhooks reports whether an object is a configuration of admission webhooks.
func IsWebhooks(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().Group == webhooks.Group
}

// Sort puts the objects of a kind of package in the order in which they are to be made.
func Sort(packageKind string, objects []*unstructured.Unstructured) {
	rank := func(object *unstructured.Unstructured) int {
		return slices.IndexFunc(kinds[packageKind], func(kind schema.GroupVersionKind) bool { return Is(object, kind) })
	}
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
}

// Of returns the objects that any of the owners has, which are a package of the kind and its revisions.
func Of(ctx context.Context, client *kube.Client, packageKind string, owners ...*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var held []*unstructured.Unstructured
	seen := map[kube.Ref]bool{}
	for _, kind := range kinds[packageKind] {
		for _, owner := range owners {
			objects, err := client.ListByIndex(ctx, kind, ByOwner, string(owner.GetUID()))
			if err != nil && !kube.IsNotServed(err) {
				return nil, err
			}
			for _, object := range objects {
				if ref := kube.RefOf(object); !seen[ref] {
					held, seen[ref] = append(held, object), true
				}
			}
		}
	}
	return held, nil
}

// Reference returns an owner reference that does not make the owner the controller.
func Reference(owner *unstructured.Unstructured) metav1.OwnerReference {
	reference := metav1.NewControllerRef(owner, owner.GroupVersionKind())
	reference.Controller = new(false)
	return *reference
}

// SetOwners puts owners in place of the packages, revisions and definitions that own an object, in one write or none.
func SetOwners(ctx context.Context, client *kube.Client, object *unstructured.Unstructured, owners ...metav1.OwnerReference) (*unstructured.Unstructured, error) {
	current := object.GetOwnerReferences()
	wanted := append(slices.DeleteFunc(slices.Clone(current), func(owner metav1.OwnerReference) bool { return isPackaging(owner) || isDefinition(owner) }), owners...)
	missing := func(owner metav1.OwnerReference) bool {
		return !slices.ContainsFunc(current, func(other metav1.OwnerReference) bool {
			return other.UID == owner.UID && controls(other) == controls(owner)
		})
	}
	if len(current) == len(wanted) && !slices.ContainsFunc(wanted, missing) {
		return object, nil
	}
	changed := object.DeepCopy()
	changed.SetOwnerReferences(wanted)
	unstructured.RemoveNestedField(changed.Object, "metadata", "annotations", custody.AnnotationYielded)
	changed, err := client.Update(ctx, changed)
	if err != nil {
		return nil, fmt.Errorf("cannot hand over %s: %w", kube.RefOf(object), err)
	}
	return changed, nil
}

func controls(owner metav1.OwnerReference) bool { return owner.Controller != nil && *owner.Controller }

func kindOf(owner metav1.OwnerReference) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
}

func isPackaging(owner metav1.OwnerReference) bool {
	return kindOf(owner).Group == pkg.GroupVersion.Group
}

func isDefinition(owner metav1.OwnerReference) bool {
	return kindOf(owner).GroupKind() == mrdKind.GroupKind()
}

// PackageOf returns the reference to the package that owns an object, or nil.
func PackageOf(object *unstructured.Unstructured) *metav1.OwnerReference {
	for _, owner := range object.GetOwnerReferences() {
		if isPackaging(owner) && kinds[owner.Kind] != nil {
			return &owner
		}
	}
	return nil
}

// IsConfig reports whether a kind is one of those that say how a provider reaches its system.
func IsConfig(kind string) bool { return kind == "ProviderConfig" || kind == "ClusterProviderConfig" }

// Remove deletes objects that nothing uses, the last made first. It returns those that are still on their way out.
func Remove(ctx context.Context, client *kube.Client, objects []*unstructured.Unstructured) (remaining []*unstructured.Unstructured, err error) {
	// Definitions go before their CRDs, which they would make again.
	rank := func(object *unstructured.Unstructured) int {
		if Is(object, kube.CRDKind) {
			return 1
		}
		return 0
	}
	objects = slices.Clone(objects)
	slices.Reverse(objects)
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
	for _, object := range objects {
		left := object
		if object.GetDeletionTimestamp() == nil {
			if left, err = client.Delete(ctx, object, metav1.DeletePropagationBackground); err != nil {
				return nil, fmt.Errorf("cannot delete %s: %w", kube.RefOf(object), err)
			}
		}
		if left != nil {
			remaining = append(remaining, left)
		}
	}
	return remaining, nil
}
