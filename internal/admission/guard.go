package admission

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/kube"
)

// policyPatience bounds the wait for the cache of policies, the first time that it is read.
const policyPatience = 10 * time.Second

// Guards holds the deletion of a resource that a policy selects and that this plane does not reconcile, since nothing
// else stands between that and its provider. It also holds a change of labels that would take it out of a policy,
// or to another namespace's approvers.
type Guards struct {
	Client *kube.Client
	Gate   *approval.Gate
	// Namespace is the plane's own. Its Secrets are never held, since they record the changes that are approved.
	Namespace string
}

// Concerns implements Reviewer. In doubt it does, and Review then refuses.
func (g Guards) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	if operation == admissionv1.Create || slices.Contains(api.UnguardedGroups, kind.Group) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), policyPatience)
	defer cancel()
	policies, err := approval.Policies(ctx, g.Client)
	if len(policies) == 0 {
		return err != nil
	}
	known, err := approval.KindOf(ctx, g.Client, kind)
	return err != nil || slices.ContainsFunc(policies, func(p approval.Policy) bool { return p.Guards(known) })
}

// Review implements Reviewer.
func (g Guards) Review(ctx context.Context, request Request) ([]string, error) {
	old := request.Old
	if old.GetDeletionTimestamp() != nil || request.Kind == kube.SecretKind && old.GetNamespace() == g.Namespace ||
		request.Object != nil && maps.Equal(old.GetLabels(), request.Object.GetLabels()) {
		return nil, nil
	}
	old = old.DeepCopy()
	old.SetGroupVersionKind(request.Kind)
	kind, err := approval.KindOf(ctx, g.Client, request.Kind.GroupKind())
	if err != nil {
		return nil, err
	}
	r := approval.Deletion(kind, old)
	r.RequestedBy = request.User.Username
	if request.Object != nil {
		r.Object = old.DeepCopy()
		r.Object.SetLabels(request.Object.GetLabels())
		r.Action, r.Former, r.OnlyLeaving = api.Update, old, true
		r.Before = map[string]any{"metadata": map[string]any{"labels": old.Object["metadata"].(map[string]any)["labels"]}}
		r.After = map[string]any{"metadata": map[string]any{"labels": r.Object.Object["metadata"].(map[string]any)["labels"]}}
		r.Values = []any{r.Before, r.After}
	}
	visit, err := g.Gate.Visit(ctx, g.Client, old)
	if err != nil || !visit.Holds(r) {
		return nil, err
	}
	if request.DryRun {
		return []string{fmt.Sprintf("this %s needs approval", r.Action)}, nil
	}
	grant, err := visit.Check(ctx, r)
	if held := approval.AsHeld(err); held != nil && !held.Rejected() {
		return nil, fmt.Errorf("%w; once it is approved, try again", held)
	} else if err != nil {
		return nil, err
	}
	return nil, grant.Begin(ctx)
}
