package admission

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/usage"
)

const usagesNamed = 3

// Usages refuses the deletion of a resource that is in use, and a usage that reaches where it may not.
type Usages struct {
	Client *kube.Client
}

// Concerns implements Reviewer.
func (Usages) Concerns(kind schema.GroupKind, operation admissionv1.Operation, labels map[string]string) bool {
	if operation == admissionv1.Delete {
		return labels[protection.LabelInUse] == "true"
	}
	return slices.ContainsFunc(usage.Kinds, func(candidate schema.GroupVersionKind) bool { return candidate.GroupKind() == kind })
}

// Review implements Reviewer.
func (u Usages) Review(ctx context.Context, request Request) ([]string, error) {
	if request.Operation == admissionv1.Delete {
		return nil, u.reviewDeletion(ctx, request)
	}
	return nil, u.reviewUsage(ctx, request)
}

func (u Usages) reviewUsage(ctx context.Context, request Request) error {
	if request.keepsSpec() {
		return nil
	}
	written, err := usage.Decode(request.Object)
	if err != nil {
		return err
	}
	if err := written.Check(ctx, u.Client); err != nil {
		return err
	}
	used := written.Ref(&written.Spec.Of)
	if used.Namespace == written.Namespace {
		return nil
	}
	allowed, err := u.Client.Allowed(ctx, request.User, "update", used)
	if err == nil && !allowed {
		err = fmt.Errorf("spec.of names a %s in namespace %s, which %s may not update; ask for that right, or have a Composition make the Usage",
			used.Kind.Kind, used.Namespace, request.User.Username)
	}
	return err
}

func (u Usages) reviewDeletion(ctx context.Context, request Request) error {
	used := kube.RefOf(request.Old)
	usages, err := usage.ProtectingConfirmed(ctx, u.Client, used)
	if err != nil || len(usages) == 0 {
		return err
	}
	policy := metav1.DeletePropagationBackground
	if request.Propagation != nil {
		policy = *request.Propagation
	}
	if !request.DryRun && request.Old.GetAnnotations()[protection.AnnotationDeletionAttempt] != string(policy) {
		if _, err := u.Client.Patch(ctx, used, map[string]any{"metadata": map[string]any{
			"uid": string(request.Old.GetUID()), "annotations": map[string]any{protection.AnnotationDeletionAttempt: string(policy)},
		}}); err != nil {
			return fmt.Errorf("%s is in use, and the attempt to delete it cannot be recorded: %w", used, err)
		}
	}

	var names []string
	for _, holding := range usages[:min(len(usages), usagesNamed)] {
		names = append(names, holding.String())
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusConflict, Reason: metav1.StatusReasonConflict,
		Message: fmt.Sprintf("This resource is in-use by %d usage(s): %s. Delete those, or what they are for, first", len(usages), strings.Join(names, "; ")),
	}}
}
