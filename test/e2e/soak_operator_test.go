package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/resource"
)

// operate does what a person would who reads the conditions of the kinds whose id the cloud chooses, and nothing else.
func (s *soak) operate() {
	leave := ""
	for sort, kind := range namedByAWS {
		for _, object := range s.plane.everyOf(s, kind) {
			message, began := conditionOf(&object, "Synced").Message, object.GetAnnotations()[resource.AnnotationCreatePending]
			if strings.Contains(message, "a create began at "+began+", and how it ended is not known") {
				s.lookFor(sort, &object, began)
			} else if strings.Contains(message, resource.AnnotationAllowAdoption) {
				leave = s.namespace
				s.wantNamedByHand(&object)
			}
		}
	}
	// Leave holds for the whole config, and would cover up a plane that has lost track of what it made.
	for _, role := range s.plane.everyOf(s, iamRoles) {
		if strings.Contains(conditionOf(&role, "Synced").Message, resource.AnnotationAllowAdoption) {
			s.wantNamedByHand(&role)
		}
	}
	if leave != s.leave && s.annotate(soakResource("aws.upbound.io", "v1beta1", "providerconfigs"), "default", "", resource.AnnotationAllowAdoption, leave) {
		s.leave = leave
	}
}

func (s *soak) wantNamedByHand(object *unstructured.Unstructured) {
	if name := object.GetAnnotations()[externalNameAnnotation]; !s.namedByHand[name] {
		s.Errorf("%s takes its own resource for another's: %s", nameOf(object), conditionOf(object, "Synced").Message)
	}
}

// lookFor follows the message of an object that has stopped.
func (s *soak) lookFor(sort string, object *unstructured.Unstructured, began string) {
	deleted := object.GetDeletionTimestamp() != nil
	// Nobody is quicker than a request on its way. And a second create in the same second would pass for the first.
	if at, _ := time.Parse(time.RFC3339, began); time.Since(at) < time.Second || !s.lines[onAWS].Idle() ||
		object.GetAnnotations()[externalNameAnnotation] != "" && !deleted {
		return
	}
	found := slices.DeleteFunc(s.awsHoldings(), func(h holding) bool { return h.object != object.GetName() })
	outcome, annotation, value, keep := "stops: nothing had been made", resource.AnnotationCreatePending, "", 0
	if len(found) > 1 {
		s.Errorf("%s was made %d times", nameOf(object), len(found))
	}
	if len(found) > 0 && deleted {
		outcome = "stops: deleted by hand"
	} else if len(found) > 0 {
		outcome, annotation, value, keep = "stops: named by hand", externalNameAnnotation, found[0].id, 1
		s.namedByHand[value] = true
	}
	for _, h := range found[keep:] {
		s.callAWS("ec2 Delete" + sort + " " + idFields[sort] + "=" + h.id)
		s.ledger.deletedByHand(h.id)
	}
	if s.annotate(namedByAWS[sort], object.GetName(), object.GetResourceVersion(), annotation, value) {
		s.note("%s: %s %s", outcome, nameOf(object), value)
		s.count(outcome, 1)
	}
}

// annotate removes the annotation for an empty value. It reports whether the object was still at the version, if one is given.
func (s *soak) annotate(kind schema.GroupVersionResource, name, version, annotation, value string) bool {
	metadata := map[string]any{"annotations": map[string]any{annotation: value}}
	if value == "" {
		metadata["annotations"] = map[string]any{annotation: nil}
	}
	if version != "" {
		metadata["resourceVersion"] = version
	}
	patch, err := json.Marshal(map[string]any{"metadata": metadata})
	noError(s, err)
	_, err = s.plane.dynamic.Resource(kind).Patch(s.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{})
	return err == nil
}
