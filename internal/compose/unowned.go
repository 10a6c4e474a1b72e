package compose

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
)

// Unowned returns the resources of a run that has no composite resource, as an Operation's has none.
// All are checked before any is applied.
func (r *PipelineRun) Unowned(ctx context.Context, sources Sources) ([]*unstructured.Unstructured, error) {
	if held := slices.Sorted(maps.Keys(r.Held)); len(held) > 0 {
		return nil, fmt.Errorf("resource %q waits for an input: %s", held[0], r.Held[held[0]])
	}
	if len(r.Desired.Resources) > MaxChildren {
		return nil, fmt.Errorf("the pipeline returns %d resources, and the limit is %d", len(r.Desired.Resources), MaxChildren)
	}
	var desired []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(r.Desired.Resources)) {
		resource := &unstructured.Unstructured{Object: function.CopyObject(r.Desired.Resources[name].Object)}
		if err := prepareUnowned(ctx, sources, resource); err != nil {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		desired = append(desired, resource)
	}
	return desired, nil
}

func prepareUnowned(ctx context.Context, sources Sources, resource *unstructured.Unstructured) error {
	if resource.GetAPIVersion() == "" || resource.GetKind() == "" || resource.GetName() == "" {
		return errors.New("it needs an apiVersion, a kind and a metadata.name")
	}
	namespaced, err := sources.Namespaced(ctx, resource)
	switch {
	case err != nil:
		return err
	case !namespaced:
		resource.SetNamespace("")
	case resource.GetNamespace() == "":
		return fmt.Errorf("a %s needs a metadata.namespace", resource.GetKind())
	}
	// Functions often hand back the whole of a resource that they required.
	resource.SetManagedFields(nil)
	return nil
}
