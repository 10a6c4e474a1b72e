package xrd

import (
	"cmp"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
)

// withheldFields are the claim's own, or say what an XR is made of. A spec that keeps unknown fields may have any.
var withheldFields = []string{"resourceRef", "compositeDeletePolicy", "writeConnectionSecretToRef", "resourceRefs"}

// DesiredComposite returns what a claim asks of its XR, which is nil if there is none yet.
// It shares content with the claim.
func (d Definition) DesiredComposite(claim *unstructured.Unstructured, name string, xr *unstructured.Unstructured) *unstructured.Unstructured {
	spec := map[string]any{}
	given, _ := claim.Object["spec"].(map[string]any)
	maps.Copy(spec, given)
	for _, field := range withheldFields {
		delete(spec, field)
	}
	spec["claimRef"] = map[string]any{"apiVersion": claim.GetAPIVersion(), "kind": claim.GetKind(), "namespace": claim.GetNamespace(), "name": claim.GetName()}
	if d.EnforcedComposition != "" {
		delete(spec, "compositionRef")
	}
	if d.UpdatePolicy(claim, xr) != v1.UpdateManual {
		delete(spec, "compositionRevisionRef")
	}

	labels, annotations := passedOn(claim.GetLabels()), passedOn(claim.GetAnnotations())
	labels[crossplane.LabelClaimName], labels[crossplane.LabelClaimNamespace] = claim.GetName(), claim.GetNamespace()
	if xr != nil {
		if externalName := xr.GetAnnotations()[crossplane.AnnotationExternalName]; externalName != "" {
			annotations[crossplane.AnnotationExternalName] = externalName
		}
	}

	desired := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	desired.SetGroupVersionKind(d.Composite)
	desired.SetName(name)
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

// UpdatePolicy is the one that an XR, which may be nil, has once the claim is applied to it.
func (d Definition) UpdatePolicy(claim, xr *unstructured.Unstructured) v1.UpdatePolicy {
	policy, _, _ := unstructured.NestedString(claim.Object, "spec", "compositionUpdatePolicy")
	if policy == "" && xr != nil {
		policy, _, _ = unstructured.NestedString(xr.Object, "spec", "compositionUpdatePolicy")
	}
	return cmp.Or(v1.UpdatePolicy(policy), d.DefaultUpdatePolicy)
}

// ClaimSuffixLength is the length of the suffix that CompositeName takes.
const ClaimSuffixLength = 5

// CompositeName names a claim's XR, short enough to be the value of a label.
func CompositeName(claim, suffix string) string {
	prefix := claim[:min(len(claim), int(maxNameLength)-len("-")-ClaimSuffixLength)]
	return strings.TrimSuffix(prefix, ".") + "-" + suffix
}
