package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
)

// A Usage is the older name of protection.crossplane.io's ClusterUsage.
// +kubebuilder:object:root=true
// +kubebuilder:deprecatedversion:warning="apiextensions.crossplane.io Usage is deprecated; use ClusterUsage of protection.crossplane.io"
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane
// +kubebuilder:printcolumn:name="DETAILS",type=string,JSONPath=".metadata.annotations.crossplane\\.io/usage-details"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Usage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is protected, and why.
	Spec protection.UsageSpec `json:"spec"`
	// Whether the protection is in place.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.ConditionedStatus `json:"status,omitempty"`
}
