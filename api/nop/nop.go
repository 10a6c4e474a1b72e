// Package nop holds the kinds of the provider nop.
//
// Each type has only its kind's own fields. Policies, conditions and the like are added when it is served.
//
// +groupName=nop.crossplane.io
// +versionName=v1alpha1
package nop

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

// A NopResource stands for nothing outside, and reports what it is told to. It is for trying out Compositions.
type NopResource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   NopResourceSpec   `json:"spec"`
	Status NopResourceStatus `json:"status,omitempty"`
}

// NopResourceStatus is what was found.
type NopResourceStatus struct {
	AtProvider NopResourceObservation `json:"atProvider,omitempty"`
}

// NopResourceSpec is what is asked for.
type NopResourceSpec struct {
	ForProvider NopResourceParameters `json:"forProvider"`
}

// NopResourceParameters say what to report.
type NopResourceParameters struct {
	// ConditionAfter sets conditions as the object gets older. Of each type, the latest that is due counts.
	ConditionAfter []ConditionAfter `json:"conditionAfter,omitempty"`
	// ConnectionDetails go into the connection Secret.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`
	// Fields is any object. It has no effect, and is there to be patched.
	Fields *runtime.RawExtension `json:"fields,omitempty"`
}

// A ConditionAfter is a condition, and when it is due.
type ConditionAfter struct {
	// Time is the object's age, such as 30s.
	Time string `json:"time"`
	// ConditionType is such as Ready.
	ConditionType string `json:"conditionType"`
	// +kubebuilder:validation:Enum="True";"False";Unknown
	ConditionStatus metav1.ConditionStatus `json:"conditionStatus"`
	ConditionReason string                 `json:"conditionReason,omitempty"`
}

// A ConnectionDetail is one key of the connection Secret.
type ConnectionDetail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// NopResourceObservation is what is reported beside the conditions.
type NopResourceObservation struct {
	// Fields is any object. Whatever is written here stays.
	Fields *runtime.RawExtension `json:"fields,omitempty"`
}
