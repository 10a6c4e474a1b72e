// Package v1alpha1 holds the kinds that activate managed resources, and serves others under their oldest version.
//
// +groupName=apiextensions.crossplane.io
package v1alpha1

import (
	"github.com/monoplane/monoplane/api/apiextensions/v1beta1"
)

// A Usage is the older name of protection.crossplane.io's ClusterUsage.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:deprecatedversion:warning="apiextensions.crossplane.io Usage is deprecated; use ClusterUsage of protection.crossplane.io"
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane
// +kubebuilder:printcolumn:name="DETAILS",type=string,JSONPath=".metadata.annotations.crossplane\\.io/usage-details"
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Usage v1beta1.Usage

// An EnvironmentConfig holds settings that the functions of any Composition can read.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=envcfg
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type EnvironmentConfig v1beta1.EnvironmentConfig
