package xrd

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// StoredKind returns the kind of a CRD at the version in which objects are written to storage.
func StoredKind(crd *extv1.CustomResourceDefinition) schema.GroupVersionKind {
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			kind.Version = version.Name
		}
	}
	return kind
}

// KeepStoredVersions adds to next, unserved, each version that it lacks and in which the live CRD has
// stored objects, and returns their names. Without its version, an object could not be read at all.
func KeepStoredVersions(live, next *extv1.CustomResourceDefinition) []string {
	var kept []string
	for _, version := range live.Spec.Versions {
		if slices.Contains(live.Status.StoredVersions, version.Name) && findVersion(next, version.Name) == nil {
			version.Served, version.Storage = false, false
			next.Spec.Versions = append(next.Spec.Versions, version)
			kept = append(kept, version.Name)
		}
	}
	return kept
}

// DroppedFields returns the paths of the fields that objects have, and would lose if next replaced
// the live CRD, each with one of those objects. The objects must be at the live CRD's StoredKind.
func DroppedFields(live, next *extv1.CustomResourceDefinition, objects []*unstructured.Unstructured) (map[string]*unstructured.Unstructured, error) {
	// An object is pruned when it is read, by the schema of the version it was stored in, and when it
	// is written, by that of the storage version. A webhook may move fields between the two.
	current := StoredKind(live).Version
	passages := [][2]string{{current, current}}
	if next.Spec.Conversion.Strategy == extv1.NoneConverter {
		passages = append(passages, [2]string{current, StoredKind(next).Version})
		for _, version := range live.Status.StoredVersions {
			passages = append(passages, [2]string{version, version})
		}
	}
	dropped := map[string]*unstructured.Unstructured{}
	for _, passage := range slices.Compact(passages) {
		before, err := structuralSchema(live, passage[0])
		if err != nil {
			return nil, err
		}
		after, err := structuralSchema(next, passage[1])
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			content := object.DeepCopy().Object
			pruning.Prune(content, before, true)
			for _, path := range pruning.PruneWithOptions(content, after, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
				if dropped[path] == nil {
					dropped[path] = object
				}
			}
		}
	}
	return dropped, nil
}

func structuralSchema(crd *extv1.CustomResourceDefinition, name string) (*structural.Structural, error) {
	version := findVersion(crd, name)
	if version == nil || version.Schema == nil {
		return nil, fmt.Errorf("CRD %s has no schema for version %s", crd.Name, name)
	}
	return structuralOf(version.Schema.OpenAPIV3Schema)
}

func findVersion(crd *extv1.CustomResourceDefinition, name string) *extv1.CustomResourceDefinitionVersion {
	i := slices.IndexFunc(crd.Spec.Versions, func(v extv1.CustomResourceDefinitionVersion) bool { return v.Name == name })
	if i < 0 {
		return nil
	}
	return &crd.Spec.Versions[i]
}
