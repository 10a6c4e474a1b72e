package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/resource"
)

// A ProviderConfig says how to sign in to one Azure subscription.
//
// +kubebuilder:printcolumn:name="SOURCE",type=string,JSONPath=".spec.credentials.source",priority=1
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is an identity and a subscription. Each ID here wins over the one in the credentials.
type ProviderConfigSpec struct {
	Credentials Credentials `json:"credentials"`
	// The application or user-assigned identity to sign in as.
	ClientID string `json:"clientID,omitempty"`
	// The subscription that holds the resources.
	SubscriptionID string `json:"subscriptionID,omitempty"`
	// The Microsoft Entra tenant to sign in to.
	TenantID string `json:"tenantID,omitempty"`
	// Where a managed identity gets its tokens, if not from the machine's metadata service.
	MSIEndpoint string `json:"msiEndpoint,omitempty"`
	// The cloud: public, which is the default, usgovernment or china.
	Environment string `json:"environment,omitempty"`
	// The token for the source OIDCTokenFile. The default is the file that AZURE_FEDERATED_TOKEN_FILE names.
	OIDCTokenFilePath string `json:"oidcTokenFilePath,omitempty"`
	// Reach blobs and queues as the identity, not with a storage account's keys.
	StorageUseAzureAD *bool `json:"storageUseAzureAD,omitempty"`
	// Switches of the provider's behaviour.
	Features *Features `json:"features,omitempty"`
}

// The sources of credentials that only Azure has.
const (
	SourceUserAssigned   = "UserAssignedManagedIdentity"
	SourceSystemAssigned = "SystemAssignedManagedIdentity"
	SourceOIDCTokenFile  = "OIDCTokenFile"
)

// Credentials are the identity to use.
type Credentials struct {
	// Secret and Filesystem hold a service principal as JSON. The others are identities of the control plane.
	// A namespaced config may use only Secret.
	// +kubebuilder:validation:Enum=Secret;UserAssignedManagedIdentity;SystemAssignedManagedIdentity;OIDCTokenFile;Filesystem
	Source string `json:"source"`
	// For the source Filesystem.
	FS *resource.FilePath `json:"fs,omitempty"`
}

// Features are grouped by the kind that they affect.
type Features struct {
	PostgreSQLFlexibleServer *FlexibleServerFeatures `json:"postgreSQLFlexibleServer,omitempty"`
}

// FlexibleServerFeatures are for PostgreSQL flexible servers.
type FlexibleServerFeatures struct {
	// Restart a server when a setting changes that takes effect only at a start. The default is true.
	RestartServerOnConfigurationValueChange *bool `json:"restartServerOnConfigurationValueChange,omitempty"`
}
