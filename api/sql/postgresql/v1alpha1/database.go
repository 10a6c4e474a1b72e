package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Database is a database on a PostgreSQL server, named by its external name.
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   DatabaseSpec   `json:"spec"`
	Status DatabaseStatus `json:"status,omitempty"`
}

// DatabaseSpec is what is asked for.
type DatabaseSpec struct {
	ForProvider DatabaseParameters `json:"forProvider"`
}

// DatabaseStatus is what was found.
type DatabaseStatus struct {
	AtProvider DatabaseObservation `json:"atProvider,omitempty"`
}

// DatabaseParameters describe a database. The text DEFAULT in a field leaves the choice to the server.
type DatabaseParameters struct {
	// Owner is the role that the database belongs to. Without it, that is the ProviderConfig's user.
	Owner *string `json:"owner,omitempty"`
	// Template is the database to start as a copy of. It counts only at creation.
	Template *string `json:"template,omitempty"`
	// Strategy is how the template is copied. It counts only at creation, and needs PostgreSQL 15.
	// +kubebuilder:validation:Enum=WAL_LOG;FILE_COPY
	Strategy *string `json:"strategy,omitempty"`
	// Encoding is the character set, by name or number. Changing it replaces the database.
	Encoding *string `json:"encoding,omitempty"`
	// LCCollate is the locale that sorts text. Changing it replaces the database.
	LCCollate *string `json:"lcCollate,omitempty"`
	// LCCType is the locale that tells letters, digits and case. Changing it replaces the database.
	LCCType *string `json:"lcCType,omitempty"`
	// Tablespace is where the files are kept. They can be moved only while nobody is connected.
	Tablespace *string `json:"tablespace,omitempty"`
	// AllowConnections shuts everybody out when false.
	AllowConnections *bool `json:"allowConnections,omitempty"`
	// ConnectionLimit is the most sessions at once, or -1 for any number.
	// +kubebuilder:validation:Minimum=-1
	ConnectionLimit *int32 `json:"connectionLimit,omitempty"`
	// IsTemplate lets every role that may create databases copy this one.
	IsTemplate *bool `json:"isTemplate,omitempty"`
}

// DatabaseObservation is a database as the server describes it.
type DatabaseObservation struct {
	Owner      string `json:"owner,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	LCCollate  string `json:"lcCollate,omitempty"`
	LCCType    string `json:"lcCType,omitempty"`
	Tablespace string `json:"tablespace,omitempty"`
	// +optional
	AllowConnections bool `json:"allowConnections"`
	// +optional
	ConnectionLimit int32 `json:"connectionLimit"`
	// +optional
	IsTemplate bool `json:"isTemplate"`
}
