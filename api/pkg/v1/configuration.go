package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Configuration installs XRDs, Compositions and the packages that they need.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkg}
// +kubebuilder:printcolumn:name="INSTALLED",type=string,JSONPath=".status.conditions[?(@.type=='Installed')].status"
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='Healthy')].status"
// +kubebuilder:printcolumn:name="PACKAGE",type=string,JSONPath=".spec.package"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Configuration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which package to install.
	Spec ConfigurationSpec `json:"spec"`
	// What is installed, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status PackageStatus `json:"status,omitempty"`
}

// ConfigurationSpec names a configuration's package.
// +kubebuilder:validation:XValidation:rule="has(self.__package__) && size(self.__package__) > 0",message="spec.package is required, as in registry.example.org/team/platform:v1.0.0"
type ConfigurationSpec struct {
	PackageSpec `json:",inline"`
}
