package cause

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
)

// TypeBlocked is the condition that an object has while it, or something below it, is stuck.
const TypeBlocked = "monoplane.dev/Blocked"

// Condition returns the cause as it is stored. The message is APIVERSION KIND NAMESPACE/NAME of what it is about.
func (c Cause) Condition() crossplane.Condition {
	condition := crossplane.True(TypeBlocked, string(c.Reason))
	if c.About.Kind != "" {
		condition.Message = c.About.APIVersion + " " + c.About.String()
	}
	return condition
}

// Reported returns the cause that an object shows, and false if it shows none. It is never about nothing.
func Reported(object *unstructured.Unstructured) (Cause, bool) {
	self := NameOf(object)
	synced, blocked := crossplane.ConditionOf(object.Object, crossplane.TypeSynced), crossplane.ConditionOf(object.Object, TypeBlocked)
	approved, stored := crossplane.ConditionOf(object.Object, approval.TypeApproved), Reason(blocked.Reason)
	deleted := object.GetDeletionTimestamp() != nil
	switch {
	case synced.Reason == crossplane.ReasonReconcilePaused:
		return Cause{Paused, self}, true
	case approved.IsFalse() && (!blocked.IsTrue() || stored == Failed || stored == ResourceRefused || synced.Reason == approved.Reason):
		return Cause{Reason(approved.Reason), self}, true
	case deleted && len(ForeignFinalizers(object)) > 0:
		return Cause{HeldByFinalizer, self}, true
	// A managed resource keeps the condition through a long change, and when another controller takes it over.
	case blocked.IsTrue() && (synced.IsFalse() || deleted || !IsManaged(object)):
		return Cause{stored, cmp.Or(parseObject(blocked.Message), self)}, true
	case synced.IsFalse() && IsManaged(object):
		return Cause{ProviderError, self}, true
	case synced.IsFalse():
		return Cause{Failed, self}, true
	}
	return Cause{}, false
}

// Among returns the first cause that some children show. One that only waits for another comes last.
func Among(children []*unstructured.Unstructured) (first Cause, found bool) {
	for _, child := range children {
		switch reported, shows := Reported(child); {
		case shows && reported.Reason != ReferenceNotReady && reported.Reason != HeldByDependent:
			return reported, true
		case shows && !found:
			first, found = reported, true
		}
	}
	return first, found
}

// IsManaged reports whether an object looks like a managed resource.
func IsManaged(object *unstructured.Unstructured) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "forProvider")
	return found
}

// IsProtected reports whether a Usage keeps an object from being deleted.
func IsProtected(object *unstructured.Unstructured) bool {
	return object.GetLabels()[protection.LabelInUse] == "true"
}

// ForeignFinalizers returns those that neither the plane, a provider nor the garbage collector removes.
func ForeignFinalizers(object *unstructured.Unstructured) []string {
	return slices.DeleteFunc(object.GetFinalizers(), func(name string) bool {
		domain, _, _ := strings.Cut("."+name, "/")
		return name == metav1.FinalizerDeleteDependents || name == metav1.FinalizerOrphanDependents ||
			strings.HasSuffix(domain, ".crossplane.io") || strings.HasSuffix(domain, ".monoplane.dev")
	})
}
