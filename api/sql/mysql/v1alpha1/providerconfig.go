package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/sql"
)

// A ProviderConfig says how to reach a MySQL or MariaDB server.
//
// +kubebuilder:printcolumn:name="SECRET-NAME",type=string,JSONPath=".spec.credentials.connectionSecretRef.name",priority=1
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is a server and how to connect to it.
type ProviderConfigSpec struct {
	// Credentials name a Secret with the keys endpoint, port, username and password.
	Credentials Credentials `json:"credentials"`
	// TLS is whether to encrypt if the server offers it (preferred, the default), always (skip-verify), always and
	// with a check of the server's certificate ("true"), or as tlsConfig says (custom).
	// +kubebuilder:validation:Enum="true";skip-verify;preferred;custom
	TLS string `json:"tls,omitempty"`
	// TLSConfig goes with tls: custom.
	TLSConfig *TLSConfig `json:"tlsConfig,omitempty"`
}

// PEM has a secretRef to text in that format.
type PEM struct{}

// TLSConfig is whom to trust, and how to prove who we are.
type TLSConfig struct {
	CACert     *PEM `json:"caCert,omitempty"`
	ClientCert *PEM `json:"clientCert,omitempty"`
	ClientKey  *PEM `json:"clientKey,omitempty"`
	// InsecureSkipVerify accepts any certificate from the server.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// Credentials say where the address and login are kept.
type Credentials struct {
	// Source has one possible value.
	// +kubebuilder:validation:Enum=MySQLConnectionSecret
	Source string `json:"source"`
	// SecretKeyMapping is for a Secret whose keys have other names.
	SecretKeyMapping sql.SecretKeyMapping `json:"secretKeyMapping,omitempty"`
}
