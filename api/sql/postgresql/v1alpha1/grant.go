package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Grant gives a role privileges on a database or on things in one, or makes it a member of another role.
//
// +kubebuilder:printcolumn:name="ROLE",type=string,JSONPath=".spec.forProvider.role"
// +kubebuilder:printcolumn:name="MEMBER OF",type=string,JSONPath=".spec.forProvider.memberOf"
// +kubebuilder:printcolumn:name="DATABASE",type=string,JSONPath=".spec.forProvider.database"
// +kubebuilder:printcolumn:name="PRIVILEGES",type=string,JSONPath=".spec.forProvider.privileges"
type Grant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GrantSpec   `json:"spec"`
	Status GrantStatus `json:"status,omitempty"`
}

// GrantSpec is what is asked for.
type GrantSpec struct {
	ForProvider GrantParameters `json:"forProvider"`
}

// GrantStatus is what was found.
type GrantStatus struct {
	AtProvider GrantObservation `json:"atProvider,omitempty"`
}

// GrantParameters describe a grant. It has either memberOf, or privileges and what they are on.
type GrantParameters struct {
	// Role receives the grant. The name public stands for every role.
	Role string `json:"role,omitempty"`
	// Privileges are SQL's, such as CONNECT, SELECT or ALL.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Pattern=`^[A-Z]+( [A-Z]+)*$`
	Privileges []string `json:"privileges,omitempty"`
	// WithOption lets the role pass the grant on: GRANT for privileges, ADMIN for a membership.
	// +kubebuilder:validation:Enum=ADMIN;GRANT
	WithOption string `json:"withOption,omitempty"`

	// MemberOf is the role to join.
	MemberOf string `json:"memberOf,omitempty"`
	// WithInherit says whether the member has that role's privileges without SET ROLE. It needs PostgreSQL 16.
	WithInherit *bool `json:"withInherit,omitempty"`

	// Database is what the privileges are on, or where the things that they are on are found.
	Database string `json:"database,omitempty"`
	// RevokePublicOnDB takes away what every role may do with the database by default, which includes connecting.
	// It is only for a grant on the database itself, and is not undone when the grant is deleted.
	RevokePublicOnDB bool `json:"revokePublicOnDb,omitempty"`
	// Schema is what the privileges are on, or where the tables, sequences or routines are found.
	Schema string `json:"schema,omitempty"`
	// Tables are tables or views in the schema.
	Tables []string `json:"tables,omitempty"`
	// Columns narrows the grant to these columns of each table.
	Columns []string `json:"columns,omitempty"`
	// Sequences are sequences in the schema.
	Sequences []string `json:"sequences,omitempty"`
	// Routines are functions or procedures in the schema.
	Routines []Routine `json:"routines,omitempty"`
	// ForeignDataWrappers are wrappers in the database.
	ForeignDataWrappers []string `json:"foreignDataWrappers,omitempty"`
	// ForeignServers are foreign servers in the database.
	ForeignServers []string `json:"foreignServers,omitempty"`
}

// A Routine names a function or procedure.
type Routine struct {
	// Name is without the schema.
	Name string `json:"name,omitempty"`
	// Arguments are the types of its input arguments, in order.
	Arguments []string `json:"args,omitempty"`
}

// GrantObservation is a grant as the server describes it.
type GrantObservation struct {
	// Privileges are those asked for that the role holds, with ALL spelled out.
	Privileges []string `json:"privileges,omitempty"`
}
