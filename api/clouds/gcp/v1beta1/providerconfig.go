package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/resource"
)

// A ProviderConfig says how to sign in to one Google Cloud project.
//
// +kubebuilder:printcolumn:name="PROJECT-ID",type=string,JSONPath=".spec.projectID"
// +kubebuilder:printcolumn:name="SOURCE",type=string,JSONPath=".spec.credentials.source",priority=1
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is an identity and a project.
type ProviderConfigSpec struct {
	Credentials Credentials `json:"credentials"`
	// The project of each resource that names none of its own.
	// +kubebuilder:validation:MinLength=1
	ProjectID string `json:"projectID"`
	// Count requests against the resource's project, not against that of the credentials.
	UserProjectOverride *bool `json:"userProjectOverride,omitempty"`
	// With userProjectOverride, count them against this project.
	BillingProject string `json:"billingProject,omitempty"`
}

// The sources of credentials that only Google Cloud has.
const (
	SourceAccessToken = "AccessToken"
	SourceImpersonate = "ImpersonateServiceAccount"
)

// Credentials are the identity to use.
type Credentials struct {
	// Secret, Environment and Filesystem hold a JSON key. AccessToken reads an OAuth token from secretRef.
	// InjectedIdentity is the control plane's own, which ImpersonateServiceAccount uses to act as another account.
	// A namespaced config may use only Secret and AccessToken.
	// +kubebuilder:validation:Enum=Secret;AccessToken;ImpersonateServiceAccount;InjectedIdentity;Environment;Filesystem
	Source string `json:"source"`
	// For the source Environment.
	Env *resource.EnvironmentVariable `json:"env,omitempty"`
	// For the source Filesystem.
	FS *resource.FilePath `json:"fs,omitempty"`
	// For the source ImpersonateServiceAccount.
	ImpersonateServiceAccount *ServiceAccount `json:"impersonateServiceAccount,omitempty"`
}

// A ServiceAccount is one to act as.
type ServiceAccount struct {
	// Its email address.
	Name string `json:"name"`
}
