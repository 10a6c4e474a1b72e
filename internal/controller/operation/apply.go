package operation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// managerPrefix comes before an Operation's UID. With a manager each, no Operation removes what another has set.
const managerPrefix = "ops.crossplane.io/operation/"

// desiredResources checks all that a pipeline returned before any of it is applied.
func desiredResources(ctx context.Context, sources compose.Sources, run *compose.PipelineRun) ([]*unstructured.Unstructured, error) {
	if held := slices.Sorted(maps.Keys(run.Held)); len(held) > 0 {
		return nil, fmt.Errorf("resource %q waits for an input: %s", held[0], run.Held[held[0]])
	}
	if len(run.Desired.Resources) > compose.MaxChildren {
		return nil, fmt.Errorf("the pipeline returns %d resources, and the limit is %d", len(run.Desired.Resources), compose.MaxChildren)
	}
	var desired []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(run.Desired.Resources)) {
		resource := &unstructured.Unstructured{Object: function.CopyObject(run.Desired.Resources[name].Object)}
		if err := prepare(ctx, sources, resource); err != nil {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		desired = append(desired, resource)
	}
	return desired, nil
}

func prepare(ctx context.Context, sources compose.Sources, resource *unstructured.Unstructured) error {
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

func apply(ctx context.Context, client *kube.Client, operation types.UID, resource *unstructured.Unstructured) error {
	manager := managerPrefix + string(operation)
	applied, err := client.As(manager).Apply(ctx, resource)
	if reason := apierrors.ReasonForError(err); err != nil && resource.GroupVersionKind() == kube.SecretKind && reason != metav1.StatusReasonNotFound {
		// The API server may quote the value that it refuses.
		return fmt.Errorf("cannot apply %s (%s); check its keys and type, and that data holds base64 strings and stringData strings", kube.RefOf(resource), reason)
	} else if err != nil {
		return fmt.Errorf("cannot apply %s: %w", kube.RefOf(resource), err)
	}

	// Earlier Operations never apply again, and on a schedule their entries would pile up until the object is too
	// large to store. Their fields stay. If this fails, the next Operation does it.
	entries := function.Field[[]any](applied.Object, "metadata", "managedFields")
	kept := slices.DeleteFunc(slices.Clone(entries), func(item any) bool {
		entry, _ := item.(function.Object)
		owner := function.Field[string](entry, "manager")
		return owner != manager && strings.HasPrefix(owner, managerPrefix)
	})
	if len(kept) < len(entries) && len(kept) > 0 {
		_, _ = client.Patch(ctx, kube.RefOf(applied), function.Object{
			"metadata": function.Object{"resourceVersion": applied.GetResourceVersion(), "managedFields": kept},
		})
	}
	return nil
}
