package claim

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// withheldFields are the claim's own, or say what an XR is made of. A spec that keeps unknown fields may have any.
var withheldFields = []string{"resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef", "resourceRefs"}

// desiredComposite returns what a claim asks of its XR, which is nil if there is none yet.
// It shares content with the claim.
func (r reconciler) desiredComposite(claim *unstructured.Unstructured, ref kube.Ref, xr *unstructured.Unstructured) *unstructured.Unstructured {
	spec := maps.Clone(section(claim, "spec"))
	for _, field := range withheldFields {
		delete(spec, field)
	}
	spec["claimRef"] = referenceTo(kube.RefOf(claim))
	if r.definition.EnforcedComposition != "" {
		delete(spec, "compositionRef")
	}
	if r.updatePolicy(claim, xr) != v1.UpdateManual {
		delete(spec, "compositionRevisionRef")
	}

	labels, annotations := passedOn(claim.GetLabels()), passedOn(claim.GetAnnotations())
	labels[crossplane.LabelClaimName], labels[crossplane.LabelClaimNamespace] = claim.GetName(), claim.GetNamespace()
	if xr != nil && externalName(xr) != "" {
		annotations[crossplane.AnnotationExternalName] = externalName(xr)
	}

	desired := ref.Empty()
	desired.Object["spec"] = spec
	desired.SetLabels(labels)
	desired.SetAnnotations(annotations)
	return desired
}

// passedOn leaves out what Kubernetes' own tools put on the claim, and what would make the XR pass for a part of another.
func passedOn(metadata map[string]string) map[string]string {
	passed := map[string]string{}
	for key, value := range metadata {
		prefix, _, _ := strings.Cut(key, "/")
		reserved := strings.HasSuffix(prefix, "kubernetes.io") || strings.HasSuffix(prefix, "k8s.io")
		if !reserved && key != crossplane.LabelComposite && key != crossplane.AnnotationResourceName {
			passed[key] = value
		}
	}
	return passed
}

// updatePolicy is the one that the XR has once the claim is applied to it.
func (r reconciler) updatePolicy(claim, xr *unstructured.Unstructured) v1.UpdatePolicy {
	policy := text(claim, "spec", "compositionUpdatePolicy")
	if policy == "" && xr != nil {
		policy = text(xr, "spec", "compositionUpdatePolicy")
	}
	return cmp.Or(v1.UpdatePolicy(policy), r.definition.DefaultUpdatePolicy)
}

// takeChoices copies to the claim what was chosen for its XR. The user's own fields never flow this way.
func (r reconciler) takeChoices(claim, xr *unstructured.Unstructured) {
	spec, chosen := section(claim, "spec"), section(xr, "spec")
	for field, take := range map[string]bool{
		"compositionRef":              spec["compositionRef"] == nil || r.definition.EnforcedComposition != "",
		"compositionRevisionSelector": spec["compositionRevisionSelector"] == nil,
		"compositionRevisionRef":      r.updatePolicy(claim, xr) == v1.UpdateAutomatic,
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
