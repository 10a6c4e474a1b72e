package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DefaultPrivileges give a role privileges on whatever another role creates from then on.
//
// +kubebuilder:printcolumn:name="ROLE",type=string,JSONPath=".spec.forProvider.role"
// +kubebuilder:printcolumn:name="TARGET_ROLE",type=string,JSONPath=".spec.forProvider.targetRole"
// +kubebuilder:printcolumn:name="SCHEMA",type=string,JSONPath=".spec.forProvider.schema"
// +kubebuilder:printcolumn:name="DATABASE",type=string,JSONPath=".spec.forProvider.database"
// +kubebuilder:printcolumn:name="PRIVILEGES",type=string,JSONPath=".spec.forProvider.privileges"
// +kubebuilder:resource:path=defaultprivileges
type DefaultPrivileges struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   DefaultPrivilegesSpec   `json:"spec"`
	Status DefaultPrivilegesStatus `json:"status,omitempty"`
}

// DefaultPrivilegesSpec is what is asked for.
type DefaultPrivilegesSpec struct {
	ForProvider DefaultPrivilegesParameters `json:"forProvider"`
}

// DefaultPrivilegesStatus is what was found.
type DefaultPrivilegesStatus struct {
	AtProvider DefaultPrivilegesObservation `json:"atProvider,omitempty"`
}

// DefaultPrivilegesParameters describe default privileges.
type DefaultPrivilegesParameters struct {
	// Role receives the privileges. The name public stands for every role.
	Role string `json:"role,omitempty"`
	// TargetRole is the role that creates the objects.
	TargetRole string `json:"targetRole"`
	// ObjectType is the sort of object.
	// +kubebuilder:validation:Enum=table;sequence;function;schema;type
	ObjectType string `json:"objectType"`
	// Privileges are SQL's, such as SELECT or ALL.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Pattern=`^[A-Z]+( [A-Z]+)*$`
	Privileges []string `json:"privileges,omitempty"`
	// WithOption, if GRANT, lets the role pass the privileges on. ADMIN is for memberships, and is refused.
	// +kubebuilder:validation:Enum=ADMIN;GRANT
	WithOption string `json:"withOption,omitempty"`
	// Database is where the objects are created. Without it, that is the ProviderConfig's defaultDatabase.
	Database string `json:"database,omitempty"`
	// Schema is where in it they are created. It is needed for every objectType except schema.
	Schema string `json:"schema,omitempty"`
}

// DefaultPrivilegesObservation is default privileges as the server describes them.
type DefaultPrivilegesObservation struct {
	// Privileges are those asked for that are in force, with ALL spelled out.
	Privileges []string `json:"privileges,omitempty"`
}
