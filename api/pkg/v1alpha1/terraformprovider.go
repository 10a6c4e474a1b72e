// Package v1alpha1 holds the kinds of package that are Monoplane's own.
//
// +groupName=pkg.monoplane.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// TerraformProviderGroupVersionKind is the kind of a TerraformProvider.
var TerraformProviderGroupVersionKind = schema.GroupVersionKind{Group: "pkg.monoplane.dev", Version: "v1alpha1", Kind: "TerraformProvider"}

// LabelProviderType is on each CRD of a Terraform provider, and holds the last part of the provider's source.
const LabelProviderType = "monoplane.dev/terraform-provider"

// Reasons for a TerraformProvider's conditions, beside those of every package.
const (
	ReasonInstalling    = "Installing"
	ReasonInstallFailed = "InstallFailed"
	ReasonConflict      = "Conflict"
	ReasonInUse         = "InUse"
)

// A TerraformProvider serves the resources of a Terraform or OpenTofu provider as managed resources.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkg}
// +kubebuilder:printcolumn:name="INSTALLED",type=string,JSONPath=".status.conditions[?(@.type=='Installed')].status"
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='Healthy')].status"
// +kubebuilder:printcolumn:name="SOURCE",type=string,JSONPath=".spec.source"
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.version"
// +kubebuilder:printcolumn:name="ACTIVE",type=integer,JSONPath=".status.activeKinds"
// +kubebuilder:printcolumn:name="KINDS",type=integer,JSONPath=".status.kinds"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type TerraformProvider struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which provider to install, and which of its kinds to serve.
	Spec TerraformProviderSpec `json:"spec"`
	// What is installed, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status TerraformProviderStatus `json:"status,omitempty"`
}

// TerraformProviderSpec names a provider.
type TerraformProviderSpec struct {
	// The provider's address: NAMESPACE/TYPE, as in hashicorp/aws, or HOST/NAMESPACE/TYPE. Its type cannot be changed.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^([^/]+/){1,2}[^/]+$')",message="write NAMESPACE/TYPE, as in hashicorp/aws, or HOST/NAMESPACE/TYPE"
	// +kubebuilder:validation:XValidation:rule="self.substring(self.lastIndexOf('/') + 1).lowerAscii() == oldSelf.substring(oldSelf.lastIndexOf('/') + 1).lowerAscii()",message="its last part names the provider's kinds, and cannot be changed: make another TerraformProvider"
	Source string `json:"source"`

	// A version, or a constraint such as "~> 6.0". The newest match is installed, and kept for as long as it matches.
	// +kubebuilder:validation:MaxLength=255
	Version string `json:"version,omitempty"`

	// Names of CRDs to serve before anything uses them. A * stands for any text, as in "*.s3.aws.m.upbound.io".
	// Taking a name out does not remove its CRD.
	// +kubebuilder:validation:MaxItems=2000
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9.*-]+$`
	// +listType=atomic
	Activate []string `json:"activate,omitempty"`
}

// TerraformProviderStatus says what is installed.
type TerraformProviderStatus struct {
	apiextensions.ConditionedStatus `json:",inline"`

	// The address of the provider in use.
	Source string `json:"source,omitempty"`
	// The version in use.
	Version string `json:"version,omitempty"`
	// The system and processor that the hash is for.
	Platform string `json:"platform,omitempty"`
	// The hash of the provider's files, as in Terraform's lock file. Other content under this version is refused.
	Hash string `json:"hash,omitempty"`
	// How many kinds of managed resource the provider has.
	Kinds int64 `json:"kinds,omitempty"`
	// How many of those are served.
	ActiveKinds int64 `json:"activeKinds,omitempty"`
}
