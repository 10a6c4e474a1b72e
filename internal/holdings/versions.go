package holdings

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/custody"
)

// KeepStoredVersions adds to a wanted CRD, unserved, each version that it lacks and that the live one, which may be
// nil, has stored objects in. Without its version, an object could not be read at all.
func KeepStoredVersions(wanted, live *unstructured.Unstructured) {
	spec, _ := wanted.Object["spec"].(map[string]any)
	if live == nil || spec == nil {
		return
	}
	stored, _, _ := unstructured.NestedStringSlice(live.Object, "status", "storedVersions")
	versions := versionsOf(wanted)
	for _, version := range versionsOf(live) {
		name, _ := version["name"].(string)
		if slices.Contains(stored, name) && !slices.ContainsFunc(versions, func(v map[string]any) bool { return v["name"] == name }) {
			kept := (&unstructured.Unstructured{Object: version}).DeepCopy().Object
			kept["served"], kept["storage"] = false, false
			items, _ := spec["versions"].([]any)
			spec["versions"] = append(slices.Clip(items), kept)
		}
	}
}

// listedKind returns a CRD's kind in a version that is served, which the stored one need not be.
func listedKind(crd *unstructured.Unstructured) schema.GroupVersionKind {
	kind := custody.StoredKind(crd)
	served := slices.DeleteFunc(versionsOf(crd), func(version map[string]any) bool { return version["served"] != true })
	if len(served) > 0 && !slices.ContainsFunc(served, func(version map[string]any) bool { return version["name"] == kind.Version }) {
		kind.Version, _ = served[0]["name"].(string)
	}
	return kind
}

func versionsOf(crd *unstructured.Unstructured) (versions []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	items, _ := field.([]any)
	for _, item := range items {
		if version, ok := item.(map[string]any); ok {
			versions = append(versions, version)
		}
	}
	return versions
}
