package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// A CompositionMode says which fields of a Composition describe its resources.
// +kubebuilder:validation:Enum=Pipeline;Resources
type CompositionMode string

// The modes.
const (
	ModePipeline  CompositionMode = "Pipeline"
	ModeResources CompositionMode = "Resources"
)

// A CredentialsSource says where a step's credentials come from.
// +kubebuilder:validation:Enum=None;Secret
type CredentialsSource string

// The sources of credentials.
const (
	CredentialsNone   CredentialsSource = "None"
	CredentialsSecret CredentialsSource = "Secret"
)

// A Composition says what a kind of composite resource is made of.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=comp
// +kubebuilder:printcolumn:name="XR-KIND",type=string,JSONPath=".spec.compositeTypeRef.kind"
// +kubebuilder:printcolumn:name="XR-APIVERSION",type=string,JSONPath=".spec.compositeTypeRef.apiVersion"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Composition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The kind to fulfil, and how.
	Spec CompositionSpec `json:"spec"`
}

// CompositionSpec says how a kind is fulfilled.
// +kubebuilder:validation:XValidation:rule="(has(self.mode) ? self.mode == 'Resources' : has(self.resources) && size(self.resources) > 0) || has(self.pipeline) && size(self.pipeline) > 0",fieldPath=".pipeline",message="a pipeline needs at least one step"
// +kubebuilder:validation:XValidation:rule="!has(self.mode) || self.mode != 'Resources' || has(self.resources) && size(self.resources) > 0",fieldPath=".resources",message="mode Resources needs at least one resource; for a pipeline, set mode to Pipeline"
type CompositionSpec struct {
	// The kind of composite resource, at its XRD's referenceable version. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="compositeTypeRef is immutable"
	CompositeTypeRef TypeReference `json:"compositeTypeRef"`

	// Pipeline runs the steps in pipeline. Resources, the older way, patches the templates in resources.
	// Without a mode, it is Resources if there are resources, and otherwise Pipeline.
	Mode CompositionMode `json:"mode,omitempty"`

	// The steps, run in order. Each is given what the one before it returned.
	// +listType=map
	// +listMapKey=step
	// +kubebuilder:validation:MaxItems=99
	Pipeline []PipelineStep `json:"pipeline,omitempty"`

	// For mode Resources: the templates, each with a name, base, patches, connectionDetails and readinessChecks.
	Resources []runtime.RawExtension `json:"resources,omitempty"`

	// For mode Resources: named lists of patches that templates share.
	PatchSets []runtime.RawExtension `json:"patchSets,omitempty"`

	// The namespace for the connection Secrets of LegacyCluster composite resources that name none.
	WriteConnectionSecretsToNamespace string `json:"writeConnectionSecretsToNamespace,omitempty"`

	// External secret stores are not supported. Only the name "default", which manifests exported
	// from Crossplane 1 carry, is accepted, and it has no effect.
	// +kubebuilder:validation:XValidation:rule="self.name == 'default'",message="external secret stores are not supported: remove publishConnectionDetailsWithStoreConfigRef and use writeConnectionSecretsToNamespace"
	PublishConnectionDetailsWithStoreConfigRef *NameReference `json:"publishConnectionDetailsWithStoreConfigRef,omitempty"`
}

// EffectiveMode returns the mode, or the one that an absent mode stands for. Resources win over a
// pipeline, since only Crossplane 1 accepts both together, and there they do.
func (s *CompositionSpec) EffectiveMode() CompositionMode {
	switch {
	case s.Mode != "":
		return s.Mode
	case len(s.Resources) > 0:
		return ModeResources
	default:
		return ModePipeline
	}
}

// A PipelineStep calls one function.
type PipelineStep struct {
	// A name for the step, unique in the pipeline.
	Step string `json:"step"`

	// The function to call: a built-in one or an installed Function.
	FunctionRef NameReference `json:"functionRef"`

	// The function's settings: an object with an apiVersion and a kind.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:EmbeddedResource
	Input *runtime.RawExtension `json:"input,omitempty"`

	// Secrets to hand to the function.
	// +listType=map
	// +listMapKey=name
	Credentials []FunctionCredentials `json:"credentials,omitempty"`

	// What to look up before the function's first call.
	Requirements *FunctionRequirements `json:"requirements,omitempty"`
}

// FunctionCredentials hand a whole Secret to a function.
// +kubebuilder:validation:XValidation:rule="self.source != 'Secret' || has(self.secretRef)",message="source Secret needs a secretRef"
type FunctionCredentials struct {
	// The name under which the function finds them.
	Name string `json:"name"`
	// Secret, or None to pass nothing.
	Source CredentialsSource `json:"source"`
	// The Secret to pass.
	SecretRef *SecretReference `json:"secretRef,omitempty"`
}

// FunctionRequirements are looked up for a function without its asking.
type FunctionRequirements struct {
	// Objects to pass.
	// +listType=map
	// +listMapKey=requirementName
	RequiredResources []RequiredResource `json:"requiredResources,omitempty"`

	// Kinds whose OpenAPI schemas to pass.
	// +listType=map
	// +listMapKey=requirementName
	RequiredSchemas []RequiredSchema `json:"requiredSchemas,omitempty"`
}

// A RequiredResource selects objects by name or by labels; with neither, all of the kind.
// +kubebuilder:validation:XValidation:rule="!has(self.name) || !has(self.matchLabels)",message="give name or matchLabels, not both"
type RequiredResource struct {
	// The name under which the function finds the objects.
	RequirementName string `json:"requirementName"`

	TypeReference `json:",inline"`

	// The namespace to look in. Without one, labels match in all namespaces.
	Namespace string `json:"namespace,omitempty"`
	// The name of the one object to pass.
	Name string `json:"name,omitempty"`
	// Labels that the objects must all have.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
}

// A RequiredSchema selects a kind's schema.
type RequiredSchema struct {
	// The name under which the function finds the schema.
	RequirementName string `json:"requirementName"`

	TypeReference `json:",inline"`
}
