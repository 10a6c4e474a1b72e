package claim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// ownStatusFields describe the object that has them. The rest of a claim's status is its XR's.
var ownStatusFields = []string{"conditions", "connectionDetails", "lastHandledReconcileAt"}

// ownConditions are worked out for the claim, and never copied.
var ownConditions = []string{crossplane.TypeReady, crossplane.TypeSynced, crossplane.TypeReconciling, crossplane.TypeStalled}

// mirrorStatus copies the XR's status, and those of its conditions that are meant for the claim.
func (r reconciler) mirrorStatus(pass *loop.Pass, xr *unstructured.Unstructured) {
	shown := claimConditionTypes(xr)
	for _, conditionType := range claimConditionTypes(pass.Object) {
		if !slices.Contains(shown, conditionType) {
			pass.RemoveCondition(conditionType)
		}
	}
	for _, conditionType := range shown {
		if condition := crossplane.ConditionOf(xr.Object, conditionType); condition.Status != "" {
			pass.SetCondition(condition)
		} else {
			pass.RemoveCondition(conditionType)
		}
	}

	passCauseUp(pass, xr)
	pass.MadeOf(xr)

	own := func(field string) bool {
		return slices.Contains(ownStatusFields, field) || field == crossplane.FieldObservedGeneration && !r.definition.OwnObservedGeneration
	}
	status := pass.Status()
	maps.DeleteFunc(status, func(field string, _ any) bool { return !own(field) })
	for field, value := range section(xr, "status") {
		if !own(field) {
			status[field] = runtime.DeepCopyJSONValue(value)
		}
	}
}

func claimConditionTypes(object *unstructured.Unstructured) []string {
	types, _, _ := unstructured.NestedStringSlice(object.Object, "status", "claimConditionTypes")
	return slices.DeleteFunc(types, func(name string) bool { return slices.Contains(ownConditions, name) })
}

func passCauseUp(pass *loop.Pass, xr *unstructured.Unstructured) {
	if below, found := cause.Reported(xr); found {
		pass.SetCondition(below.Condition())
	}
}

// readiness returns the claim's Ready condition.
func readiness(xr *unstructured.Unstructured) crossplane.Condition {
	switch {
	case xr.GetDeletionTimestamp() != nil:
		return notReady(explain("Waiting for %s to go, after which it is made anew", xr))
	case crossplane.ConditionOf(xr.Object, crossplane.TypeReady).IsTrue():
		return crossplane.True(crossplane.TypeReady, crossplane.ReasonAvailable)
	default:
		return notReady(explain("Waiting for %s to be ready", xr))
	}
}

func notReady(message string) crossplane.Condition {
	return crossplane.False(crossplane.TypeReady, crossplane.ReasonWaiting, message)
}

// explain adds what the XR says of itself to a message about it, since a tenant cannot read the XR.
func explain(format string, xr *unstructured.Unstructured) string {
	message := fmt.Sprintf(format, kube.RefOf(xr))
	for _, conditionType := range []string{crossplane.TypeSynced, crossplane.TypeReady} {
		if condition := crossplane.ConditionOf(xr.Object, conditionType); condition.IsFalse() && condition.Message != "" {
			return message + ": " + condition.Message
		}
	}
	return message
}

// failureOf makes the claim's Synced follow the XR's: an XR that is ready may still fail to take a change.
func failureOf(xr *unstructured.Unstructured) error {
	synced := crossplane.ConditionOf(xr.Object, crossplane.TypeSynced)
	if !synced.IsFalse() {
		return nil
	}
	below, _ := cause.Reported(xr)
	return loop.Waiting(cause.Mark(below.Reason, below.About, fmt.Errorf("%s: %s", kube.RefOf(xr), cmp.Or(synced.Message, synced.Reason))))
}
