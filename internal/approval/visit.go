package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// A Visit is one look at the changes that wait at one object, their holder. It is safe for concurrent use.
type Visit struct {
	gate     *Gate
	client   *kube.Client
	holder   api.Object
	policies []Policy
	open     []*api.Approval

	mu     sync.Mutex
	wanted map[types.UID]*api.Approval
}

// Visit reads only from the cache, through a client that is then woken by any policy, and by the holder's Approvals.
func (g *Gate) Visit(ctx context.Context, client *kube.Client, holder *unstructured.Unstructured) (*Visit, error) {
	if g == nil {
		return nil, nil
	}
	v := &Visit{gate: g, client: client, holder: objectOf(holder), wanted: map[types.UID]*api.Approval{}}
	var err error
	if v.policies, err = Policies(ctx, client); err != nil {
		return nil, err
	}
	v.open, err = g.open(ctx, client, string(holder.GetUID()))
	return v, err
}

// HasPolicies spares a caller the work of describing a change.
func (v *Visit) HasPolicies() bool { return v != nil && len(v.policies) > 0 }

// Refresh reads the policies from the API server, for a change that cannot be taken back. It must not run beside other calls.
func (v *Visit) Refresh(ctx context.Context) error {
	if v == nil {
		return nil
	}
	policies, err := policiesOf(v.client.ListLive(ctx, api.PolicyGroupVersionKind, "", 0))
	if err == nil {
		v.policies = policies
	}
	return err
}

// A Request is one change that somebody is about to make.
type Request struct {
	Subject
	// Former is the object before an update that may change its labels.
	Former *unstructured.Unstructured
	// OnlyLeaving asks only those policies that select Former, and only if the object leaves them or goes to another tenant.
	OnlyLeaving bool
	Action      api.Action
	Identity    string
	// Values are all that an approval covers besides the UID and the action. They are compared as JSON, and not stored.
	Values []any
	// Successor has, for a replacement, the Values of the creation that completes it.
	Successor []any
	// Before, After and Changes are shown, without the Secrets or anything from a Secret that the client has read.
	Before, After map[string]any
	Changes       external.Diff
	Secrets       map[string]external.Secret
	// RequestedBy is set by admission.
	RequestedBy string
}

// Deletion returns the request to delete a resource that this plane does not reconcile. Nothing holds a direct edit to
// one, so the approval of a managed resource's deletion ends with any edit that could make it destroy something else.
func Deletion(kind Kind, object *unstructured.Unstructured) Request {
	r := Request{Subject: Subject{Kind: kind, Object: object}, Action: api.Delete}
	if kind.Managed {
		r.Identity = object.GetAnnotations()[crossplane.AnnotationExternalName]
		r.Values = []any{r.Identity, object.GetGeneration()}
	}
	return r
}

// Holds reports whether a change needs an Approval under the policies.
func (v *Visit) Holds(r Request) bool { return v != nil && len(v.holding(r)) > 0 }

// Check returns Held unless the change may be made. The grant, which is nil if none was needed, must then be begun.
func (v *Visit) Check(ctx context.Context, r Request) (*Grant, error) {
	if v == nil {
		return nil, nil
	}
	policies := v.holding(r)
	completes := r.Action == api.Create && slices.ContainsFunc(v.open, func(a *api.Approval) bool { return a.Spec.Successor != "" })
	if len(policies) == 0 && !completes {
		return nil, nil
	}
	digest, err := v.digest(ctx, r, r.Action, r.Values)
	if err != nil {
		return nil, err
	}
	// The creation may come in the same visit as the deletion, or in a later one.
	own, err := v.gate.open(ctx, v.client, string(v.holder.UID))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(own, func(a *api.Approval) bool { return a.Spec.Successor == digest && a.Phase() == api.Applying }); i >= 0 {
		return v.grant(own[i])
	}
	if len(policies) == 0 {
		return nil, nil
	}
	a, err := v.usable(ctx, digest)
	if a == nil && err == nil {
		a, err = v.ask(ctx, r, digest, policies)
	}
	if err != nil {
		return nil, err
	}
	return v.grant(a)
}

func (v *Visit) digest(ctx context.Context, r Request, action api.Action, values []any) (string, error) {
	return v.gate.digest(ctx, v.client, cmp.Or(r.Object.GetUID(), v.holder.UID), action, values)
}

// usable returns the open Approval of a change, unless a crash may have hidden that it was used up.
func (v *Visit) usable(ctx context.Context, digest string) (*api.Approval, error) {
	found, err := v.gate.open(ctx, v.client, digest)
	if len(found) == 0 {
		return nil, err
	}
	a := found[0]
	if a.Status.StartedAt != nil && a.Status.StartedBy != v.gate.run && !Resumable(a) {
		return nil, Finish(ctx, v.client, a, api.Interrupted)
	}
	return a, nil
}

// Resumable reports whether an Approval's change can happen only once however often it is begun, as a deletion can.
func Resumable(a *api.Approval) bool {
	return a.Spec.Brake != "" || a.Spec.Successor != "" || a.Spec.RequestedBy != "" || a.Spec.Changes[0].Action == api.Delete
}

func (v *Visit) ask(ctx context.Context, r Request, digest string, policies []string) (_ *api.Approval, err error) {
	change := api.Change{Object: objectOf(r.Object), Action: r.Action, Identity: external.Redact(r.Identity, r.Secrets)}
	if change.Object.UID != v.holder.UID {
		change.Composite = &v.holder
	}
	change.Fields = shown(v.gate.options.Describe(r.Before, r.After, r.Changes, v.client.Followed(kube.SecretKind)), r.Secrets, fieldsOfOne)
	spec := api.ApprovalSpec{
		Summary: fmt.Sprint(r.Action, " ", change.Object), Policies: policies, RequestedBy: r.RequestedBy, Digest: digest, Changes: []api.Change{change},
		Namespace: r.home(),
	}
	if r.Successor != nil {
		if spec.Successor, err = v.digest(ctx, r, api.Create, r.Successor); err != nil {
			return nil, err
		}
	}
	return ask(ctx, v.client, fmt.Sprint(r.Action, "-", r.Kind.Kind), spec)
}

func (v *Visit) grant(a *api.Approval) (*Grant, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.wanted[a.UID] = a
	v.gate.release(a, v.holder.UID, false)
	if a.Decision().Verdict != api.Approved {
		return nil, &Held{a}
	}
	return &Grant{visit: v, approval: a}, nil
}

// End is for a visit that has asked for every change that its holder wants.
func (v *Visit) End() {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, a := range v.open {
		if v.wanted[a.UID] == nil && a.Spec.RequestedBy == "" {
			v.gate.release(a, v.holder.UID, true)
		}
	}
}

// A Grant is leave to make one change. A nil one is for a change that needs none.
type Grant struct {
	visit    *Visit
	approval *api.Approval
}

// Begin comes just before the change. It asks the API server whether the Approval still stands, and records its use.
func (g *Grant) Begin(ctx context.Context) error {
	if g == nil {
		return nil
	}
	client := g.visit.client
	return retry.OnError(retry.DefaultRetry, kube.IsLostRace, func() error {
		a, err := readLive(ctx, client, g.approval)
		switch {
		case err != nil:
			return err
		case a == nil || !a.Open() || a.Decision().Verdict != api.Approved:
			return loop.ErrStale
		case a.Status.StartedAt == nil:
			_, err = SetStatus(ctx, client, a, api.ApprovalStatus{Phase: api.Applying, StartedAt: new(metav1.Now()), StartedBy: g.visit.gate.run})
		case a.Status.StartedBy != g.visit.gate.run && !Resumable(a):
			return loop.ErrStale
		}
		return err
	})
}

// Done uses the Approval up, unless it is the brake's and covers others. Until then, a change that failed may be tried again.
func (g *Grant) Done(ctx context.Context) error {
	if g == nil || g.approval.Spec.Brake != "" {
		return nil
	}
	return retry.OnError(retry.DefaultBackoff, func(error) bool { return ctx.Err() == nil }, func() error {
		a, err := readLive(ctx, g.visit.client, g.approval)
		if a == nil || !a.Open() {
			return err
		}
		return Finish(ctx, g.visit.client, a, api.Applied)
	})
}
