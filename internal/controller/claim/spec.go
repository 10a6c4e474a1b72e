package claim

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
)

// takeChoices copies to the claim what was chosen for its XR. The user's own fields never flow this way.
func (r reconciler) takeChoices(claim, xr *unstructured.Unstructured) {
	spec, chosen := section(claim, "spec"), section(xr, "spec")
	for field, take := range map[string]bool{
		"compositionRef":              spec["compositionRef"] == nil || r.definition.EnforcedComposition != "",
		"compositionRevisionSelector": spec["compositionRevisionSelector"] == nil,
		"compositionRevisionRef":      r.definition.UpdatePolicy(claim, xr) == v1.UpdateAutomatic,
	} {
		if take && chosen[field] != nil {
			spec[field] = runtime.DeepCopyJSONValue(chosen[field])
		}
	}
	if name := externalName(xr); name != "" {
		annotations := map[string]string{}
		maps.Copy(annotations, claim.GetAnnotations())
		annotations[crossplane.AnnotationExternalName] = name
		claim.SetAnnotations(annotations)
	}
}

func externalName(object *unstructured.Unstructured) string {
	return text(object, "metadata", "annotations", crossplane.AnnotationExternalName)
}
