package holdings

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	terraform "github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
)

// CheckFree says whose an object is, unless it is nil, nobody's, or already that of the package, which may be nil.
// Owners are known by name, since a restore changes UIDs.
func CheckFree(ctx context.Context, client *kube.Client, object *unstructured.Unstructured, claimant *metav1.OwnerReference) error {
	if object == nil {
		return nil
	}
	ref, controller := kube.RefOf(object), metav1.GetControllerOf(object)
	switch {
	case controller == nil && Is(object, kube.CRDKind) && PackageOf(object) == nil:
		return checkLooseCRD(object)
	case controller == nil:
		return nil
	case isDefinition(*controller):
		definition, err := client.GetConfirmed(ctx, kube.Ref{Kind: mrdKind, Name: controller.Name})
		if err != nil {
			return err
		}
		return CheckFree(ctx, client, definition, claimant)
	case !isPackaging(*controller):
		return fmt.Errorf("%s belongs to %s %s; remove that, or this", ref, controller.Kind, controller.Name)
	}
	revision, err := client.GetConfirmed(ctx, kube.Ref{Kind: pkg.GroupVersion.WithKind(controller.Kind), Name: controller.Name})
	if revision == nil || err != nil {
		return err
	}
	kind, name := strings.TrimSuffix(controller.Kind, "Revision"), revision.GetLabels()[pkg.LabelPackage]
	if claimant != nil && claimant.Kind == kind && claimant.Name == name {
		return nil
	}
	return fmt.Errorf("%s belongs to %s %s; remove one of the two, or take it out of one", ref, kind, name)
}

// checkLooseCRD tells a CRD that has lost its owner from one that something else looks after without being its owner.
func checkLooseCRD(crd *unstructured.Unstructured) error {
	ref, annotations := kube.RefOf(crd), crd.GetAnnotations()
	categories, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "categories")
	switch provider := crd.GetLabels()[terraform.LabelProviderType]; {
	case annotations[custody.AnnotationYielded] != "":
		return nil
	case provider != "":
		return fmt.Errorf("%s belongs to the TerraformProvider for %s; remove one of the two", ref, provider)
	case annotations[custody.AnnotationDigest] != "":
		return fmt.Errorf("%s is built into the plane; take it out of the package", ref)
	case annotations[apply.AnnotationApplied] != "" || slices.Contains(categories, "crossplane"):
		return nil
	}
	maker := "something other than a package"
	if entries := crd.GetManagedFields(); len(entries) > 0 {
		if i := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" }); i >= 0 {
			maker = entries[i].Manager
		}
	}
	return fmt.Errorf("%s was installed by %s; remove it, or take it out of the package", ref, maker)
}
