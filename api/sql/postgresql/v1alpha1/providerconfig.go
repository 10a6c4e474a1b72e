package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/sql"
)

// A ProviderConfig says how to reach a PostgreSQL server.
//
// +kubebuilder:printcolumn:name="SECRET-NAME",type=string,JSONPath=".spec.credentials.connectionSecretRef.name",priority=1
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is a server and how to connect to it.
type ProviderConfigSpec struct {
	// Credentials name a Secret with the keys endpoint, port, username and password, and optionally ca.crt.
	Credentials Credentials `json:"credentials"`
	// DefaultDatabase is the database to connect to for work that belongs to no other.
	// +kubebuilder:default=postgres
	DefaultDatabase string `json:"defaultDatabase,omitempty"`
	// SSLMode is whether to encrypt (require), also check the server's certificate (verify-ca), and also check that
	// the certificate is for the endpoint (verify-full).
	// +kubebuilder:validation:Enum=disable;require;verify-ca;verify-full
	// +kubebuilder:default=verify-full
	SSLMode string `json:"sslMode,omitempty"`
}

// Credentials say where the address and login are kept.
type Credentials struct {
	// Source has one possible value.
	// +kubebuilder:validation:Enum=PostgreSQLConnectionSecret
	Source string `json:"source"`
	// SecretKeyMapping is for a Secret whose keys have other names.
	SecretKeyMapping sql.SecretKeyMapping `json:"secretKeyMapping,omitempty"`
}
