package backup

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/managed/conversion"
)

// readdress sends the conversions that the former plane made to this one.
func (r *restoring) readdress(crd *unstructured.Unstructured) {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "conversion", "webhook", "clientConfig")
	client, _ := field.(map[string]any)
	service, _ := client["service"].(map[string]any)
	if service["namespace"] != r.backup.Namespace {
		return
	}
	if service["namespace"] = r.Namespace; service["name"] == conversion.ServiceName {
		client["caBundle"] = r.authority
	}
}

// loosen has a CRD store objects of a version exactly as they are given, status included. Its real schema may have become
// stricter since they were stored, and its conversion webhook does not run yet. With no version, it stays as it is.
func loosen(crd *unstructured.Unstructured, stored string) {
	if stored == "" {
		return
	}
	unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
	for _, version := range itemsOf(crd.Object, "spec", "versions") {
		version["storage"] = version["name"] == stored
		version["schema"] = map[string]any{"openAPIV3Schema": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		delete(version, "subresources")
		delete(version, "selectableFields")
	}
}

// keepVersions adds, unserved, those that the live CRD has stored and the next lacks, which the API server insists on.
func keepVersions(live, next *unstructured.Unstructured) {
	stored, _, _ := unstructured.NestedStringSlice(live.Object, "status", "storedVersions")
	versions, _, _ := unstructured.NestedSlice(next.Object, "spec", "versions")
	for _, version := range itemsOf(live.Object, "spec", "versions") {
		name, _ := version["name"].(string)
		if slices.Contains(stored, name) && !slices.ContainsFunc(itemsOf(next.Object, "spec", "versions"), func(other map[string]any) bool { return other["name"] == name }) {
			version["served"], version["storage"] = false, false
			versions = append(versions, version)
		}
	}
	_ = unstructured.SetNestedSlice(next.Object, versions, "spec", "versions") // The spec is an object.
}
