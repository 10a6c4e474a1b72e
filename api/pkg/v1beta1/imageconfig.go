package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	v1 "github.com/monoplane/monoplane/api/pkg/v1"
)

// An ImageConfig has settings for all packages whose references begin alike, dependencies included.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=crossplane
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ImageConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which packages, and their settings.
	Spec ImageConfigSpec `json:"spec,omitempty"`
}

// ImageConfigSpec holds four settings. For each, the ImageConfig with the longest matching prefix counts.
type ImageConfigSpec struct {
	// The references that this is for.
	// +kubebuilder:validation:MinItems=1
	MatchImages []ImageMatch `json:"matchImages"`
	// Pull from somewhere else. The other settings are matched against the result.
	RewriteImage *ImageRewrite `json:"rewriteImage,omitempty"`
	// How to reach the registry.
	Registry *RegistryConfig `json:"registry,omitempty"`
	// Whose signature an image must bear.
	Verification *ImageVerification `json:"verification,omitempty"`
	// How the program is run.
	Runtime *ImageRuntime `json:"runtime,omitempty"`
}

// An ImageMatch picks references.
type ImageMatch struct {
	// How to compare.
	// +kubebuilder:default=Prefix
	// +kubebuilder:validation:Enum=Prefix
	Type string `json:"type,omitempty"`
	// The text that a reference begins with, compared letter by letter.
	Prefix string `json:"prefix"`
}

// An ImageRewrite moves references to another registry or path.
type ImageRewrite struct {
	// The text that takes the place of the prefix that matched.
	Prefix string `json:"prefix"`
}

// RegistryConfig says how to reach a registry.
type RegistryConfig struct {
	// How to sign in.
	Authentication *RegistryAuthentication `json:"authentication,omitempty"`
}

// RegistryAuthentication says how to sign in to a registry.
type RegistryAuthentication struct {
	// A Secret in the plane's namespace, used beside the package's own pull secrets.
	PullSecretRef apiextensions.NameReference `json:"pullSecretRef"`
}

// ImageRuntime says how a package's program is run.
type ImageRuntime struct {
	// The DeploymentRuntimeConfig to use in place of the one that the package names.
	ConfigRef *v1.RuntimeConfigReference `json:"configRef,omitempty"`
}

// ImageVerification says whose signature an image must bear.
type ImageVerification struct {
	// The format of the signatures.
	// +kubebuilder:validation:Enum=Cosign
	Provider string `json:"provider"`
	// The signers to accept.
	Cosign *CosignVerification `json:"cosign,omitempty"`
}

// CosignVerification lists signers.
type CosignVerification struct {
	// An image passes if any one of these vouches for it.
	Authorities []CosignAuthority `json:"authorities"`
}

// A CosignAuthority is a signer, known by a key or by an identity.
type CosignAuthority struct {
	// What messages call the signer.
	Name string `json:"name"`
	// The signer's public key.
	Key *CosignKey `json:"key,omitempty"`
	// The signer's identity, as Sigstore certifies it.
	Keyless *CosignKeyless `json:"keyless,omitempty"`
	// Statements that the signer must have made about the image, in place of a plain signature.
	Attestations []CosignAttestation `json:"attestations,omitempty"`
}

// A CosignKey is a public key in a Secret.
type CosignKey struct {
	// Where the key is, in PEM.
	SecretRef SecretKeyReference `json:"secretRef"`
	// The hash that was signed.
	// +kubebuilder:default=sha256
	// +optional
	HashAlgorithm string `json:"hashAlgorithm,omitempty"`
}

// A SecretKeyReference points at one value of a Secret in the plane's namespace.
type SecretKeyReference struct {
	// The Secret's name.
	Name string `json:"name"`
	// The key of the value.
	Key string `json:"key"`
}

// CosignKeyless lists identities.
type CosignKeyless struct {
	// The certificate must be for one of these.
	Identities []CosignIdentity `json:"identities"`
	// Accept a certificate that has no proof of having been logged.
	InsecureIgnoreSCT bool `json:"insecureIgnoreSCT,omitempty"`
}

// A CosignIdentity is an account at an OIDC issuer.
type CosignIdentity struct {
	// The issuer's URL.
	Issuer string `json:"issuer,omitempty"`
	// A regular expression for the issuer's URL.
	IssuerRegExp string `json:"issuerRegExp,omitempty"`
	// The account, such as an email address or a workflow's URL.
	Subject string `json:"subject,omitempty"`
	// A regular expression for the account.
	SubjectRegExp string `json:"subjectRegExp,omitempty"`
}

// A CosignAttestation is a signed statement.
type CosignAttestation struct {
	// What messages call the statement.
	Name string `json:"name"`
	// The in-toto predicate type that it has.
	PredicateType string `json:"predicateType,omitempty"`
}
