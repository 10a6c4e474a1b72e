// Package kubernetes holds the kinds of the provider kubernetes.
//
// Each type has only its kind's own fields. Policies, conditions and the like are added when it is served.
//
// +groupName=kubernetes.crossplane.io
// +versionName=v1alpha1
package kubernetes

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is what there is beside the credentials.
type ProviderConfigSpec struct {
	// Identity is not supported, and is refused.
	Identity *runtime.RawExtension `json:"identity,omitempty"`
}

// An ObservedObjectCollection keeps an Object that only observes for each of a cluster's objects that match a selector.
//
// +kubebuilder:printcolumn:name="KIND",type=string,JSONPath=".spec.observeObjects.kind"
type ObservedObjectCollection struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   CollectionSpec   `json:"spec"`
	Status CollectionStatus `json:"status,omitempty"`
}

// CollectionSpec is what to observe.
type CollectionSpec struct {
	ObserveObjects Criteria `json:"observeObjects"`
	// ObjectTemplate is added to each Object.
	ObjectTemplate ObjectTemplate `json:"objectTemplate,omitempty"`
}

// Criteria pick objects of one kind.
type Criteria struct {
	// +kubebuilder:validation:MinLength=1
	APIVersion string `json:"apiVersion"`
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// Namespace is the one to look in. The default is all.
	Namespace string               `json:"namespace,omitempty"`
	Selector  metav1.LabelSelector `json:"selector"`
}

// An ObjectTemplate is what a collection's Objects share.
type ObjectTemplate struct {
	Metadata TemplateMetadata `json:"metadata,omitempty"`
}

// TemplateMetadata is their labels and annotations.
type TemplateMetadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// CollectionStatus says how to find the Objects.
type CollectionStatus struct {
	// MembershipLabel is on each of them.
	MembershipLabel map[string]string `json:"membershipLabel,omitempty"`
}
