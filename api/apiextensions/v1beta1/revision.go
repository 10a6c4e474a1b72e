// Package v1beta1 holds EnvironmentConfig, and the older versions of other kinds.
//
// +groupName=apiextensions.crossplane.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// A CompositionRevision is a Composition as it once was. This version is the same as v1.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=comprev
type CompositionRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The Composition's spec at the time, and the revision's number.
	Spec v1.CompositionRevisionSpec `json:"spec"`
	// Whether the pipeline can run.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.ConditionedStatus `json:"status,omitempty"`
}
