package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// Labels and the finalizer of a revision.
const (
	// LabelPackage holds the name of the package that a revision belongs to.
	LabelPackage = "pkg.crossplane.io/package"
	// LabelProviderFamily is the same on providers that may read each other's kinds.
	LabelProviderFamily = "pkg.crossplane.io/provider-family"
	RevisionFinalizer   = "revision.pkg.crossplane.io"
)

// AnnotationDigest ties a revision to one image, wherever its tag moves.
const AnnotationDigest = "monoplane.dev/digest"

// The conditions of a revision.
const (
	// TypeRevisionHealthy says that the image was accepted, and that an active revision's objects are in place.
	TypeRevisionHealthy = "RevisionHealthy"
	// TypeRuntimeHealthy says that the image's program is running.
	TypeRuntimeHealthy = "RuntimeHealthy"
	// TypeVerified is there, and False, while the image lacks a signature that is asked for.
	TypeVerified = "Verified"
)

// ReasonVerificationFailed is that of TypeVerified.
const ReasonVerificationFailed = "SignatureVerificationFailed"

// Values of spec.desiredState.
const (
	StateActive   = "Active"
	StateInactive = "Inactive"
)

// Capabilities that a package can declare. Case and punctuation do not count when they are compared.
const (
	CapabilitySafeStart   = "safe-start"
	CapabilityComposition = "composition"
	CapabilityOperation   = "operation"
)

// A ConfigurationRevision is one image of a Configuration. The plane makes these.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkgrev}
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='RevisionHealthy')].status"
// +kubebuilder:printcolumn:name="IMAGE",type=string,JSONPath=".spec.image"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".spec.desiredState"
// +kubebuilder:printcolumn:name="REVISION",type=integer,JSONPath=".spec.revision"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ConfigurationRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which image this is, and whether it is in use.
	Spec RevisionSpec `json:"spec"`
	// What the image holds, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status RevisionStatus `json:"status,omitempty"`
}

// A ProviderRevision is one image of a Provider. The plane makes these.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkgrev}
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='RevisionHealthy')].status"
// +kubebuilder:printcolumn:name="RUNTIME",type=string,JSONPath=".status.conditions[?(@.type=='RuntimeHealthy')].status"
// +kubebuilder:printcolumn:name="IMAGE",type=string,JSONPath=".spec.image"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".spec.desiredState"
// +kubebuilder:printcolumn:name="REVISION",type=integer,JSONPath=".spec.revision"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ProviderRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which image this is, and whether it is in use.
	Spec RuntimeRevisionSpec `json:"spec"`
	// What the image holds, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status RuntimeRevisionStatus `json:"status,omitempty"`
}

// A FunctionRevision is one image of a Function. The plane makes these.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,pkgrev}
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='RevisionHealthy')].status"
// +kubebuilder:printcolumn:name="RUNTIME",type=string,JSONPath=".status.conditions[?(@.type=='RuntimeHealthy')].status"
// +kubebuilder:printcolumn:name="IMAGE",type=string,JSONPath=".spec.image"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".spec.desiredState"
// +kubebuilder:printcolumn:name="REVISION",type=integer,JSONPath=".spec.revision"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type FunctionRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which image this is, and whether it is in use.
	Spec RuntimeRevisionSpec `json:"spec"`
	// What the image holds, and whether it is well.
	// +kubebuilder:default={"observedGeneration":-1}
	Status FunctionRevisionStatus `json:"status,omitempty"`
}

// RevisionSpec is what all revisions have. But for the state, it follows the package.
type RevisionSpec struct {
	// Active or Inactive. Set it yourself where the package's revisionActivationPolicy is Manual.
	DesiredState string `json:"desiredState"`
	// The OCI reference, as the package wrote it.
	Image string `json:"image"`
	// The revision's place in the package's history. The highest is the one last asked for.
	Revision int64 `json:"revision"`
	// When to pull the image.
	// +kubebuilder:default=IfNotPresent
	PackagePullPolicy string `json:"packagePullPolicy,omitempty"`
	// Secrets in the plane's namespace that hold credentials for the registry.
	PackagePullSecrets []apiextensions.NameReference `json:"packagePullSecrets,omitempty"`
	// Accept the image even if it asks for another version of Crossplane.
	// +kubebuilder:default=false
	IgnoreCrossplaneConstraints bool `json:"ignoreCrossplaneConstraints,omitempty"`
	// Leave the image's dependencies for someone else to install.
	// +kubebuilder:default=false
	SkipDependencyResolution bool `json:"skipDependencyResolution,omitempty"`
	// Labels for the objects that the image brings.
	CommonLabels map[string]string `json:"commonLabels,omitempty"`
	// Annotations for the objects that the image brings.
	CommonAnnotations map[string]string `json:"commonAnnotations,omitempty"`
}

// RuntimeRevisionSpec is the spec of a revision that has a program.
type RuntimeRevisionSpec struct {
	RevisionSpec `json:",inline"`
	RuntimeSpec  `json:",inline"`
	TLSSecrets   `json:",inline"`
}

// TLSSecrets name a program's certificates. Crossplane has kept them in the spec, and in the status.
type TLSSecrets struct {
	// The Secret in the plane's namespace with the certificate that the program serves.
	TLSServerSecretName string `json:"tlsServerSecretName,omitempty"`
	// The Secret in the plane's namespace with the certificate that the program calls others with.
	TLSClientSecretName string `json:"tlsClientSecretName,omitempty"`
}

// RevisionStatus says what an image holds.
type RevisionStatus struct {
	apiextensions.ConditionedStatus `json:",inline"`

	// The objects that the revision brought.
	ObjectRefs []ObjectReference `json:"objectRefs,omitempty"`
	// How many packages it needs, directly or not.
	FoundDependencies int64 `json:"foundDependencies,omitempty"`
	// How many of those are installed.
	InstalledDependencies int64 `json:"installedDependencies,omitempty"`
	// How many of those are at a version that does not fit.
	InvalidDependencies int64 `json:"invalidDependencies,omitempty"`
	// The reference that is pulled, after an ImageConfig's rewrite.
	ResolvedImage string `json:"resolvedImage,omitempty"`
	// The digest of the image. It is set only while the image is accepted, its signature included, and so may be run.
	Digest string `json:"digest,omitempty"`
	// A hash of the verification settings that the image has passed.
	VerifiedWith string `json:"verifiedWith,omitempty"`
	// The image to run, where the package names one other than its own.
	RuntimeImage string `json:"runtimeImage,omitempty"`
	// The packages that it names as dependencies.
	Dependencies []RevisionDependency `json:"dependencies,omitempty"`
	// The ImageConfigs that had a say in the pull.
	AppliedImageConfigRefs []ImageConfigReference `json:"appliedImageConfigRefs,omitempty"`
	// What the package says it can do.
	Capabilities []string `json:"capabilities,omitempty"`
}

// A RevisionDependency is a package that a revision needs.
type RevisionDependency struct {
	// Provider, Configuration or Function.
	Kind string `json:"kind"`
	// The registry and repository.
	Package string `json:"package"`
	// A range of versions, or a digest.
	Version string `json:"version"`
}

// An ObjectReference names a cluster-scoped object.
type ObjectReference struct {
	apiextensions.TypeReference `json:",inline"`

	// The object's name.
	Name string `json:"name"`
	// The object's UID.
	UID types.UID `json:"uid,omitempty"`
}

// RuntimeRevisionStatus is the status of a revision that has a program.
type RuntimeRevisionStatus struct {
	RevisionStatus `json:",inline"`
	TLSSecrets     `json:",inline"`
}

// FunctionRevisionStatus also says where the function runs.
type FunctionRevisionStatus struct {
	RuntimeRevisionStatus `json:",inline"`

	// Where the running function is called.
	Endpoint string `json:"endpoint,omitempty"`
}
