package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Provider installs kinds of managed resource, and the program that looks after them.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkg}
// +kubebuilder:printcolumn:name="INSTALLED",type=string,JSONPath=".status.conditions[?(@.type=='Installed')].status"
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='Healthy')].status"
// +kubebuilder:printcolumn:name="PACKAGE",type=string,JSONPath=".spec.package"
// +kubebuilder:printcolumn:name="BUILT-IN",type=string,JSONPath=".status.builtIn"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Provider struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which package to install, and how to run it.
	Spec ProviderSpec `json:"spec"`
	// What is installed, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status ProviderStatus `json:"status,omitempty"`
}

// ProviderSpec names a provider's package.
// +kubebuilder:validation:XValidation:rule="has(self.__package__) && size(self.__package__) > 0",message="spec.package is required, as in registry.example.org/team/provider-x:v1.0.0"
type ProviderSpec struct {
	PackageSpec `json:",inline"`
	RuntimeSpec `json:",inline"`
}

// ProviderStatus says what answers for a Provider.
type ProviderStatus struct {
	PackageStatus `json:",inline"`

	// What stands in for the package, which is then neither pulled nor run.
	BuiltIn string `json:"builtIn,omitempty"`
}
