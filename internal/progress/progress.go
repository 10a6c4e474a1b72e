// Package progress says whether an object has become what its spec asks for, in the terms of kstatus, the library by
// which Flux and Helm wait.
//
// kstatus reads status.observedGeneration and the conditions Reconciling, Stalled and Ready, and takes an object that
// has none of them to be done. Judge finds what stands in an object's way, the reconcile loop stores that, and Of
// reads it back.
package progress

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A State is how an object reads.
type State string

// The states, as they are spelled in metrics.
const (
	Current    State = "current"
	InProgress State = "in_progress"
	Failed     State = "failed"
	Deleting   State = "deleting"
)

// States lists them all.
var States = []State{Current, InProgress, Failed, Deleting}

// Of reads an object as kstatus does.
func Of(object *unstructured.Unstructured) State {
	if object.GetDeletionTimestamp() != nil {
		return Deleting
	}
	if observed, reported := Observed(object); reported && observed != object.GetGeneration() {
		return InProgress
	}
	state := Current
	for _, condition := range crossplane.ConditionsOf(object.Object) {
		switch {
		case condition.Type == crossplane.TypeReconciling && condition.IsTrue():
			return InProgress
		case condition.Type == crossplane.TypeStalled && condition.IsTrue():
			return Failed
		case condition.Type == crossplane.TypeReady && !condition.IsTrue():
			state = InProgress
		}
	}
	return state
}

// Observed returns status.observedGeneration.
func Observed(object *unstructured.Unstructured) (generation int64, reported bool) {
	generation, reported, _ = unstructured.NestedInt64(object.Object, "status", crossplane.FieldObservedGeneration)
	return generation, reported
}

// IsNew reports whether no controller has written an object's status yet.
func IsNew(object *unstructured.Unstructured) bool {
	status, _ := object.Object["status"].(map[string]any)
	observed, _ := Observed(object)
	return len(status) == 0 || observed == crossplane.NeverObserved
}
