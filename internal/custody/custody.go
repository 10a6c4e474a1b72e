// Package custody says who a CRD belongs to: the plane itself, or a package that runs for real.
//
// That is recorded nowhere but on the CRD. The plane runs a controller for a provider's kind only while Ours is true of it.
package custody

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/kube"
)

// Annotations of a CRD.
const (
	// AnnotationDigest holds a hash of the CRD as the plane installed it. The stored CRD cannot be compared, as it has defaults.
	AnnotationDigest = "monoplane.dev/installed-digest"
	// AnnotationYielded names the revision for which the plane has given the CRD up.
	AnnotationYielded = "monoplane.dev/yielded-to"
	// AnnotationImported is on a package's CRD whose resources the plane has imported, until the plane has the CRD too.
	AnnotationImported = "monoplane.dev/imported"
)

// DigestOutdated makes a CRD the plane's, and has the plane write its own definition into it.
const DigestOutdated = "outdated"

// Has reports whether an object has an annotation.
func Has(object *unstructured.Unstructured, annotation string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "annotations", annotation)
	return found
}

// Ours reports whether the plane installed a CRD, and no package has taken it since.
func Ours(crd *unstructured.Unstructured) bool {
	return Has(crd, AnnotationDigest) && Owner(crd) == nil
}

// Taken reports whether a CRD, which may be nil, exists and is not the plane's.
func Taken(crd *unstructured.Unstructured) bool { return crd != nil && !Ours(crd) }

// IsPackages reports whether an owner is a ProviderRevision or a ManagedResourceDefinition.
func IsPackages(owner metav1.OwnerReference) bool {
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	return kind == pkg.ProviderRevisionGroupVersionKind.GroupKind() || kind == v1alpha1.ManagedResourceDefinitionGroupVersionKind.GroupKind()
}

// Owner returns the ProviderRevision or ManagedResourceDefinition that controls an object or else owns it, or nil.
func Owner(object *unstructured.Unstructured) *metav1.OwnerReference {
	var found *metav1.OwnerReference
	for _, owner := range object.GetOwnerReferences() {
		if IsPackages(owner) && (found == nil || owner.Controller != nil && *owner.Controller) {
			found = &owner
		}
	}
	return found
}

// Revision returns the name of the ProviderRevision that a CRD or ManagedResourceDefinition belongs to, or nothing.
func Revision(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) (string, error) {
	owner := Owner(object)
	if kind := v1alpha1.ManagedResourceDefinitionGroupVersionKind; owner != nil && owner.Kind == kind.Kind {
		definition, err := client.GetConfirmed(ctx, kube.Ref{Kind: kind, Name: owner.Name})
		if definition == nil {
			return "", err
		}
		owner = Owner(definition)
	}
	if owner == nil {
		return "", nil
	}
	return owner.Name, nil
}

// IsManaged reports whether a CRD's objects are managed resources.
func IsManaged(crd *unstructured.Unstructured) bool {
	categories, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "categories")
	return slices.Contains(categories, "managed")
}

// StoredKind returns a CRD's kind in the version that is stored.
func StoredKind(crd *unstructured.Unstructured) schema.GroupVersionKind {
	var kind schema.GroupVersionKind
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		if version, _ := item.(map[string]any); version["storage"] == true {
			kind.Version, _ = version["name"].(string)
		}
	}
	return kind
}

// Objects returns objects of the CRDs' kinds, and none only if the API server itself says so.
func Objects(ctx context.Context, client *kube.Client, crds []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, crd := range crds {
		kind := StoredKind(crd)
		objects, err := client.List(ctx, kind, "", nil)
		if err == nil && len(objects) == 0 && len(all) == 0 {
			objects, err = client.CatchUp(ctx, kind, "")
		}
		if err != nil && !kube.IsNotServed(err) {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Resources is Objects for those of the CRDs whose objects are managed resources.
func Resources(ctx context.Context, client *kube.Client, crds []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	return Objects(ctx, client, slices.DeleteFunc(slices.Clone(crds), func(crd *unstructured.Unstructured) bool { return !IsManaged(crd) }))
}

// Annotate sets annotations of an object that has not changed since it was read, and removes those whose value is nil.
func Annotate(ctx context.Context, client *kube.Client, object *unstructured.Unstructured, annotations map[string]any) error {
	_, err := client.Patch(ctx, kube.RefOf(object), map[string]any{
		"metadata": map[string]any{"resourceVersion": object.GetResourceVersion(), "annotations": annotations},
	})
	return err
}
