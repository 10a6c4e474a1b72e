// Package helm holds the kinds of the provider helm.
//
// Each type has only its kind's own fields. Policies, conditions and the like are added when it is served.
//
// +groupName=helm.crossplane.io
// +versionName=v1beta1
package helm

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/kubernetes"
)

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds what controller-gen makes of this package's types.
//
//go:embed schemas/*.yaml
var Schemas embed.FS

// A ProviderConfig says how to reach a Kubernetes cluster. Its credentials are a kubeconfig, or with the source
// InjectedIdentity, the control plane's own.
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec kubernetes.ProviderConfigSpec `json:"spec"`
}

// A Release is a chart that is installed in a cluster. Its external name is the release's name.
//
// +kubebuilder:printcolumn:name="CHART",type=string,JSONPath=".spec.forProvider.chart.name"
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.atProvider.version"
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".status.atProvider.state"
// +kubebuilder:printcolumn:name="REVISION",type=integer,JSONPath=".status.atProvider.revision"
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ReleaseSpec   `json:"spec"`
	Status ReleaseStatus `json:"status,omitempty"`
}

// ReleaseStatus is what was found.
type ReleaseStatus struct {
	AtProvider ReleaseObservation `json:"atProvider,omitempty"`
}

// ReleaseSpec is what is asked for.
type ReleaseSpec struct {
	ForProvider ReleaseParameters `json:"forProvider"`
	// RollbackLimit is how many times a failed install or upgrade is tried again, each time after a rollback
	// if there is a revision to go back to. Without it, a failed release waits for a change to the spec.
	// +kubebuilder:validation:Minimum=0
	RollbackLimit int32 `json:"rollbackLimit,omitempty"`
	// ConnectionDetails fill the connection Secret from the release's objects.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`
}

// ReleaseParameters describe a release.
type ReleaseParameters struct {
	Chart Chart `json:"chart"`
	// Namespace is where it is installed. A namespaced Release defaults to its own.
	Namespace string `json:"namespace,omitempty"`
	// SkipCreateNamespace leaves it to somebody else to create that.
	SkipCreateNamespace bool `json:"skipCreateNamespace,omitempty"`
	// SkipCRDs leaves out the chart's folder crds.
	SkipCRDs bool `json:"skipCRDs,omitempty"`
	// Wait counts an install or upgrade as done only once its objects are ready.
	Wait bool `json:"wait,omitempty"`
	// WaitTimeout bounds that wait, and the one for hooks. The default is 5m.
	WaitTimeout string `json:"waitTimeout,omitempty"`

	// ValuesFrom are files of values, by default under the key values.yaml. Each overrides those before it.
	ValuesFrom []ValueSource `json:"valuesFrom,omitempty"`
	// Values override those.
	Values *runtime.RawExtension `json:"values,omitempty"`
	// Set overrides single values.
	Set []Setting `json:"set,omitempty"`
	// PatchesFrom are files, by default under the key patch.yaml, that list Kustomize patches under "patches".
	PatchesFrom []ValueSource `json:"patchesFrom,omitempty"`

	// InsecureSkipTLSVerify accepts any certificate from where the chart is.
	InsecureSkipTLSVerify bool `json:"insecureSkipTLSVerify,omitempty"`
	// PlainHTTP reaches an OCI registry without TLS.
	PlainHTTP bool `json:"plainHTTP,omitempty"`
	// TakeOwnership takes over objects that exist already, in the first install or upgrade.
	TakeOwnership bool `json:"takeOwnership,omitempty"`
	// SSAForceConflicts overrules other managers of the fields that the chart sets.
	SSAForceConflicts bool `json:"ssaForceConflicts,omitempty"`
	// MaxHistory is how many revisions are kept, or 0 for all. The default is 20.
	// +kubebuilder:validation:Minimum=0
	MaxHistory *int32 `json:"maxHistory,omitempty"`
}

// A Chart is given by repository and name, or by URL.
type Chart struct {
	// Repository starts with https://, http:// or oci://.
	Repository string `json:"repository,omitempty"`
	Name       string `json:"name,omitempty"`
	// Version is one version, or a range. Without it the newest is installed, and written here.
	Version string `json:"version,omitempty"`
	// URL is the address of the chart's archive, or starts with oci://.
	URL string `json:"url,omitempty"`
	// Digest pins a chart in an OCI registry.
	// +kubebuilder:validation:Pattern=`^sha256:[a-f0-9]{64}$`
	Digest string `json:"digest,omitempty"`
	// PullSecretRef names a Secret with the keys username and password.
	PullSecretRef ObjectRef `json:"pullSecretRef,omitempty"`
}

// An ObjectRef names a Secret or ConfigMap of the control plane.
type ObjectRef struct {
	Name string `json:"name,omitempty"`
	// Namespace is needed by a cluster-scoped Release. A namespaced one reads only its own.
	Namespace string `json:"namespace,omitempty"`
}

// A ValueSource names a value in one of two ways.
type ValueSource struct {
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
	SecretKeyRef    *KeyRef `json:"secretKeyRef,omitempty"`
}

// A KeyRef is one key of an object.
type KeyRef struct {
	ObjectRef `json:",inline"`
	Key       string `json:"key,omitempty"`
	// Optional goes on without a value that is not there.
	Optional bool `json:"optional,omitempty"`
}

// A Setting is one value, as for --set.
type Setting struct {
	Name      string       `json:"name"`
	Value     string       `json:"value,omitempty"`
	ValueFrom *ValueSource `json:"valueFrom,omitempty"`
}

// A ConnectionDetail is one field of one of the release's objects. A Secret's data is decoded.
type ConnectionDetail struct {
	kubernetes.ConnectionDetail `json:",inline"`
	// SkipPartOfReleaseCheck allows an object that the release did not make.
	SkipPartOfReleaseCheck bool `json:"skipPartOfReleaseCheck,omitempty"`
}

// ReleaseObservation is the newest revision.
type ReleaseObservation struct {
	// State is such as deployed, failed or pending-upgrade.
	State              string `json:"state,omitempty"`
	ReleaseDescription string `json:"releaseDescription,omitempty"`
	Revision           int    `json:"revision,omitempty"`
	// Version is the chart's.
	Version string `json:"version,omitempty"`
	// Digest is the one that the chart was pinned to.
	Digest string `json:"digest,omitempty"`
	// OwnershipTaken is set once takeOwnership has had its effect.
	OwnershipTaken bool `json:"ownershipTaken,omitempty"`
}
