package v1

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Annotations by which an administrator consents to a loss. Each counts only with the value Allow.
const (
	// AnnotationDeleteInstances lets an XRD be deleted along with its claims and composite resources.
	AnnotationDeleteInstances = "monoplane.dev/delete-instances"
	// AnnotationDropFields lets an edit of an XRD remove fields or versions that stored objects use.
	AnnotationDropFields = "monoplane.dev/drop-fields"
	// Allow is the value that gives consent.
	Allow = "allow"
)

// A Scope says where composite resources live.
type Scope string

// The scopes. Only LegacyCluster has claims and connection Secrets.
const (
	ScopeNamespaced    Scope = "Namespaced"
	ScopeCluster       Scope = "Cluster"
	ScopeLegacyCluster Scope = "LegacyCluster"
)

// An UpdatePolicy says whether a composite resource follows new revisions of its Composition.
// +kubebuilder:validation:Enum=Automatic;Manual
type UpdatePolicy string

// The update policies.
const (
	UpdateAutomatic UpdatePolicy = "Automatic"
	UpdateManual    UpdatePolicy = "Manual"
)

// A DeletePolicy says whether a deleted claim waits for its composite resource to go.
// +kubebuilder:validation:Enum=Background;Foreground
type DeletePolicy string

// The delete policies.
const (
	DeleteBackground DeletePolicy = "Background"
	DeleteForeground DeletePolicy = "Foreground"
)

// A CompositeResourceDefinition (XRD) adds a kind to the API. Objects of that kind are composite
// resources (XRs), and a Composition says what each one is made of.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=xrd;xrds
// +kubebuilder:printcolumn:name="ESTABLISHED",type=string,JSONPath=".status.conditions[?(@.type=='Established')].status"
// +kubebuilder:printcolumn:name="OFFERED",type=string,JSONPath=".status.conditions[?(@.type=='Offered')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CompositeResourceDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The kind to serve.
	Spec CompositeResourceDefinitionSpec `json:"spec"`
	// Whether the kind is served.
	// +kubebuilder:default={"observedGeneration":-1}
	Status CompositeResourceDefinitionStatus `json:"status,omitempty"`
}

// CompositeResourceDefinitionSpec describes a kind.
// +kubebuilder:validation:XValidation:rule="!has(self.claimNames) || self.scope == 'LegacyCluster'",fieldPath=".claimNames",message="claims need scope LegacyCluster"
// +kubebuilder:validation:XValidation:rule="!has(self.connectionSecretKeys) || self.scope == 'LegacyCluster'",fieldPath=".connectionSecretKeys",message="connection Secrets need scope LegacyCluster; in the other scopes, compose a Secret"
type CompositeResourceDefinitionSpec struct {
	// Where the composite resources live: Namespaced, Cluster, or LegacyCluster, which is outside
	// any namespace and alone has claims and connection Secrets. It cannot be changed.
	// +kubebuilder:validation:Enum=LegacyCluster;Namespaced;Cluster
	// +kubebuilder:default=LegacyCluster
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the scope is immutable"
	Scope Scope `json:"scope,omitempty"`

	DefinedAPI `json:",inline"`
}

// DefinedAPI is all of an XRD's spec but its scope. The XRD's versions share their storage without
// conversion, so they share this type: a field that one of them lacked would be lost.
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.claimNames) || has(self.claimNames)",fieldPath=".claimNames",message="claimNames is immutable once set"
type DefinedAPI struct {
	// The API group, such as example.org. The XRD's own name must be <names.plural>.<group>.
	// It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the group is immutable"
	Group string `json:"group"`

	// What the composite resources are called. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the names are immutable"
	Names extv1.CustomResourceDefinitionNames `json:"names"`

	// What the claims are called: a second, namespaced kind through which tenants ask for a composite
	// resource. It can be added later, but not changed or removed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="claimNames is immutable once set"
	ClaimNames *extv1.CustomResourceDefinitionNames `json:"claimNames,omitempty"`

	// The only keys that may reach a composite resource's connection Secret. Empty lets all through.
	ConnectionSecretKeys []string `json:"connectionSecretKeys,omitempty"`

	// The compositeDeletePolicy of claims that set none.
	// +kubebuilder:default=Background
	DefaultCompositeDeletePolicy DeletePolicy `json:"defaultCompositeDeletePolicy,omitempty"`

	// The Composition of composite resources that neither name nor select one.
	DefaultCompositionRef *NameReference `json:"defaultCompositionRef,omitempty"`

	// The Composition of every composite resource, whatever it asks for. Its name cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the enforced Composition is immutable"
	EnforcedCompositionRef *NameReference `json:"enforcedCompositionRef,omitempty"`

	// The compositionRevisionSelector of composite resources that set none.
	DefaultCompositionRevisionSelector *metav1.LabelSelector `json:"defaultCompositionRevisionSelector,omitempty"`

	// The compositionUpdatePolicy of composite resources that set none.
	// +kubebuilder:default=Automatic
	DefaultCompositionUpdatePolicy UpdatePolicy `json:"defaultCompositionUpdatePolicy,omitempty"`

	// The versions of the kind. Exactly one is referenceable.
	Versions []DefinedVersion `json:"versions"`

	// How objects are converted between versions. By default only their apiVersion changes.
	Conversion *extv1.CustomResourceConversion `json:"conversion,omitempty"`

	// Labels and annotations for the generated CustomResourceDefinitions.
	Metadata *DefinedMetadata `json:"metadata,omitempty"`
}

// DefinedMetadata is put on the generated CustomResourceDefinitions.
type DefinedMetadata struct {
	// Added to the XRD's own labels.
	Labels map[string]string `json:"labels,omitempty"`
	// Set as they are. The XRD's own annotations are not copied.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// A DefinedVersion is one version of a kind.
type DefinedVersion struct {
	// The version, such as v1alpha1.
	Name string `json:"name"`
	// Marks the version that is stored, and that Compositions are written for. It must be served.
	Referenceable bool `json:"referenceable"`
	// Whether clients can use this version.
	Served bool `json:"served"`
	// Whether clients that use this version get a warning.
	Deprecated bool `json:"deprecated,omitempty"`
	// Replaces the usual text of that warning.
	// +kubebuilder:validation:MaxLength=256
	DeprecationWarning *string `json:"deprecationWarning,omitempty"`
	// The fields of this version. Those that select a Composition and report conditions are added.
	Schema *DefinedSchema `json:"schema,omitempty"`
	// Columns that kubectl get prints before the usual ones.
	AdditionalPrinterColumns []extv1.CustomResourceColumnDefinition `json:"additionalPrinterColumns,omitempty"`
	// Subresources to serve besides status.
	Subresources *DefinedSubresources `json:"subresources,omitempty"`
}

// A DefinedSchema holds the fields of a version.
type DefinedSchema struct {
	// An OpenAPI v3 schema, as in a CustomResourceDefinition, with the properties spec and status.
	// +kubebuilder:pruning:PreserveUnknownFields
	OpenAPIV3Schema runtime.RawExtension `json:"openAPIV3Schema,omitempty"`
}

// DefinedSubresources are the optional subresources of a version.
type DefinedSubresources struct {
	// Makes kubectl scale and autoscalers work on the kind.
	Scale *extv1.CustomResourceSubresourceScale `json:"scale,omitempty"`
}

// CompositeResourceDefinitionStatus says whether a kind is served.
type CompositeResourceDefinitionStatus struct {
	ConditionedStatus `json:",inline"`

	// The kinds that are being reconciled.
	Controllers ControllerStatus `json:"controllers,omitempty"`
}

// ControllerStatus names the kinds that are being reconciled.
type ControllerStatus struct {
	// The composite resources' kind and version.
	CompositeResourceType *TypeReference `json:"compositeResourceType,omitempty"`
	// The claims' kind and version.
	CompositeResourceClaimType *TypeReference `json:"compositeResourceClaimType,omitempty"`
}
