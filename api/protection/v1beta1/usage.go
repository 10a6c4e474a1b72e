// Package v1beta1 holds the kinds that keep a resource from being deleted while it is needed.
//
// +groupName=protection.crossplane.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "protection.crossplane.io", Version: "v1beta1"}

// The kinds of this package.
var (
	UsageGroupVersionKind        = GroupVersion.WithKind("Usage")
	ClusterUsageGroupVersionKind = GroupVersion.WithKind("ClusterUsage")
)

const (
	// LabelInUse is "true" on a resource that a usage protects.
	LabelInUse = "crossplane.io/in-use"
	// AnnotationDeletionAttempt holds the propagation policy of a deletion that was refused.
	AnnotationDeletionAttempt = "usage.crossplane.io/deletion-attempt-with-policy"
	// AnnotationDetails sums a usage up, for kubectl to show.
	AnnotationDetails = "crossplane.io/usage-details"
)

// A Usage refuses the deletion of a namespaced resource, for a reason or while another resource exists.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories=crossplane
// +kubebuilder:printcolumn:name="DETAILS",type=string,JSONPath=".metadata.annotations.crossplane\\.io/usage-details"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Usage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is protected, and why.
	Spec UsageSpec `json:"spec"`
	// Whether the protection is in place.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.ConditionedStatus `json:"status,omitempty"`
}

// A ClusterUsage refuses the deletion of a cluster-scoped resource, for a reason or while another resource exists.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane
// +kubebuilder:printcolumn:name="DETAILS",type=string,JSONPath=".metadata.annotations.crossplane\\.io/usage-details"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ClusterUsage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is protected, and why.
	Spec UsageSpec `json:"spec"`
	// Whether the protection is in place.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.ConditionedStatus `json:"status,omitempty"`
}

// UsageSpec is the same for every kind of usage.
// +kubebuilder:validation:XValidation:rule="has(self.by) || has(self.reason)",message="say what uses the resource in by, or why it must stay in reason"
type UsageSpec struct {
	// The resource that must not be deleted.
	Of Resource `json:"of"`
	// The resource that needs it. The usage is deleted with that resource.
	By *Resource `json:"by,omitempty"`
	// Why the resource must stay. Whoever tries to delete it is told this.
	Reason string `json:"reason,omitempty"`
	// Once the usage is gone, delete the resource if a deletion was refused meanwhile.
	ReplayDeletion bool `json:"replayDeletion,omitempty"`
}

// A Resource is one end of a usage.
// +kubebuilder:validation:XValidation:rule="has(self.resourceRef) || has(self.resourceSelector)",message="give a resourceRef or a resourceSelector"
type Resource struct {
	v1.TypeReference `json:",inline"`

	// The resource, by name. What the selector finds is saved here.
	ResourceRef *ResourceRef `json:"resourceRef,omitempty"`
	// Finds the resource, once, while there is no resourceRef.
	ResourceSelector *ResourceSelector `json:"resourceSelector,omitempty"`
}

// A ResourceRef names a resource.
type ResourceRef struct {
	// The resource's name.
	Name string `json:"name"`
	// Only in the "of" of a namespaced Usage that has a "by": another namespace than the Usage's own.
	Namespace string `json:"namespace,omitempty"`
}

// A ResourceSelector picks the first resource, by name, that matches.
type ResourceSelector struct {
	// Labels that the resource must all have.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// Match only resources that have the same controller as the usage: those of the same composite resource.
	MatchControllerRef bool `json:"matchControllerRef,omitempty"`
	// Only in the "of" of a namespaced Usage that has a "by": another namespace than the Usage's own.
	Namespace string `json:"namespace,omitempty"`
}
