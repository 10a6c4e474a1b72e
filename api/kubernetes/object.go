package kubernetes

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// An Object is any object of a Kubernetes cluster.
//
// +kubebuilder:printcolumn:name="KIND",type=string,JSONPath=".spec.forProvider.manifest.kind"
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ObjectSpec   `json:"spec"`
	Status ObjectStatus `json:"status,omitempty"`
}

// ObjectStatus is what was found.
type ObjectStatus struct {
	AtProvider ObjectObservation `json:"atProvider,omitempty"`
}

// ObjectSpec is what is asked for.
type ObjectSpec struct {
	ForProvider ObjectParameters `json:"forProvider"`
	// References name objects of the control plane to wait for, or to take values from.
	References []Reference `json:"references,omitempty"`
	// Readiness says when the object counts as ready.
	Readiness Readiness `json:"readiness,omitempty"`
	// ConnectionDetails fill the connection Secret from the cluster's objects.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`
	// Watch notices a change to the object at once, and not at the next poll.
	Watch bool `json:"watch,omitempty"`
	// ManagementPolicy is refused. Write managementPolicies.
	// +kubebuilder:validation:XValidation:rule="false",message="managementPolicy is not supported: write managementPolicies"
	ManagementPolicy string `json:"managementPolicy,omitempty"`
}

// ObjectParameters describe the object.
type ObjectParameters struct {
	// Manifest is the object as it would be applied. Its name and namespace default to the Object's.
	Manifest runtime.RawExtension `json:"manifest"`
	// DeletionPropagationPolicy says what becomes of the objects that it owns. The default is Background.
	// +kubebuilder:validation:Enum=Orphan;Background;Foreground
	DeletionPropagationPolicy metav1.DeletionPropagation `json:"deletionPropagationPolicy,omitempty"`
}

// A Reference has dependsOn or patchesFrom. Either way, what it names is kept until this Object is deleted.
type Reference struct {
	// DependsOn is an object that must exist first.
	DependsOn *Target `json:"dependsOn,omitempty"`
	// PatchesFrom is a value to put in the manifest.
	PatchesFrom *Source `json:"patchesFrom,omitempty"`
	// ToFieldPath is where in the manifest. The default is the path that it is read from.
	ToFieldPath string `json:"toFieldPath,omitempty"`
}

// A Target names an object of the control plane: by default, another Object of the same scope.
type Target struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace,omitempty"`
}

// A Source is one field of such an object.
type Source struct {
	Target    `json:",inline"`
	FieldPath string `json:"fieldPath"`
}

// The readiness policies beside the default.
const (
	DeriveFromObject   = "DeriveFromObject"
	AllTrue            = "AllTrue"
	DeriveFromCelQuery = "DeriveFromCelQuery"
)

// Readiness is a policy.
type Readiness struct {
	// Policy asks that the object exists (SuccessfulCreate, the default), that its Ready condition is true
	// (DeriveFromObject), that it has conditions and all are true (AllTrue), or that celQuery holds.
	// +kubebuilder:validation:Enum=SuccessfulCreate;DeriveFromObject;AllTrue;DeriveFromCelQuery
	Policy string `json:"policy,omitempty"`
	// CelQuery is an expression about the variable object.
	CelQuery string `json:"celQuery,omitempty"`
}

// A ConnectionDetail is one field of one of the cluster's objects. A Secret's data is decoded.
type ConnectionDetail struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace,omitempty"`
	FieldPath  string `json:"fieldPath"`
	// ToConnectionSecretKey is the key to put it under.
	ToConnectionSecretKey string `json:"toConnectionSecretKey"`
}

// ObjectObservation is the object as the cluster has it.
type ObjectObservation struct {
	// Manifest lacks a Secret's data, and whatever was patched in from a Secret.
	Manifest *runtime.RawExtension `json:"manifest,omitempty"`
}
