package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Database is a database on a MySQL or MariaDB server, named by its external name.
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   DatabaseSpec   `json:"spec"`
	Status DatabaseStatus `json:"status,omitempty"`
}

// DatabaseStatus is what was found.
type DatabaseStatus struct {
	AtProvider DatabaseObservation `json:"atProvider,omitempty"`
}

// DatabaseSpec is what is asked for.
type DatabaseSpec struct {
	ForProvider DatabaseParameters `json:"forProvider"`
}

// Logging is what all kinds say about the binary log.
type Logging struct {
	// BinLog, if false, keeps the statements for this resource out of the binary log, and so from replicas.
	BinLog *bool `json:"binlog,omitempty"`
}

// DatabaseParameters describe a database.
type DatabaseParameters struct {
	Logging `json:",inline"`
	// DefaultCharacterSet is what tables get unless they name their own, such as utf8mb4.
	DefaultCharacterSet string `json:"defaultCharacterSet,omitempty"`
	// DefaultCollation is how their text is compared, such as utf8mb4_bin.
	DefaultCollation string `json:"defaultCollation,omitempty"`
}

// DatabaseObservation is a database as the server describes it.
type DatabaseObservation struct {
	DefaultCharacterSet string `json:"defaultCharacterSet,omitempty"`
	DefaultCollation    string `json:"defaultCollation,omitempty"`
}
