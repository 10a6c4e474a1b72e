// Package v2 holds the CompositeResourceDefinition whose scope defaults to Namespaced.
//
// Both versions are views of one stored object, so a program can read every XRD through v1.
//
// +groupName=apiextensions.crossplane.io
package v2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// CompositeResourceDefinitionGroupVersionKind is the kind of this package.
var CompositeResourceDefinitionGroupVersionKind = schema.GroupVersionKind{
	Group: v1.GroupVersion.Group, Version: "v2", Kind: v1.CompositeResourceDefinitionGroupVersionKind.Kind,
}

// A CompositeResourceDefinition (XRD) adds a kind to the API. Objects of that kind are composite
// resources (XRs), and a Composition says what each one is made of.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=xrd;xrds
// +kubebuilder:printcolumn:name="ESTABLISHED",type=string,JSONPath=".status.conditions[?(@.type=='Established')].status"
// +kubebuilder:printcolumn:name="OFFERED",type=string,JSONPath=".status.conditions[?(@.type=='Offered')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CompositeResourceDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The kind to serve.
	Spec CompositeResourceDefinitionSpec `json:"spec"`
	// Whether the kind is served.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.CompositeResourceDefinitionStatus `json:"status,omitempty"`
}

// CompositeResourceDefinitionSpec describes a kind.
// +kubebuilder:validation:XValidation:rule="!has(self.claimNames) || self.scope == 'LegacyCluster'",fieldPath=".claimNames",message="claims need scope LegacyCluster, in apiextensions.crossplane.io/v1"
// +kubebuilder:validation:XValidation:rule="!has(self.connectionSecretKeys) || self.scope == 'LegacyCluster'",fieldPath=".connectionSecretKeys",message="connection Secrets need scope LegacyCluster, in apiextensions.crossplane.io/v1; in the other scopes, compose a Secret"
type CompositeResourceDefinitionSpec struct {
	// Where the composite resources live: Namespaced or Cluster. It cannot be changed.
	// An XRD that was created through v1 may show LegacyCluster, and can be edited here all the same.
	// +kubebuilder:validation:Enum=Namespaced;Cluster;LegacyCluster
	// +kubebuilder:default=Namespaced
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the scope is immutable"
	// +kubebuilder:validation:XValidation:rule="self != 'LegacyCluster' || oldSelf.hasValue()",optionalOldSelf=true,message="to create an XRD of scope LegacyCluster, use apiVersion apiextensions.crossplane.io/v1"
	Scope v1.Scope `json:"scope,omitempty"`

	v1.DefinedAPI `json:",inline"`
}
