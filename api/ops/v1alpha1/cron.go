package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// LabelCronOperation holds the name of the CronOperation that made an Operation.
const LabelCronOperation = "ops.crossplane.io/cronoperation"

// A CronOperation makes Operations on a schedule.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=cronops
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name becomes a label of each Operation, so it may have 63 characters at most"
// +kubebuilder:printcolumn:name="SCHEDULE",type=string,JSONPath=".spec.schedule"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="LAST SCHEDULE",type=date,JSONPath=".status.lastScheduleTime"
// +kubebuilder:printcolumn:name="LAST SUCCESS",type=date,JSONPath=".status.lastSuccessfulTime"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CronOperation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// When to run what.
	Spec CronOperationSpec `json:"spec"`
	// What has run.
	// +kubebuilder:default={"observedGeneration":-1}
	Status SeriesStatus `json:"status,omitempty"`
}

// CronOperationSpec says when Operations are made.
type CronOperationSpec struct {
	SeriesSpec `json:",inline"`

	// Five cron fields, or a word such as @daily or "@every 90m". Times are UTC unless it starts with CRON_TZ=ZONE.
	Schedule string `json:"schedule"`

	// How late an Operation may start. Without it, the latest one that was missed starts however late.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	StartingDeadlineSeconds *int64 `json:"startingDeadlineSeconds,omitempty"`
}
