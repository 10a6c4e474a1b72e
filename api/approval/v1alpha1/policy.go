// Package v1alpha1 holds the kinds by which a change waits for a person: the ApprovalPolicy that says which changes
// do, and the Approval that stands for one of them.
//
// +groupName=monoplane.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
)

// Group is the API group of both kinds.
const Group = "monoplane.dev"

// The kinds, and where Approvals are served.
var (
	PolicyGroupVersionKind   = schema.GroupVersionKind{Group: Group, Version: "v1alpha1", Kind: "ApprovalPolicy"}
	ApprovalGroupVersionKind = schema.GroupVersionKind{Group: Group, Version: "v1alpha1", Kind: "Approval"}
	ApprovalResource         = schema.GroupVersionResource{Group: Group, Version: "v1alpha1", Resource: "approvals"}
)

// UnguardedGroups are those that a policy may not name, since approvals themselves depend on their kinds.
var UnguardedGroups = []string{Group, "admissionregistration.k8s.io", "apiextensions.k8s.io", "coordination.k8s.io"}

// Reasons for a policy's Ready condition.
const (
	ReasonEnforced    = "Enforced"
	ReasonUnknownKind = "UnknownKind"
	ReasonNotEnforced = "NotEnforced"
)

// An Action is what a change does to a resource.
// +kubebuilder:validation:Enum=create;update;replace;delete
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// An ApprovalPolicy makes some changes to some resources wait until a person approves them.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="ACTIONS",type=string,JSONPath=".spec.actions"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ApprovalPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which changes wait. A resource must match each of kinds, namespaces and selector that is set.
	Spec ApprovalPolicySpec `json:"spec"`
	// Whether the policy is in force.
	// +kubebuilder:default={"observedGeneration":-1}
	Status ApprovalPolicyStatus `json:"status,omitempty"`
}

// ApprovalPolicySpec selects changes.
type ApprovalPolicySpec struct {
	// The actions that wait. A replacement does all that the others do, so any of them holds it too.
	// +kubebuilder:validation:MinItems=1
	// +listType=set
	Actions []Action `json:"actions"`

	// The kinds of resource. The default is every kind of managed resource.
	// +kubebuilder:validation:MaxItems=100
	Kinds []KindPattern `json:"kinds,omitempty"`

	// The namespaces that the resources, or their claims, are in. The default is any, or none.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespaces []string `json:"namespaces,omitempty"`

	// The resources' labels. Taking a label off a resource does not free it.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// A KindPattern names one kind of any sort or, with a * for any text, several kinds of managed resource.
type KindPattern struct {
	// The API group, without a version, as in "rds.aws.m.upbound.io" or "*.upbound.io". It is "" for Kubernetes' core group.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-a-z0-9.*]*$`
	// +kubebuilder:validation:XValidation:rule="!(self in ['monoplane.dev', 'admissionregistration.k8s.io', 'apiextensions.k8s.io', 'coordination.k8s.io'])",message="approvals themselves depend on the kinds of this group: limit who may write them by RBAC"
	Group string `json:"group"`

	// The kind, as in "Instance" or "*".
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9*]+$`
	Kind string `json:"kind"`
}

// ApprovalPolicyStatus says whether a policy is in force.
type ApprovalPolicyStatus struct {
	// Ready is true once the policy is in force and each of its kinds is served.
	// +listType=map
	// +listMapKey=type
	Conditions []crossplane.Condition `json:"conditions,omitempty"`
	// The metadata.generation that this status describes. It is -1 until the controller has reported.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}
