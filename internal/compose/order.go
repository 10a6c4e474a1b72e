package compose

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
)

const (
	// AnnotationDependsOn lists, with commas, the resources that a child is created after and deleted before.
	AnnotationDependsOn = "monoplane.dev/depends-on"
	// FinalizerOrdering keeps a child until those that depend on it are gone, whoever deletes them.
	FinalizerOrdering = "monoplane.dev/ordering"
)

// dependsOn returns the resource names that a child depends on.
func dependsOn(child *unstructured.Unstructured) []string {
	list := function.Field[string](child.Object, "metadata", "annotations", AnnotationDependsOn)
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// order holds back the new children whose dependencies are not ready, and marks the dependencies to be deleted last.
func order(children []Child) {
	byName := make(map[string]*Child, len(children))
	needs := map[string][]string{}
	for i := range children {
		child := &children[i]
		if child.Action == Remove {
			continue
		}
		byName[child.Name] = child
		if declared := child.declared(); declared != nil {
			needs[child.Name] = dependsOn(declared)
		}
	}
	for i := range children {
		for _, name := range needs[children[i].Name] {
			if dependency := byName[name]; dependency != nil && dependency.Desired != nil {
				addOrderingFinalizer(dependency.Desired)
			}
		}
	}
	for i := range children {
		if child := &children[i]; child.Action == Apply && len(needs[child.Name]) > 0 {
			child.await(needs, byName)
		}
	}
}

func (c *Child) declared() *unstructured.Unstructured {
	if c.Desired != nil {
		return c.Desired
	}
	return c.Observed
}

func (c *Child) await(needs map[string][]string, byName map[string]*Child) {
	if cycle := pathBack(c.Name, c.Name, needs, map[string]bool{}); cycle != nil {
		c.refuse(fmt.Sprintf("%s forms a cycle: %s; remove one of the links", AnnotationDependsOn, strings.Join(append(cycle, c.Name), " → ")))
		return
	}
	var waiting []string
	for _, name := range needs[c.Name] {
		dependency := byName[name]
		if dependency == nil {
			c.refuse(fmt.Sprintf("%s names %q, which is not composed; name only resources of this Composition", AnnotationDependsOn, name))
			return
		}
		if !dependency.Ready || dependency.Observed == nil || dependency.Observed.GetDeletionTimestamp() != nil {
			waiting = append(waiting, name)
		}
	}
	if c.Observed == nil && len(waiting) > 0 {
		// Desired stays, for a preview to show.
		c.Action, c.Ready, c.Reason = Hold, false, "waiting for "+strings.Join(waiting, ", ")+" to be ready"
	}
}

// pathBack returns a chain of dependencies that leads from a resource to the target, or nil.
func pathBack(from, target string, needs map[string][]string, visited map[string]bool) []string {
	visited[from] = true
	for _, next := range needs[from] {
		if next == target {
			return []string{from}
		}
		if visited[next] {
			continue
		}
		if rest := pathBack(next, target, needs, visited); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func addOrderingFinalizer(object *unstructured.Unstructured) {
	if finalizers := object.GetFinalizers(); !slices.Contains(finalizers, FinalizerOrdering) {
		object.SetFinalizers(append(finalizers, FinalizerOrdering))
	}
}

// Blockers returns, for each resource name, the leaving children that must be gone before it may go.
// Links that form a cycle, which only a hand edit can store, are left out so that deletion always ends.
func Blockers(leaving []*unstructured.Unstructured) map[string][]*unstructured.Unstructured {
	needs := map[string][]string{}
	for _, child := range leaving {
		needs[ResourceName(child)] = dependsOn(child)
	}
	blockers := map[string][]*unstructured.Unstructured{}
	for _, child := range leaving {
		name := ResourceName(child)
		for _, dependency := range dependsOn(child) {
			if dependency != name && pathBack(dependency, name, needs, map[string]bool{}) == nil {
				blockers[dependency] = append(blockers[dependency], child)
			}
		}
	}
	return blockers
}
