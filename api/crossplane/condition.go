package crossplane

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Types of condition.
const (
	TypeReady      = "Ready"
	TypeSynced     = "Synced"
	TypeResponsive = "Responsive"
)

// Types of condition that kstatus reads. An object has them only while they are true.
const (
	TypeReconciling = "Reconciling"
	TypeStalled     = "Stalled"
)

// FieldObservedGeneration is the field of a status that says which metadata.generation it describes.
const FieldObservedGeneration = "observedGeneration"

// NeverObserved is its value until a controller has reported. Without one, kstatus takes a new object to be done.
const NeverObserved int64 = -1

// Reasons for the Ready condition.
const (
	ReasonAvailable   = "Available"
	ReasonUnavailable = "Unavailable"
	ReasonCreating    = "Creating"
	ReasonDeleting    = "Deleting"
	ReasonWaiting     = "Waiting"
)

// Reasons for the Synced condition.
const (
	ReasonReconcileSuccess = "ReconcileSuccess"
	ReasonReconcileError   = "ReconcileError"
	ReasonReconcilePaused  = "ReconcilePaused"
)

// A Condition is one aspect of an object's state.
type Condition struct {
	// The aspect, such as Ready or Synced.
	Type string `json:"type"`
	// True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// The cause, as one word for programs to match.
	Reason string `json:"reason"`
	// The cause, for people.
	// +optional
	Message string `json:"message,omitempty"`
	// When the status last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	// The metadata.generation that this condition describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// True returns a condition that holds.
func True(conditionType, reason string) Condition {
	return Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason}
}

// False returns a condition that does not hold, with the cause.
func False(conditionType, reason, message string) Condition {
	return Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// IsTrue reports whether the condition holds.
func (c Condition) IsTrue() bool { return c.Status == metav1.ConditionTrue }

// IsFalse reports whether the condition is known not to hold.
func (c Condition) IsFalse() bool { return c.Status == metav1.ConditionFalse }

// ConditionsOf reads status.conditions from unstructured content, without the transition times.
func ConditionsOf(object map[string]any) []Condition {
	status, _ := object["status"].(map[string]any)
	items, _ := status["conditions"].([]any)
	conditions := make([]Condition, 0, len(items))
	for _, item := range items {
		fields, _ := item.(map[string]any)
		text := func(key string) string { value, _ := fields[key].(string); return value }
		generation, _ := fields["observedGeneration"].(int64)
		conditions = append(conditions, Condition{
			Type: text("type"), Status: metav1.ConditionStatus(text("status")),
			Reason: text("reason"), Message: text("message"), ObservedGeneration: generation,
		})
	}
	return conditions
}

// ConditionOf reads one condition from unstructured content. One that is absent has an empty status.
func ConditionOf(object map[string]any, conditionType string) Condition {
	for _, condition := range ConditionsOf(object) {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{Type: conditionType}
}
