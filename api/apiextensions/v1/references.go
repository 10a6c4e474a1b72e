package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

// A Condition is one thing that is known about an object.
type Condition struct {
	// What the condition is about.
	Type string `json:"type"`
	// True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// The cause, as one word for programs.
	Reason string `json:"reason"`
	// The cause, for people.
	Message string `json:"message,omitempty"`
	// When the condition last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	// The metadata.generation that the condition describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// ConditionedStatus is the part of a status that holds conditions.
type ConditionedStatus struct {
	// What is known about the object, one entry a type.
	// +listType=map
	// +listMapKey=type
	Conditions []Condition `json:"conditions,omitempty"`
}
