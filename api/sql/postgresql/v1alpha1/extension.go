package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An Extension is an extension installed in a PostgreSQL database.
//
// +kubebuilder:printcolumn:name="DATABASE",type=string,JSONPath=".spec.forProvider.database"
// +kubebuilder:printcolumn:name="EXTENSION",type=string,JSONPath=".spec.forProvider.extension"
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.atProvider.version"
type Extension struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ExtensionSpec   `json:"spec"`
	Status ExtensionStatus `json:"status,omitempty"`
}

// ExtensionSpec is what is asked for.
type ExtensionSpec struct {
	ForProvider ExtensionParameters `json:"forProvider"`
}

// ExtensionStatus is what was found.
type ExtensionStatus struct {
	AtProvider ExtensionObservation `json:"atProvider,omitempty"`
}

// ExtensionParameters describe an extension.
type ExtensionParameters struct {
	// Extension is its name, such as hstore.
	Extension string `json:"extension"`
	// Version is the one to install or update to. Without it, the server's default is installed and then left alone.
	Version *string `json:"version,omitempty"`
	// Schema holds its objects. Changing it replaces an extension that cannot be moved.
	Schema *string `json:"schema,omitempty"`
	// Database is where it is installed. Without it, that is the ProviderConfig's defaultDatabase.
	Database string `json:"database,omitempty"`
}

// ExtensionObservation is an extension as the server describes it.
type ExtensionObservation struct {
	Version string `json:"version,omitempty"`
	Schema  string `json:"schema,omitempty"`
}
