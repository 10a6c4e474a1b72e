package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/resource"
)

// A ProviderConfig says how to sign in to one AWS account.
//
// +kubebuilder:printcolumn:name="SOURCE",type=string,JSONPath=".spec.credentials.source",priority=1
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is an identity, and where to reach AWS with it.
type ProviderConfigSpec struct {
	Credentials Credentials `json:"credentials"`
	// Roles to assume, each with the one before it. The last decides the account.
	AssumeRoleChain []Role `json:"assumeRoleChain,omitempty"`
	// For an emulator, a private endpoint or a partition other than aws.
	Endpoint *Endpoint `json:"endpoint,omitempty"`
	// Do not try the credentials when connecting.
	SkipCredentialsValidation bool `json:"skip_credentials_validation,omitempty"`
	// Accept a region that the provider does not know.
	SkipRegionValidation bool `json:"skip_region_validation,omitempty"`
	// Put a bucket's name in the path of a request, not in its host name.
	S3UsePathStyle bool `json:"s3_use_path_style,omitempty"`
	// Instance metadata is never asked, so false means the same as true.
	SkipMetadataAPICheck bool `json:"skip_metadata_api_check,omitempty"`
	// Keep the provider from looking up the account for the ARNs that it puts together itself. With a Static endpoint,
	// STS is not asked at all: the URL stands for the account, whose ID is taken to be 000000000000.
	SkipRequestingAccountID bool `json:"skip_requesting_account_id,omitempty"`
}

// The sources of credentials that only AWS has.
const (
	SourceIRSA        = "IRSA"
	SourceWebIdentity = "WebIdentity"
	SourcePodIdentity = "PodIdentity"
)

// Credentials are the identity to start from.
type Credentials struct {
	// Secret reads an AWS credentials file from secretRef. IRSA and PodIdentity use what EKS gives the control plane's
	// pod, and WebIdentity trades a token for a role. A namespaced config may use only Secret.
	// +kubebuilder:validation:Enum=Secret;IRSA;WebIdentity;PodIdentity
	Source string `json:"source"`
	// For the source WebIdentity.
	WebIdentity *WebIdentity `json:"webIdentity,omitempty"`
}

// WebIdentity is a role that trusts an OpenID Connect token.
type WebIdentity struct {
	// The role to assume.
	RoleARN string `json:"roleARN"`
	// What CloudTrail calls the session.
	RoleSessionName string `json:"roleSessionName,omitempty"`
	// Where the token is. The default is the file that AWS_WEB_IDENTITY_TOKEN_FILE names.
	TokenConfig *TokenConfig `json:"tokenConfig,omitempty"`
}

// TokenConfig is where a token is kept.
type TokenConfig struct {
	// +kubebuilder:validation:Enum=Secret;Filesystem
	Source string `json:"source"`
	// For the source Filesystem.
	FS *resource.FilePath `json:"fs,omitempty"`
}

// A Role is one step of a chain.
type Role struct {
	// The role to assume.
	RoleARN string `json:"roleARN"`
	// The value that the role's trust policy expects in sts:ExternalId.
	ExternalID string `json:"externalID,omitempty"`
	// Tags for the session.
	Tags []Tag `json:"tags,omitempty"`
	// The keys of those tags that later sessions of the chain keep.
	TransitiveTagKeys []string `json:"transitiveTagKeys,omitempty"`
}

// A Tag is a session tag.
type Tag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// An Endpoint takes the place of AWS's public addresses.
type Endpoint struct {
	URL URL `json:"url"`
	// The services to reach at the URL, by the Terraform provider's names for them. STS is always among them.
	// Without a list, all are.
	Services []string `json:"services,omitempty"`
	// Keep a bucket's name out of the host name, as s3_use_path_style does.
	HostnameImmutable bool `json:"hostnameImmutable,omitempty"`
	// The partition that the account is in.
	// +kubebuilder:validation:Enum=aws;aws-cn;aws-us-gov;aws-eusc;aws-iso;aws-iso-b;aws-iso-e;aws-iso-f
	PartitionID string `json:"partitionId,omitempty"`
	// The region to sign for when a request belongs to no regional resource.
	SigningRegion string `json:"signingRegion,omitempty"`
	// Custom says that the URL is used as it is written, which it always is.
	// +kubebuilder:validation:Enum=Custom
	Source string `json:"source,omitempty"`
}

// URLStatic is the type of a URL that is written out.
const URLStatic = "Static"

// A URL is the address of an endpoint.
//
// +kubebuilder:validation:XValidation:rule="(self.type == 'Static') == has(self.static)",message="the type Static needs static, and Auto takes none"
type URL struct {
	// Static is the address in static. Auto is AWS's own, in the partition.
	// +kubebuilder:validation:Enum=Static;Auto
	Type string `json:"type"`
	// Such as http://localhost:4566.
	// +kubebuilder:validation:Pattern=`^https?://.+`
	Static string `json:"static,omitempty"`
}
