package v1alpha1

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "apiextensions.crossplane.io", Version: "v1alpha1"}

// The kinds that decide which kinds of a provider are served.
var (
	ManagedResourceDefinitionGroupVersionKind       = GroupVersion.WithKind("ManagedResourceDefinition")
	ManagedResourceActivationPolicyGroupVersionKind = GroupVersion.WithKind("ManagedResourceActivationPolicy")
)

// Values of a ManagedResourceDefinition's spec.state.
const (
	StateActive   = "Active"
	StateInactive = "Inactive"
)

// The condition of a ManagedResourceDefinition, and its reasons.
const (
	TypeEstablished   = "Established"
	ReasonEstablished = "EstablishedManagedResource"
	ReasonPending     = "PendingManagedResource"
	ReasonInactive    = "InactiveManagedResource"
	ReasonTerminating = "TerminatingManagedResource"
)

// The condition of a ManagedResourceActivationPolicy, and its reasons.
const (
	TypeHealthy     = "Healthy"
	ReasonHealthy   = "Running"
	ReasonUnhealthy = "EncounteredErrors"
)

// DefaultActivationPolicy is the name of the policy that a plane starts with.
const DefaultActivationPolicy = "default"

// A ManagedResourceDefinition is a kind that a provider offers. It gets a CustomResourceDefinition once it is active.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=mrd;mrds
// +kubebuilder:printcolumn:name="STATE",type=string,JSONPath=".spec.state"
// +kubebuilder:printcolumn:name="ESTABLISHED",type=string,JSONPath=".status.conditions[?(@.type=='Established')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ManagedResourceDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The kind, and whether to serve it.
	Spec ManagedResourceDefinitionSpec `json:"spec"`
	// Whether the kind is served.
	// +kubebuilder:default={"observedGeneration":-1}
	Status v1.ConditionedStatus `json:"status,omitempty"`
}

// ManagedResourceDefinitionSpec is a CustomResourceDefinition's spec, with a state.
// The parts that are only passed on have no schema here: they are checked when the kind is activated.
type ManagedResourceDefinitionSpec struct {
	// The kind's API group.
	Group string `json:"group"`
	// The kind's names, as in a CustomResourceDefinition.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Names extv1.CustomResourceDefinitionNames `json:"names"`
	// Whether objects of the kind are in namespaces.
	// +kubebuilder:default=Namespaced
	// +kubebuilder:validation:Enum=Cluster;Namespaced
	// +optional
	Scope extv1.ResourceScope `json:"scope,omitempty"`
	// The kind's versions, as in a CustomResourceDefinition.
	Versions []runtime.RawExtension `json:"versions"`
	// How objects are converted between versions, as in a CustomResourceDefinition.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Conversion *extv1.CustomResourceConversion `json:"conversion,omitempty"`
	// Passed on to the CustomResourceDefinition.
	PreserveUnknownFields bool `json:"preserveUnknownFields,omitempty"`
	// The keys that the kind writes to a connection Secret, for people to read.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`
	// Active to serve the kind. There is no way back to Inactive.
	// +kubebuilder:default=Inactive
	// +kubebuilder:validation:Enum=Active;Inactive
	// +kubebuilder:validation:XValidation:rule="oldSelf != 'Active' || self == 'Active'",message="an active kind may have instances, and cannot be made inactive"
	State string `json:"state,omitempty"`
}

// A ConnectionDetail describes one key of a connection Secret.
type ConnectionDetail struct {
	// The key.
	Name string `json:"name"`
	// What its value is.
	Description string `json:"description"`
}

// A ManagedResourceActivationPolicy activates kinds of managed resource by name.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=mrap
// +kubebuilder:printcolumn:name="HEALTHY",type=string,JSONPath=".status.conditions[?(@.type=='Healthy')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ManagedResourceActivationPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which kinds to activate.
	Spec ManagedResourceActivationPolicySpec `json:"spec"`
	// Which kinds matched.
	// +kubebuilder:default={"observedGeneration":-1}
	Status ManagedResourceActivationPolicyStatus `json:"status,omitempty"`
}

// ManagedResourceActivationPolicySpec lists kinds.
type ManagedResourceActivationPolicySpec struct {
	// Names of ManagedResourceDefinitions. A * stands for any text, as in "*.s3.aws.m.upbound.io".
	// Taking a name out leaves its kind active.
	// +kubebuilder:validation:MinItems=1
	Activate []string `json:"activate"`
}

// ManagedResourceActivationPolicyStatus says what a policy did.
type ManagedResourceActivationPolicyStatus struct {
	v1.ConditionedStatus `json:",inline"`

	// The ManagedResourceDefinitions that match.
	Activated []string `json:"activated,omitempty"`
}
