package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

const (
	unreadyPrefix   = "Unready resources: "
	remainingPrefix = "Resources still to be deleted: "
	// causeSeparator parts the list of unready resources from the cause.
	causeSeparator = ". "
	namesShown     = 3
)

// Readiness returns the Ready condition of the composite resource. If it is not ready, the message ends with the
// deepest cause that the children report.
func (o *Outcome) Readiness() crossplane.Condition {
	var unready []string
	var failure, delay string
	for _, child := range o.Children {
		if child.Ready || child.Action == Remove && !child.Replaced() {
			continue
		}
		unready = append(unready, child.Name)
		failure, delay = cmp.Or(failure, child.failure()), cmp.Or(delay, child.delay())
	}
	switch explicit := o.Composite.Ready; {
	case explicit == function.ReadyTrue, explicit == function.ReadyUnspecified && len(unready) == 0:
		return crossplane.True(crossplane.TypeReady, crossplane.ReasonAvailable)
	case len(unready) == 0:
		return crossplane.False(crossplane.TypeReady, crossplane.ReasonCreating, "A function marks it as not ready")
	}
	return crossplane.False(crossplane.TypeReady, crossplane.ReasonCreating, withCause(unreadyPrefix+enumerate(unready), cmp.Or(failure, delay)))
}

// Deletion returns the Ready condition of a deleted composite resource that still has children.
func Deletion(remaining []*unstructured.Unstructured) crossplane.Condition {
	var names []string
	var failure, delay string
	for _, child := range remaining {
		names = append(names, cmp.Or(ResourceName(child), child.GetName()))
		if child.GetDeletionTimestamp() != nil {
			failure, delay = cmp.Or(failure, failureOf(child)), cmp.Or(delay, delayOf(child))
		}
	}
	slices.Sort(names)
	return crossplane.False(crossplane.TypeReady, crossplane.ReasonDeleting, withCause(remainingPrefix+enumerate(names), cmp.Or(failure, delay)))
}

func withCause(message, why string) string {
	if why == "" {
		return message
	}
	return message + causeSeparator + why
}

// Failure names the deepest resource whose last reconcile failed, with the cause. That resource may well be ready.
func (o *Outcome) Failure() string {
	for _, child := range o.Children {
		if child.Observed != nil {
			if failure := failureOf(child.Observed); failure != "" {
				return failure
			}
		}
	}
	return ""
}

func (c *Child) failure() string {
	switch {
	case c.Action == Refuse:
		return fmt.Sprintf("Resource %q: %s", c.Name, c.Reason)
	case c.Observed != nil:
		return failureOf(c.Observed)
	}
	return ""
}

// delay is why a child that is not failing is not ready.
func (c *Child) delay() string {
	if c.Action == Hold {
		if len(dependsOn(cmp.Or(c.Desired, &unstructured.Unstructured{}))) > 0 {
			return "" // What it waits for has the better story.
		}
		return fmt.Sprintf("Resource %q: %s", c.Name, c.Reason)
	}
	if c.Observed == nil {
		return ""
	}
	return delayOf(c.Observed)
}

// failureOf returns what an object's Synced condition says is failing, in it or below it.
func failureOf(object *unstructured.Unstructured) string {
	synced := crossplane.ConditionOf(object.Object, crossplane.TypeSynced)
	switch {
	case synced.IsFalse():
		return cause.NameOf(object).String() + ": " + cmp.Or(synced.Message, synced.Reason)
	case synced.IsTrue() && isComposite(object):
		return synced.Message
	}
	return ""
}

// delayOf returns why an object's Ready condition is false, leaving out the layers in between.
func delayOf(object *unstructured.Unstructured) string {
	ready := crossplane.ConditionOf(object.Object, crossplane.TypeReady)
	if !ready.IsFalse() || ready.Message == "" {
		return ""
	}
	if _, deeper, found := strings.Cut(ready.Message, causeSeparator); found && isComposite(object) {
		return deeper
	}
	return cause.NameOf(object).String() + ": " + ready.Message
}

func isComposite(object *unstructured.Unstructured) bool {
	return function.Field[string](object.Object, "metadata", "annotations", AnnotationNameSeed) != ""
}

// enumerate lists the first few names, and counts the rest.
func enumerate(names []string) string {
	switch count := len(names); {
	case count <= 2:
		return strings.Join(names, ", ")
	case count <= namesShown:
		return strings.Join(names[:count-1], ", ") + ", and " + names[count-1]
	default:
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:namesShown], ", "), count-namesShown)
	}
}
