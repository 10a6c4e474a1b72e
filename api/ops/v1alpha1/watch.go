package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

const (
	// LabelWatchOperation holds the name of the WatchOperation that made an Operation.
	LabelWatchOperation = "ops.crossplane.io/watchoperation"
	// RequirementWatchedResource is the name under which each step is given the resource that changed.
	RequirementWatchedResource = "ops.crossplane.io/watched-resource"
	// ResourceVersionDeleted stands for the version of a watched resource that is gone.
	ResourceVersionDeleted = "ops.crossplane.io/synthetic-deleted"
)

// Annotations that say which change an Operation was made for.
const (
	AnnotationWatchedAPIVersion      = "ops.crossplane.io/watched-resource-apiversion"
	AnnotationWatchedKind            = "ops.crossplane.io/watched-resource-kind"
	AnnotationWatchedNamespace       = "ops.crossplane.io/watched-resource-namespace"
	AnnotationWatchedName            = "ops.crossplane.io/watched-resource-name"
	AnnotationWatchedResourceVersion = "ops.crossplane.io/watched-resource-resourceversion"
)

// A WatchOperation makes an Operation whenever a resource appears, changes or is deleted.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=watchops
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name becomes a label of each Operation, so it may have 63 characters at most"
// +kubebuilder:printcolumn:name="KIND",type=string,JSONPath=".spec.watch.kind"
// +kubebuilder:printcolumn:name="COUNT",type=integer,JSONPath=".status.watchingResources"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="LAST SCHEDULE",type=date,JSONPath=".status.lastScheduleTime"
// +kubebuilder:printcolumn:name="LAST SUCCESS",type=date,JSONPath=".status.lastSuccessfulTime"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type WatchOperation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to watch, and what to run.
	Spec WatchOperationSpec `json:"spec"`
	// What has run.
	// +kubebuilder:default={"observedGeneration":-1}
	Status WatchOperationStatus `json:"status,omitempty"`
}

// WatchOperationSpec says which changes make Operations.
type WatchOperationSpec struct {
	SeriesSpec `json:",inline"`

	// The resources to watch. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="watch is immutable"
	Watch Watch `json:"watch"`
}

// A Watch selects resources of one kind.
type Watch struct {
	v1.TypeReference `json:",inline"`

	// Labels that the resources must all have.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// The namespace to watch; without one, all of them.
	Namespace string `json:"namespace,omitempty"`
}

// WatchOperationStatus says what a WatchOperation has seen and made.
type WatchOperationStatus struct {
	SeriesStatus `json:",inline"`

	// How many resources match.
	WatchingResources int64 `json:"watchingResources,omitempty"`
	// By namespace and name, a digest of each resource as it was when its last Operation was made.
	// +mapType=atomic
	Handled map[string]string `json:"handled,omitempty"`
}
