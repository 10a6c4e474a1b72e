package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// A ConcurrencyPolicy says what happens when an Operation is due while an earlier one still runs.
// +kubebuilder:validation:Enum=Allow;Forbid;Replace
type ConcurrencyPolicy string

// The concurrency policies.
const (
	ConcurrencyAllow   ConcurrencyPolicy = "Allow"
	ConcurrencyForbid  ConcurrencyPolicy = "Forbid"
	ConcurrencyReplace ConcurrencyPolicy = "Replace"
)

// SeriesSpec is what CronOperations and WatchOperations say of the Operations that they make.
type SeriesSpec struct {
	// What each Operation is made from.
	OperationTemplate OperationTemplate `json:"operationTemplate"`

	// While an earlier Operation runs, Allow starts the next beside it, Forbid waits, and Replace deletes the earlier one.
	// +kubebuilder:default=Allow
	ConcurrencyPolicy ConcurrencyPolicy `json:"concurrencyPolicy,omitempty"`

	// How many Operations that succeeded to keep.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +optional
	SuccessfulHistoryLimit int32 `json:"successfulHistoryLimit"`

	// How many Operations that failed to keep.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +optional
	FailedHistoryLimit int32 `json:"failedHistoryLimit"`
}

// An OperationTemplate is an Operation without a name.
type OperationTemplate struct {
	// Each Operation's labels and annotations.
	Metadata TemplateMetadata `json:"metadata,omitempty"`
	// Each Operation's spec.
	Spec OperationSpec `json:"spec"`
}

// TemplateMetadata is the metadata that a template can give.
type TemplateMetadata struct {
	// The labels to set.
	Labels map[string]string `json:"labels,omitempty"`
	// The annotations to set.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// SeriesStatus is what CronOperations and WatchOperations report of the Operations that they made.
type SeriesStatus struct {
	ReconciledStatus `json:",inline"`

	// The Operations that have not finished.
	RunningOperationRefs []v1.NameReference `json:"runningOperationRefs,omitempty"`
	// When the latest Operation was due.
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
	// When an Operation last succeeded.
	LastSuccessfulTime *metav1.Time `json:"lastSuccessfulTime,omitempty"`
}
