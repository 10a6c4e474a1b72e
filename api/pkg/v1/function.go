package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Annotations of a Function.
const (
	// AnnotationEndpoint is the host and port of a function that is already running.
	AnnotationEndpoint = "monoplane.dev/endpoint"
	// AnnotationInsecure is "true" to call the endpoint without TLS.
	AnnotationInsecure = "monoplane.dev/insecure"
)

// A Function gives pipeline steps a name to call.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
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
	Spec FunctionSpec `json:"spec,omitempty"`
	// What answers for the Function, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status FunctionStatus `json:"status,omitempty"`
}

// FunctionSpec names a function's package.
type FunctionSpec struct {
	PackageSpec `json:",inline"`
	RuntimeSpec `json:",inline"`
}

// FunctionStatus says what answers for a Function.
type FunctionStatus struct {
	PackageStatus `json:",inline"`

	// The built-in function that stands in for the package.
	BuiltIn string `json:"builtIn,omitempty"`
	// Where the running function is called.
	Endpoint string `json:"endpoint,omitempty"`
	// The Secret in the plane's namespace that holds the certificate for the running function to serve.
	TLSServerSecretName string `json:"tlsServerSecretName,omitempty"`
}
