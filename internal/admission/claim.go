package admission

import (
	"context"
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// Claims refuses to delete a claim with orphaning. Its composite resource is not its dependent, so the wish would
// leave no trace, and everything that was to be kept would be deleted.
type Claims struct {
	Client *kube.Client
}

// Concerns implements Reviewer. The group of a custom kind has a dot.
func (Claims) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return operation == admissionv1.Delete && strings.Contains(kind.Group, ".")
}

// Review implements Reviewer.
func (c Claims) Review(ctx context.Context, request Request) ([]string, error) {
	if request.Propagation == nil || *request.Propagation != metav1.DeletePropagationOrphan {
		return nil, nil
	}
	crds, err := c.Client.CRDsOf(ctx, request.Kind.GroupKind())
	if err != nil || !slices.ContainsFunc(crds, definesClaim) {
		return nil, err
	}
	return nil, errors.New("a claim cannot orphan its composite resource; to keep external resources, have an administrator set their deletion or management policies, then delete the claim")
}

func definesClaim(crd *unstructured.Unstructured) bool {
	categories, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "categories")
	return xrd.OwnerOf(crd) != "" && slices.Contains(categories, "claim")
}
