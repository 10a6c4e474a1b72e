package v1beta1

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RuntimeContainer is the name of the container that runs a package's program.
const RuntimeContainer = "package-runtime"

// A DeploymentRuntimeConfig says how the programs of packages are run.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=crossplane
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type DeploymentRuntimeConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Starting points for the objects that run a package.
	Spec DeploymentRuntimeConfigSpec `json:"spec,omitempty"`
}

// DeploymentRuntimeConfigSpec holds templates, to which the plane adds what a package needs.
type DeploymentRuntimeConfigSpec struct {
	// The program's Deployment.
	DeploymentTemplate *DeploymentTemplate `json:"deploymentTemplate,omitempty"`
	// The Service in front of the program.
	ServiceTemplate *MetadataTemplate `json:"serviceTemplate,omitempty"`
	// The ServiceAccount that the program runs as.
	ServiceAccountTemplate *MetadataTemplate `json:"serviceAccountTemplate,omitempty"`
}

// A DeploymentTemplate is part of a Deployment.
type DeploymentTemplate struct {
	// The Deployment's name, labels and annotations.
	Metadata *TemplateMetadata `json:"metadata,omitempty"`
	// A Deployment's spec. The program's container is called package-runtime.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec *appsv1.DeploymentSpec `json:"spec,omitempty"`
}

// A MetadataTemplate is for an object of which only the metadata can be set.
type MetadataTemplate struct {
	// The object's name, labels and annotations.
	Metadata *TemplateMetadata `json:"metadata,omitempty"`
}

// TemplateMetadata is the metadata that a template can set.
type TemplateMetadata struct {
	// A name in place of the usual one.
	Name string `json:"name,omitempty"`
	// Labels to add.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to add.
	Annotations map[string]string `json:"annotations,omitempty"`
}
