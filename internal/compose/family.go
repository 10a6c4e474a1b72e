package compose

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/function"
)

// family is the observed children, by the resource name that each goes under.
type family struct {
	named map[string]Observed
	// unnamed are those whose annotation was removed, or says the same as a sibling's.
	unnamed []Observed
}

// ResourceName returns a child's name in its Composition, or nothing.
func ResourceName(child *unstructured.Unstructured) string {
	return function.Field[string](child.Object, "metadata", "annotations", crossplane.AnnotationResourceName)
}

func identify(children []Observed) *family {
	counts := make(map[string]int, len(children))
	for _, child := range children {
		counts[ResourceName(child.Object)]++
	}
	f := &family{named: make(map[string]Observed, len(children))}
	for _, child := range children {
		if name := ResourceName(child.Object); name != "" && counts[name] == 1 {
			f.named[name] = child
		} else {
			f.unnamed = append(f.unnamed, child)
		}
	}
	return f
}

func (f *family) resources() map[string]function.Resource {
	resources := make(map[string]function.Resource, len(f.named))
	for name, child := range f.named {
		resources[name] = function.Resource{Object: child.Object.Object, ConnectionDetails: child.ConnectionDetails}
	}
	return resources
}

// rename gives a new resource name to each existing object that the pipeline wants under one, and reports whether
// there was any. Without it the object would be deleted, only to be made again.
func (f *family) rename(children []Child) bool {
	wanted := map[identity]string{}
	for _, child := range children {
		if child.Desired != nil && child.Observed == nil {
			wanted[identityOf(child.Desired)] = child.Name
		}
	}
	renamed := false
	take := func(observed Observed) bool {
		name, isWanted := wanted[identityOf(observed.Object)]
		if isWanted {
			f.named[name], renamed = observed, true
		}
		return isWanted
	}
	for _, child := range children {
		if old, named := f.named[child.Name]; named && child.Action == Remove && take(old) {
			delete(f.named, child.Name)
		}
	}
	f.unnamed = slices.DeleteFunc(f.unnamed, take)
	return renamed
}
