package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// TypeSucceeded is the condition that is unknown while an Operation runs, and then true or false for good.
const TypeSucceeded = "Succeeded"

// AnnotationAttempt is the number of the last attempt that an Operation began.
const AnnotationAttempt = "monoplane.dev/attempt"

// An Operation runs a pipeline once, and applies the resources that it returns.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=ops
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="SUCCEEDED",type=string,JSONPath=".status.conditions[?(@.type=='Succeeded')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Operation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to run.
	Spec OperationSpec `json:"spec"`
	// How it went.
	// +kubebuilder:default={"observedGeneration":-1}
	Status OperationStatus `json:"status,omitempty"`
}

// OperationSpec says what an Operation runs.
type OperationSpec struct {
	// Pipeline is the only mode.
	// +kubebuilder:default=Pipeline
	// +kubebuilder:validation:Enum=Pipeline
	Mode string `json:"mode,omitempty"`

	// The steps, run in order. They see no composite resource, only what they require.
	// +listType=map
	// +listMapKey=step
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=99
	Pipeline []v1.PipelineStep `json:"pipeline"`

	// After this many failed attempts the Operation gives up. It always makes one.
	// +kubebuilder:default=5
	// +kubebuilder:validation:Minimum=0
	// +optional
	RetryLimit int64 `json:"retryLimit"`
}

// ReconciledStatus is the part of a status that every kind of this group has.
type ReconciledStatus struct {
	v1.ConditionedStatus `json:",inline"`

	// The last value of the annotation crossplane.io/reconcile-requested-at that was acted on.
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}

// OperationStatus says how an Operation went.
type OperationStatus struct {
	ReconciledStatus `json:",inline"`

	// How many attempts have failed.
	Failures int64 `json:"failures,omitempty"`
	// When the next attempt is due, after one that failed.
	NextAttemptTime *metav1.MicroTime `json:"nextAttemptTime,omitempty"`
	// What the steps of the last attempt gave as output.
	Pipeline []StepStatus `json:"pipeline,omitempty"`
	// The resources that any attempt applied.
	AppliedResourceRefs []AppliedResourceReference `json:"appliedResourceRefs,omitempty"`
}

// StepStatus is the output of one step.
type StepStatus struct {
	// The step's name.
	Step string `json:"step"`
	// What its function chose to say.
	// +kubebuilder:pruning:PreserveUnknownFields
	Output *runtime.RawExtension `json:"output,omitempty"`
}

// An AppliedResourceReference points at a resource that an Operation applied.
type AppliedResourceReference struct {
	v1.TypeReference `json:",inline"`

	// The resource's namespace, if it has one.
	Namespace string `json:"namespace,omitempty"`
	// The resource's name.
	Name string `json:"name"`
}
