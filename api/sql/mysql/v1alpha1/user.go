package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A User is an account on a MySQL or MariaDB server. Its external name is user@host, or user for any host.
type User struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   UserSpec   `json:"spec"`
	Status UserStatus `json:"status,omitempty"`
}

// UserStatus is what was found.
type UserStatus struct {
	AtProvider UserObservation `json:"atProvider,omitempty"`
}

// UserSpec is what is asked for.
type UserSpec struct {
	ForProvider UserParameters `json:"forProvider"`
}

// UserParameters describe an account.
type UserParameters struct {
	Logging `json:",inline"`
	// AuthenticationPlugin lets the account sign in by other means than a password.
	AuthenticationPlugin *AuthenticationPlugin `json:"authenticationPlugin,omitempty"`
	// ResourceOptions limit how much it may do.
	ResourceOptions ResourceOptions `json:"resourceOptions,omitempty"`
}

// An AuthenticationPlugin is one that the server has installed.
type AuthenticationPlugin struct {
	// Name is the plugin's, such as AWSAuthenticationPlugin.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// AuthString is handed to the plugin.
	AuthString *string `json:"authString,omitempty"`
}

// ResourceOptions are an account's limits. Zero lifts one.
type ResourceOptions struct {
	// +kubebuilder:validation:Minimum=0
	MaxQueriesPerHour *int32 `json:"maxQueriesPerHour,omitempty"`
	// +kubebuilder:validation:Minimum=0
	MaxUpdatesPerHour *int32 `json:"maxUpdatesPerHour,omitempty"`
	// +kubebuilder:validation:Minimum=0
	MaxConnectionsPerHour *int32 `json:"maxConnectionsPerHour,omitempty"`
	// MaxUserConnections is the most sessions at once.
	// +kubebuilder:validation:Minimum=0
	MaxUserConnections *int32 `json:"maxUserConnections,omitempty"`
}

// UserObservation is an account as the server describes it.
type UserObservation struct {
	// ResourceOptionsAsClauses are its limits in SQL's words, such as MAX_USER_CONNECTIONS 10.
	ResourceOptionsAsClauses []string `json:"resourceOptionsAsClauses,omitempty"`
	// AuthenticationPlugin has only its name, since the rest may be a password's hash.
	AuthenticationPlugin *AuthenticationPlugin `json:"authenticationPlugin,omitempty"`
}
