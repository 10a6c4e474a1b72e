package admission

import (
	"context"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
)

// Revisions refuses to delete a revision whose kinds have instances, unless its package stays to make it again.
// That stands between them and the garbage collector, which under foreground deletion starts with the revision,
// and would take the provider's program and the Compositions while the instances still need them.
type Revisions struct {
	Client *kube.Client
}

// Concerns implements Reviewer.
func (Revisions) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return operation == admissionv1.Delete &&
		(kind == pkg.ProviderRevisionGroupVersionKind.GroupKind() || kind == pkg.ConfigurationRevisionGroupVersionKind.GroupKind())
}

// Review implements Reviewer.
func (r Revisions) Review(ctx context.Context, request Request) ([]string, error) {
	kind := strings.TrimSuffix(request.Kind.Kind, "Revision")
	if name := request.Old.GetLabels()[pkg.LabelPackage]; name != "" {
		parent, err := r.Client.GetLive(ctx, kube.Ref{Kind: pkg.GroupVersion.WithKind(kind), Name: name})
		if err != nil || parent != nil && parent.GetDeletionTimestamp() == nil {
			return nil, err
		}
	}
	held, err := holdings.Of(ctx, r.Client, kind, request.Old)
	if err != nil {
		return nil, err
	}
	users, err := holdings.Users(ctx, r.Client, held)
	if len(users) == 0 || err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("this would take away what %s need; delete those first", kube.NameSome(users))
}
