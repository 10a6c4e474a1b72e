package admission

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/kube"
)

// FirstUIDs keeps a tenant from giving a composite resource another's UID, by which Compositions name and guard things.
type FirstUIDs struct {
	Client *kube.Client
}

// Concerns implements Reviewer. In doubt it does.
func (f FirstUIDs) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	if operation == admissionv1.Delete || !strings.Contains(kind.Group, ".") || strings.HasSuffix(kind.Group, ".k8s.io") {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), policyPatience)
	defer cancel()
	crds, err := f.Client.CRDsOf(ctx, kind)
	return err != nil || len(crds) == 0 || slices.ContainsFunc(crds, definesComposite)
}

func definesComposite(crd *unstructured.Unstructured) bool {
	categories, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "categories")
	return slices.Contains(categories, "composite")
}

// Review implements Reviewer.
func (f FirstUIDs) Review(ctx context.Context, request Request) ([]string, error) {
	first := compose.FirstUID(request.Object)
	if request.Object.GetNamespace() == "" || first == string(request.Object.GetUID()) || request.Old != nil && first == compose.FirstUID(request.Old) {
		return nil, nil
	}
	allowed, err := f.Client.Allowed(ctx, request.User, "patch", pause.Ref)
	if err == nil && !allowed {
		err = fmt.Errorf("only an administrator, as in a restore, can give it another UID: remove the annotation %s", compose.AnnotationFirstUID)
	}
	return nil, err
}
