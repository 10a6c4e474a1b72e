package claim

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
)

// desiredComposite also says what the XR's children are named after. An XR that is made again thereby finds those that
// the last one left, and no tenant can arrive at the names of another's.
func (r reconciler) desiredComposite(claim *unstructured.Unstructured, name string, xr *unstructured.Unstructured) *unstructured.Unstructured {
	desired := r.definition.DesiredComposite(claim, name, xr)
	seed := compose.SeedFrom(desired, claim.GetNamespace()+"/"+firstUID(claim))
	if xr != nil {
		seed = text(xr, "metadata", "annotations", compose.AnnotationNameSeed)
	}
	annotate(desired, compose.AnnotationNameSeed, seed)
	annotate(desired, annotationFirstUID, "")
	return desired
}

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
		annotate(claim, crossplane.AnnotationExternalName, name)
	}
}

// annotate removes an annotation for an empty value.
func annotate(object *unstructured.Unstructured, name, value string) {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	if annotations[name] = value; value == "" {
		delete(annotations, name)
	}
	object.SetAnnotations(annotations)
}

func externalName(object *unstructured.Unstructured) string {
	return text(object, "metadata", "annotations", crossplane.AnnotationExternalName)
}
