package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/monoplane/monoplane/api/pkg/v1"
)

// A Function gives pipeline steps a name to call. This version is the same as v1.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkg}
// +kubebuilder:printcolumn:name="INSTALLED",type=string,JSONPath=".status.conditions[?(@.type=='Installed')].status"
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='Healthy')].status"
// +kubebuilder:printcolumn:name="PACKAGE",type=string,JSONPath=".spec.package"
// +kubebuilder:printcolumn:name="BUILT-IN",type=string,JSONPath=".status.builtIn"
// +kubebuilder:printcolumn:name="ENDPOINT",type=string,JSONPath=".status.endpoint"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Function struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The package. A Function with the annotation monoplane.dev/endpoint needs none.
	Spec v1.FunctionSpec `json:"spec,omitempty"`
	// What answers for the Function, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.FunctionStatus `json:"status,omitempty"`
}

// A FunctionRevision is one image of a Function. This version is the same as v1.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkgrev}
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='RevisionHealthy')].status"
// +kubebuilder:printcolumn:name="RUNTIME",type=string,JSONPath=".status.conditions[?(@.type=='RuntimeHealthy')].status"
// +kubebuilder:printcolumn:name="IMAGE",type=string,JSONPath=".spec.image"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".spec.desiredState"
// +kubebuilder:printcolumn:name="REVISION",type=integer,JSONPath=".spec.revision"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type FunctionRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which image this is, and whether it is in use.
	Spec v1.RuntimeRevisionSpec `json:"spec"`
	// What the image holds, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.FunctionRevisionStatus `json:"status,omitempty"`
}
