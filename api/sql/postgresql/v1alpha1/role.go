package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Role is a user or group on a PostgreSQL server, named by its external name.
//
// +kubebuilder:printcolumn:name="CONN LIMIT",type=integer,JSONPath=".spec.forProvider.connectionLimit"
// +kubebuilder:printcolumn:name="PRIVILEGES",type=string,JSONPath=".status.atProvider.privilegesAsClauses"
type Role struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RoleSpec   `json:"spec"`
	Status RoleStatus `json:"status,omitempty"`
}

// RoleSpec is what is asked for.
type RoleSpec struct {
	ForProvider RoleParameters `json:"forProvider"`
}

// RoleStatus is what was found.
type RoleStatus struct {
	AtProvider RoleObservation `json:"atProvider,omitempty"`
}

// RoleParameters describe a role.
type RoleParameters struct {
	// ConnectionLimit is the most sessions at once, or -1 for any number.
	// +kubebuilder:validation:Minimum=-1
	ConnectionLimit *int32 `json:"connectionLimit,omitempty"`
	// Privileges are what the role may do on the server as a whole.
	Privileges RolePrivileges `json:"privileges,omitempty"`
	// ConfigurationParameters are the settings that the role's sessions start with. A list, even an empty one,
	// removes every setting that is not in it.
	ConfigurationParameters *[]ConfigurationParameter `json:"configurationParameters,omitempty"`
	// PasswordRotationTrigger is a time at which the generated password is replaced, unless it was set later than that.
	// A password from passwordSecretRef is never rotated.
	PasswordRotationTrigger *metav1.Time `json:"passwordRotationTrigger,omitempty"`
}

// RolePrivileges are a role's attributes.
type RolePrivileges struct {
	// SuperUser exempts the role from all permission checks.
	SuperUser *bool `json:"superUser,omitempty"`
	// CreateDB lets it make databases.
	CreateDB *bool `json:"createDb,omitempty"`
	// CreateRole lets it make and manage other roles.
	CreateRole *bool `json:"createRole,omitempty"`
	// Login lets it connect.
	Login *bool `json:"login,omitempty"`
	// Inherit lets it use its groups' privileges without SET ROLE.
	Inherit *bool `json:"inherit,omitempty"`
	// Replication lets it stream changes from the server.
	Replication *bool `json:"replication,omitempty"`
	// BypassRLS exempts it from row security.
	BypassRLS *bool `json:"bypassRls,omitempty"`
}

// A ConfigurationParameter is one of the server's settings.
type ConfigurationParameter struct {
	// Name is the setting, such as statement_timeout.
	Name string `json:"name,omitempty"`
	// Value is its text. The items of a list such as search_path are separated by commas, and may be quoted.
	Value string `json:"value,omitempty"`
}

// RoleObservation is a role as the server describes it.
type RoleObservation struct {
	// PrivilegesAsClauses are its attributes in SQL's words, such as LOGIN and NOCREATEDB.
	PrivilegesAsClauses []string `json:"privilegesAsClauses,omitempty"`
	// ConfigurationParameters are the settings stored for it.
	ConfigurationParameters []ConfigurationParameter `json:"configurationParameters,omitempty"`
	// LastPasswordChange is when Monoplane last sent the server a password for it.
	LastPasswordChange *metav1.Time `json:"lastPasswordChange,omitempty"`
}
