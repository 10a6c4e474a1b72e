package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// machineryStatus are the fields of the status that are not a Composition's to write.
var machineryStatus = []string{"conditions", "connectionDetails", "claimConditionTypes", "lastHandledReconcileAt"}

// reservedConditions are not for functions to set.
var reservedConditions = []string{crossplane.TypeReady, crossplane.TypeSynced, crossplane.TypeResponsive, "Healthy", "UpToDate", cause.TypeBlocked}

// Identify gives a composite resource what its children are labelled with and named after.
func Identify(composite *unstructured.Unstructured) {
	_ = unstructured.SetNestedField(composite.Object, RootName(composite), "metadata", "labels", crossplane.LabelComposite)
	_ = unstructured.SetNestedField(composite.Object, NameSeed(composite), "metadata", "annotations", AnnotationNameSeed)
}

// DefaultConnectionSecret names a Secret in the namespace, if there is one, for a composite resource that names none.
func DefaultConnectionSecret(composite *unstructured.Unstructured, namespace string) {
	path := []string{"spec", "writeConnectionSecretToRef"}
	if namespace != "" && function.Field[function.Object](composite.Object, path...) == nil {
		_ = unstructured.SetNestedStringMap(composite.Object, map[string]string{"namespace": namespace, "name": string(composite.GetUID())}, path...)
	}
}

// PatchSelf applies what mode Resources patched into the composite resource outside its status.
func (o *Outcome) PatchSelf(composite *unstructured.Unstructured) {
	patch := function.Object{}
	for _, path := range [][]string{{"spec"}, {"metadata", "labels"}, {"metadata", "annotations"}} {
		if part := function.Field[function.Object](o.Composite.Object, path...); len(part) > 0 {
			_ = unstructured.SetNestedField(patch, function.CopyObject(part), path...)
		}
	}
	function.Overlay(composite.Object, patch)
}

// WriteStatus replaces the Composition's part of a status. The fields that keep names stay until they are overwritten.
// The field observedGeneration is in that part only if the XRD declares it.
func (o *Outcome) WriteStatus(status function.Object, ownObservedGeneration bool, keep func(field string) bool) {
	reserved := func(field string) bool {
		return slices.Contains(machineryStatus, field) || field == crossplane.FieldObservedGeneration && !ownObservedGeneration
	}
	wanted := function.CopyObject(function.Field[function.Object](o.Composite.Object, "status"))
	maps.DeleteFunc(wanted, func(field string, _ any) bool { return reserved(field) })
	maps.DeleteFunc(status, func(field string, _ any) bool { return !reserved(field) && !keep(field) })
	function.Overlay(status, wanted)
}

// UndeclaredWarning tells of the fields of a status that the XRD's schema does not have.
func UndeclaredWarning(dropped []string) string {
	return fmt.Sprintf("The Composition writes %s, which the XRD does not declare, so the API server drops it; add it to the XRD's schema",
		strings.Join(dropped, ", "))
}

// Synced returns the Synced condition. A child can fail and stay ready: the composite resource did its part, so it
// is synced, but it still tells.
func (o *Outcome) Synced() crossplane.Condition {
	synced := crossplane.True(crossplane.TypeSynced, crossplane.ReasonReconcileSuccess)
	synced.Message = o.Failure()
	return synced
}

// WantedConditions returns the conditions that functions wrote straight into the desired status, then those they returned.
func (o *Outcome) WantedConditions() []function.Condition {
	var conditions []function.Condition
	for _, c := range crossplane.ConditionsOf(o.Composite.Object) {
		conditions = append(conditions, function.Condition{Type: c.Type, Status: function.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message})
	}
	return append(conditions, o.Conditions...)
}

// CustomCondition returns a function's condition as it is stored, unless it is not for functions to set.
func CustomCondition(wanted function.Condition) (condition crossplane.Condition, allowed bool) {
	// A function may raise these two. Whether they are lowered is the plane's to say.
	if (wanted.Type == crossplane.TypeReconciling || wanted.Type == crossplane.TypeStalled) && wanted.Status != function.ConditionTrue {
		return condition, false
	}
	return crossplane.Condition{
		Type: wanted.Type, Status: metav1.ConditionStatus(cmp.Or(wanted.Status, function.ConditionUnknown)),
		Reason: wanted.Reason, Message: wanted.Message,
	}, wanted.Type != "" && !slices.Contains(reservedConditions, wanted.Type)
}

// ConnectionDetails returns those that are published: all of them, if no keys are named.
func (o *Outcome) ConnectionDetails(allowed []string) map[string][]byte {
	details := maps.Clone(o.Composite.ConnectionDetails)
	if len(allowed) > 0 {
		maps.DeleteFunc(details, func(key string, _ []byte) bool { return !slices.Contains(allowed, key) })
	}
	return details
}

// Referenced returns the children that belong in resourceRefs: those that exist or are to be made.
func (o *Outcome) Referenced() []*unstructured.Unstructured {
	var children []*unstructured.Unstructured
	for _, child := range o.Children {
		switch {
		case child.Action == Apply:
			children = append(children, child.Desired)
		case child.Observed != nil:
			children = append(children, child.Observed)
		}
	}
	return children
}
