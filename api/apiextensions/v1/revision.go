package v1

import (
	"crypto/sha256"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// CompositionNameLabel returns the value of the label crossplane.io/composition-name on a Composition's
// revisions: its name, shortened if that is too long for a label.
func CompositionNameLabel(composition string) string {
	if len(composition) <= validation.DNS1123LabelMaxLength {
		return composition
	}
	sum := sha256.Sum256([]byte(composition))
	return fmt.Sprintf("%.50s-%x", composition, sum[:6])
}

// A CompositionRevision is a Composition as it once was. Monoplane makes one whenever a Composition
// changes, so that composite resources can stay on an earlier one.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=crossplane,shortName=comprev
// +kubebuilder:printcolumn:name="REVISION",type=string,JSONPath=".spec.revision"
// +kubebuilder:printcolumn:name="XR-KIND",type=string,JSONPath=".spec.compositeTypeRef.kind"
// +kubebuilder:printcolumn:name="XR-APIVERSION",type=string,JSONPath=".spec.compositeTypeRef.apiVersion"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type CompositionRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The Composition's spec at the time, and the revision's number.
	Spec CompositionRevisionSpec `json:"spec"`
	// Whether the pipeline can run.
	// +kubebuilder:default={"observedGeneration":-1}
	Status ConditionedStatus `json:"status,omitempty"`
}

// CompositionRevisionSpec is a numbered CompositionSpec.
type CompositionRevisionSpec struct {
	CompositionSpec `json:",inline"`

	// The highest number is the Composition's present state. When a Composition returns to an earlier
	// state, that state's revision gets the next number.
	Revision int64 `json:"revision"`
}
