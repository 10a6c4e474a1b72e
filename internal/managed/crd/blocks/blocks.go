// Package blocks has controller-gen write the schemas of the shared fields, from which package crd
// puts the served kinds together.
//
// +groupName=blocks.monoplane.dev
// +versionName=v1
package blocks

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
)

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds the generated schemas of Cluster and Namespaced.
//
//go:embed schemas
var Schemas embed.FS

// Cluster has the blocks of cluster-scoped kinds.
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ClusterBlocks `json:"spec"`
}

// ClusterBlocks has one field a block.
type ClusterBlocks struct {
	AnyScope  `json:",inline"`
	Managed   ClusterManaged           `json:"managed"`
	Reference resource.Reference       `json:"reference"`
	Selector  resource.Selector        `json:"selector"`
	Secret    resource.SecretReference `json:"secret"`
	SecretKey resource.SecretKey       `json:"secretKey"`
}

// ClusterManaged is the shared part of a cluster-scoped managed resource's spec.
type ClusterManaged struct {
	Policies `json:",inline"`
	// +kubebuilder:default=Delete
	DeletionPolicy resource.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// The ProviderConfig that says where the external resource is, and how to sign in.
	// +kubebuilder:default={name: default}
	ProviderConfigRef *resource.Reference `json:"providerConfigRef,omitempty"`
	// The Secret to write the resource's connection details to.
	WriteConnectionSecretToRef *resource.SecretReference `json:"writeConnectionSecretToRef,omitempty"`
}

// Namespaced has the blocks of namespaced kinds.
type Namespaced struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              NamespacedBlocks `json:"spec"`
}

// NamespacedBlocks has one field a block.
type NamespacedBlocks struct {
	AnyScope  `json:",inline"`
	Managed   NamespacedManaged             `json:"managed"`
	Reference resource.NamespacedReference  `json:"reference"`
	Selector  resource.NamespacedSelector   `json:"selector"`
	Secret    resource.LocalSecretReference `json:"secret"`
	SecretKey resource.LocalSecretKey       `json:"secretKey"`
}

// NamespacedManaged is the shared part of a namespaced managed resource's spec.
type NamespacedManaged struct {
	Policies `json:",inline"`
	// The config that says where the external resource is, and how to sign in.
	// +kubebuilder:default={kind: ClusterProviderConfig, name: default}
	ProviderConfigRef *resource.ConfigReference `json:"providerConfigRef,omitempty"`
	// The Secret to write the resource's connection details to.
	WriteConnectionSecretToRef *resource.LocalSecretReference `json:"writeConnectionSecretToRef,omitempty"`
}

// Policies is the part of a managed resource's spec that is the same in both scopes.
type Policies struct {
	// What may be done to the external resource. [Observe] only reads it, and [] pauses.
	// +kubebuilder:default={"*"}
	ManagementPolicies []resource.Action `json:"managementPolicies,omitempty"`
}

// AnyScope has the blocks that are the same in both scopes.
type AnyScope struct {
	// Fields of forProvider to take from other managed resources.
	ValuesFrom  []resource.ValueFrom `json:"valuesFrom"`
	Credentials resource.Credentials `json:"credentials"`
	// +kubebuilder:default={"observedGeneration":-1}
	ManagedStatus ManagedStatus `json:"managedStatus"`
	ConfigStatus  ConfigStatus  `json:"configStatus"`
	Usage         Usage         `json:"usage"`
}

// ManagedStatus is what was last found.
type ManagedStatus struct {
	Conditions `json:",inline"`
	// The last value of the crossplane.io/reconcile-requested-at annotation that was acted on.
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}

// ConfigStatus tells how the config is used.
type ConfigStatus struct {
	Conditions `json:",inline"`
	// How many managed resources use the config.
	Users int64 `json:"users,omitempty"`
}

// Conditions is the list of an object's conditions.
type Conditions struct {
	// How the object is doing.
	// +listType=map
	// +listMapKey=type
	Conditions []crossplane.Condition `json:"conditions,omitempty"`
	// The metadata.generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// Usage records that a managed resource uses a config, which cannot be deleted until it stops.
type Usage struct {
	// The config that is used.
	ProviderConfigRef UsedConfig `json:"providerConfigRef"`
	// The managed resource that uses it.
	ResourceRef resource.TypedReference `json:"resourceRef"`
}

// UsedConfig names a config. Only the users of namespaced kinds give its kind.
type UsedConfig struct {
	Kind string `json:"kind,omitempty"`
	Name string `json:"name"`
}
