package xrd

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// OwnerOf returns the name of the XRD that controls a CRD, or nothing.
func OwnerOf(crd metav1.Object) string {
	controller := metav1.GetControllerOf(crd)
	if controller == nil || schema.FromAPIVersionAndKind(controller.APIVersion, controller.Kind).GroupKind() != v1.CompositeResourceDefinitionGroupVersionKind.GroupKind() {
		return ""
	}
	return controller.Name
}

// CheckOwner says why a CRD with one of an XRD's CRDNames is not that XRD's, if it is not. A restore changes
// UIDs and may lose owner references, so a CRD without a controller is known by its kind and its category.
func CheckOwner(x *v1.CompositeResourceDefinition, crd *extv1.CustomResourceDefinition) error {
	const advice = "remove that CRD, or define the kind under another name or group"
	kind, category := x.Spec.Names.Kind, categoryComposite
	if crd.Name != x.Name {
		kind, category = x.Spec.ClaimNames.Kind, categoryClaim
	}
	switch controller := metav1.GetControllerOf(crd); {
	case controller != nil && OwnerOf(crd) != x.Name:
		return fmt.Errorf("CRD %s already exists and belongs to %s %s: %s", crd.Name, controller.Kind, controller.Name, advice)
	case crd.Spec.Names.Kind != kind || controller == nil && !slices.Contains(crd.Spec.Names.Categories, category):
		return fmt.Errorf("CRD %s already exists and was not made for this XRD: %s", crd.Name, advice)
	}
	return nil
}

// Consents reports whether an object has one of the annotations that allow a loss.
func Consents(object metav1.Object, annotation string) bool {
	return object.GetAnnotations()[annotation] == v1.Allow
}

// HowToConsent is the end of a message that asks for one of the annotations that allow a loss.
func HowToConsent(resource, name, annotation string) string {
	return fmt.Sprintf("kubectl annotate %s %s %s=%s", resource, name, annotation, v1.Allow)
}
