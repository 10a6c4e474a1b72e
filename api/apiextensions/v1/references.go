package v1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A NameReference points at a cluster-scoped object.
type NameReference struct {
	// The object's name.
	Name string `json:"name"`
}

// A SecretReference points at a Secret.
type SecretReference struct {
	// The Secret's namespace.
	Namespace string `json:"namespace"`
	// The Secret's name.
	Name string `json:"name"`
}

// A TypeReference names a kind at one version.
type TypeReference struct {
	// The group and version, such as example.org/v1.
	APIVersion string `json:"apiVersion"`
	// The kind, such as Database.
	Kind string `json:"kind"`
}

// GroupVersionKind returns the kind that the reference names.
func (r TypeReference) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// ConditionedStatus is the part of a status that holds conditions.
type ConditionedStatus struct {
	// What is known about the object, one entry a type.
	// +listType=map
	// +listMapKey=type
	Conditions []crossplane.Condition `json:"conditions,omitempty"`
	// The metadata.generation that this status describes. It is -1 until the controller has reported.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}
