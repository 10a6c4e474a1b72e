package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Schema is a schema in a PostgreSQL database, named by its external name.
//
// +kubebuilder:printcolumn:name="ROLE",type=string,JSONPath=".spec.forProvider.role"
// +kubebuilder:printcolumn:name="DATABASE",type=string,JSONPath=".spec.forProvider.database"
type Schema struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   SchemaSpec   `json:"spec"`
	Status SchemaStatus `json:"status,omitempty"`
}

// SchemaSpec is what is asked for.
type SchemaSpec struct {
	ForProvider SchemaParameters `json:"forProvider"`
}

// SchemaStatus is what was found.
type SchemaStatus struct {
	AtProvider SchemaObservation `json:"atProvider,omitempty"`
}

// SchemaParameters describe a schema.
type SchemaParameters struct {
	// Database holds the schema. Changing it replaces the schema.
	Database string `json:"database,omitempty"`
	// Role owns the schema. Without it, the ProviderConfig's user does.
	Role *string `json:"role,omitempty"`
	// RevokePublicOnSchema takes away what every role may do by default with the database's schema named public.
	RevokePublicOnSchema bool `json:"revokePublicOnSchema,omitempty"`
	// DropBehavior is what deleting does if the schema is not empty: RESTRICT waits, and CASCADE drops what it holds
	// and all that depends on that.
	// +kubebuilder:validation:Enum=CASCADE;RESTRICT
	// +kubebuilder:default=RESTRICT
	DropBehavior string `json:"dropBehavior,omitempty"`
}

// SchemaObservation is a schema as the server describes it.
type SchemaObservation struct {
	// Role is its owner.
	Role string `json:"role,omitempty"`
}
