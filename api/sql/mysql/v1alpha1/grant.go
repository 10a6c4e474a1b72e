package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Grant is all that one account may do to one table, one database or the whole server.
//
// +kubebuilder:printcolumn:name="USER",type=string,JSONPath=".spec.forProvider.user"
// +kubebuilder:printcolumn:name="DATABASE",type=string,JSONPath=".spec.forProvider.database"
// +kubebuilder:printcolumn:name="PRIVILEGES",type=string,JSONPath=".spec.forProvider.privileges"
type Grant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GrantSpec   `json:"spec"`
	Status GrantStatus `json:"status,omitempty"`
}

// GrantStatus is what was found.
type GrantStatus struct {
	AtProvider GrantObservation `json:"atProvider,omitempty"`
}

// GrantSpec is what is asked for.
type GrantSpec struct {
	ForProvider GrantParameters `json:"forProvider"`
}

// GrantParameters describe a grant.
type GrantParameters struct {
	Logging `json:",inline"`
	// Privileges are such as SELECT, ALL, GRANT OPTION, or UPDATE (`column`, `other`). Any other is revoked.
	// +kubebuilder:validation:MinItems=1
	Privileges []string `json:"privileges"`
	// User is the account, as user@host, or user for any host.
	User string `json:"user,omitempty"`
	// Database is a name, or * (the default) for the whole server.
	Database string `json:"database,omitempty"`
	// Table is a name, or * (the default) for the whole database.
	Table string `json:"table,omitempty"`
}

// GrantObservation is a grant as the server describes it.
type GrantObservation struct {
	// Privileges are those that the account has there.
	Privileges []string `json:"privileges,omitempty"`
}
