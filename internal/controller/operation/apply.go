package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// managerPrefix comes before an Operation's UID. With a manager each, no Operation removes what another has set.
const managerPrefix = "ops.crossplane.io/operation/"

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
