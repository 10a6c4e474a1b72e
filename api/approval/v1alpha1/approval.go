package v1alpha1

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// VerbApprove is the RBAC verb, on approvals, that a decision takes.
const VerbApprove = "approve"

// TypeApproved is a condition that an object has only while a change to it, or to something that it is made of, is held.
// It is then false. Its message names the Approval and the next step.
const TypeApproved = "ChangesApproved"

// Reasons for that condition, and for Synced on the object where the change is held.
const (
	ReasonPending  = "ApprovalPending"
	ReasonRejected = "ApprovalRejected"
)

// A Phase is how far an Approval has come.
type Phase string

// The phases. Those from Applied on are final, and so is Rejected once the change is no longer asked for.
const (
	Pending     Phase = "Pending"
	Approved    Phase = "Approved"
	Rejected    Phase = "Rejected"
	Applying    Phase = "Applying"
	Applied     Phase = "Applied"
	Withdrawn   Phase = "Withdrawn"
	Interrupted Phase = "Interrupted"
)

// An Approval is a change that waits for a decision, and afterwards the record of it. Only the control plane makes one.
// It has no status subresource, so that admission sees every write.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="PHASE",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="CHANGE",type=string,JSONPath=".spec.summary"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Approval struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What is held, and what people decided.
	Spec ApprovalSpec `json:"spec"`
	// What became of it.
	Status ApprovalStatus `json:"status,omitempty"`
}

// ApprovalSpec never changes, but for decisions being added.
type ApprovalSpec struct {
	// The change, in a few words.
	Summary string `json:"summary"`
	// The policies that hold it.
	Policies []string `json:"policies,omitempty"`
	// Set if the brake holds it: the shared input that led to the changes.
	Brake string `json:"brake,omitempty"`
	// The namespace in which the verb approve is enough to decide. If empty, it takes that verb in all of them.
	Namespace string `json:"namespace,omitempty"`
	// Set if admission refused the change: who tried to make it, and has to try again once it is approved.
	RequestedBy string `json:"requestedBy,omitempty"`
	// Stands for the UIDs, actions and values that are covered, secret ones included, and gives none of them away.
	Digest string `json:"digest"`
	// For a replacement, the digest of the creation that completes it.
	Successor string `json:"successor,omitempty"`
	// One change or, for the brake, many.
	// +kubebuilder:validation:MinItems=1
	Changes []Change `json:"changes"`
	// Every decision so far. The last one counts. One can be added until the approval is finished.
	// +kubebuilder:validation:MaxItems=100
	Decisions []Decision `json:"decisions,omitempty"`
}

// A Change is what would happen to one resource.
type Change struct {
	// The resource's object.
	Object Object `json:"object"`
	// What would be done.
	Action Action `json:"action"`
	// What the provider calls the external resource, if that is known.
	Identity string `json:"identity,omitempty"`
	// The values that would change.
	Fields []Field `json:"fields,omitempty"`
	// The composite resource that would make the change. If unset, the change waits at the object itself.
	Composite *Object `json:"composite,omitempty"`
	// The nested composite resource with which the object would be deleted.
	PartOf types.UID `json:"partOf,omitempty"`
}

// Holder is the object at which the change waits.
func (c Change) Holder() Object {
	if c.Composite != nil {
		return *c.Composite
	}
	return c.Object
}

// An Object names a Kubernetes object.
type Object struct {
	// Its group and version.
	APIVersion string `json:"apiVersion"`
	// Its kind.
	Kind string `json:"kind"`
	// Its namespace, if it has one.
	Namespace string `json:"namespace,omitempty"`
	// Its name.
	Name string `json:"name"`
	// Empty for an object that does not exist yet.
	UID types.UID `json:"uid,omitempty"`
}

// GroupVersionKind is the object's kind.
func (o Object) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// String names the object as messages do: "Bucket team-a/logs".
func (o Object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

// A Field is one value that would change.
type Field struct {
	// Where the value is: below spec.forProvider for an external resource, and else in the object.
	Path string `json:"path"`
	// The value today, as text. A long one is cut short.
	From string `json:"from,omitempty"`
	// The value afterwards.
	To string `json:"to,omitempty"`
	// Takes the place of a value that is known only afterwards.
	Unknown bool `json:"unknown,omitempty"`
	// Takes the place of both values.
	Sensitive bool `json:"sensitive,omitempty"`
	// Set on a field that cannot be changed in place.
	Replaces bool `json:"replaces,omitempty"`
	// A part of the resource that would be destroyed.
	Destroys string `json:"destroys,omitempty"`
}

// A Decision is one person's answer. Admission refuses one whose by or at is not true.
type Decision struct {
	// Approved or Rejected.
	// +kubebuilder:validation:Enum=Approved;Rejected
	Verdict Phase `json:"verdict"`
	// The name of the user who decided.
	By string `json:"by"`
	// When, to within a minute.
	At metav1.Time `json:"at"`
	// Why, in their words.
	// +kubebuilder:validation:MaxLength=1000
	Reason string `json:"reason,omitempty"`
}

// ApprovalStatus is written by the control plane alone.
type ApprovalStatus struct {
	// Pending, Approved, Rejected, Applying, Applied, Withdrawn or Interrupted.
	Phase Phase `json:"phase,omitempty"`
	// When the change began.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// The run of the control plane that began it.
	StartedBy string `json:"startedBy,omitempty"`
	// When the approval became a record, which lets nothing through.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
}

// Open reports whether the approval still stands for a change that is asked for or under way.
func (a *Approval) Open() bool { return a.Status.FinishedAt == nil }

// Decision returns the decision that counts, which is empty if there is none.
func (a *Approval) Decision() Decision {
	if count := len(a.Spec.Decisions); count > 0 {
		return a.Spec.Decisions[count-1]
	}
	return Decision{}
}

// Phase is status.phase, without waiting for the control plane to take note of a decision.
func (a *Approval) Phase() Phase {
	switch {
	case !a.Open():
		return a.Status.Phase
	case len(a.Spec.Decisions) == 0:
		return Pending
	case a.Decision().Verdict == Approved && a.Status.StartedAt != nil:
		return Applying
	}
	return a.Decision().Verdict
}
