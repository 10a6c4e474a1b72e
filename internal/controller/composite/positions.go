package composite

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
)

// In mode Resources, Crossplane gives the child of an unnamed template no resource name, and knows it by its position in resourceRefs.

func (w *work) refsPath() []string { return w.xr.Definition.MachineryPath("resourceRefs") }

func isRefTo(item any, object *unstructured.Unstructured) bool {
	entry, _ := item.(function.Object)
	kind := schema.FromAPIVersionAndKind(function.Field[string](entry, "apiVersion"), function.Field[string](entry, "kind"))
	namespace := function.Field[string](entry, "namespace")
	return kind.GroupKind() == object.GroupVersionKind().GroupKind() && entry["name"] == object.GetName() && (namespace == "" || namespace == object.GetNamespace())
}

// nameByPosition gives such children their templates' resource names. It takes none that the plane has applied:
// one of those has lost its name, and the list may have been written in another order since.
func (w *work) nameByPosition(ctx context.Context, templates []compose.Template) error {
	if len(templates) == 0 {
		return nil
	}
	family, err := gather.Children(ctx, w.Client, w.xr)
	if err != nil {
		return err
	}
	items := function.Field[[]any](w.Object.Object, w.refsPath()...)
	for _, child := range family.Children {
		if compose.ResourceName(child) != "" || child.GetAnnotations()[apply.AnnotationApplied] != "" {
			continue
		}
		i := slices.IndexFunc(items, func(item any) bool { return isRefTo(item, child) })
		if i < 0 || i >= len(templates) || templates[i].Kind.GroupKind() != child.GroupVersionKind().GroupKind() ||
			slices.ContainsFunc(family.Children, func(sibling *unstructured.Unstructured) bool {
				return compose.ResourceName(sibling) == templates[i].Name
			}) {
			continue
		}
		_, err := w.whileOurs(ctx, child, func(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
			named := live.DeepCopy()
			_ = unstructured.SetNestedField(named.Object, templates[i].Name, "metadata", "annotations", crossplane.AnnotationResourceName) // Its metadata is an object.
			return w.Client.Update(ctx, named)
		})
		if err != nil {
			return fmt.Errorf("cannot name resource %q: %w", templates[i].Name, err)
		}
	}
	return nil
}

// setRefs lists the children, each at the position of its template if any template is unnamed, so that Crossplane can take them back.
func (w *work) setRefs(outcome *compose.Outcome) {
	w.xr.SetRefs(w.refsOf(outcome))
	if !slices.ContainsFunc(outcome.Templates, func(template compose.Template) bool { return template.Unnamed }) {
		return
	}
	rest := function.Field[[]any](w.Object.Object, w.refsPath()...)
	placed := make([]any, len(outcome.Templates))
	for i, template := range outcome.Templates {
		placed[i] = function.Object{"apiVersion": template.Kind.GroupVersion().String(), "kind": template.Kind.Kind}
		c := slices.IndexFunc(outcome.Children, func(child compose.Child) bool { return child.Name == template.Name })
		if c < 0 {
			continue
		}
		for _, object := range []*unstructured.Unstructured{outcome.Children[c].Observed, outcome.Children[c].Desired} {
			if at := slices.IndexFunc(rest, func(item any) bool { return object != nil && isRefTo(item, object) }); at >= 0 {
				placed[i] = rest[at]
				rest = slices.Delete(rest, at, at+1)
				break
			}
		}
	}
	_ = unstructured.SetNestedSlice(w.Object.Object, append(placed, rest...), w.refsPath()...) // SetRefs has made the path.
}
