package admission

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/kube"
)

// stampTolerance is how far a decision's time may be from the plane's.
const stampTolerance = time.Minute

// Approvals lets the plane write all of an Approval but its decisions, and those who may approve only add a true one.
type Approvals struct {
	Client *kube.Client
	// Self returns the plane's own user name.
	Self func(ctx context.Context) (string, error)
}

// Concerns implements Reviewer.
func (Approvals) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return kind == api.ApprovalGroupVersionKind.GroupKind() || kind == api.PolicyGroupVersionKind.GroupKind() && operation != admissionv1.Delete
}

// Review implements Reviewer.
func (a Approvals) Review(ctx context.Context, request Request) ([]string, error) {
	if request.Kind.Kind == api.PolicyGroupVersionKind.Kind {
		policy, err := approval.NewPolicy(request.Object)
		return nil, errors.Join(err, policy.Invalid)
	}
	self, err := a.Self(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether this is the control plane's own request: %w", err)
	}
	own := request.User.Username == self
	switch {
	case request.Operation == admissionv1.Delete && own:
		return nil, nil
	case request.Operation == admissionv1.Delete:
		return nil, errors.New("it is a record, and goes by itself some time after it has finished; to stop its change, reject it")
	}
	written, err := kube.Decode[api.Approval](request.Object)
	if err != nil {
		return nil, err
	}
	if request.Operation == admissionv1.Create {
		if !own || len(written.Spec.Decisions) > 0 {
			return nil, a.reviewRestore(ctx, request.User, written)
		}
		return nil, nil
	}
	stored, err := kube.Decode[api.Approval](request.Old)
	switch {
	case err != nil:
		return nil, err
	case equality.Semantic.DeepEqual(stored.Spec, written.Spec) && (own && stored.Open() || reflect.DeepEqual(besidesSpec(request.Old), besidesSpec(request.Object))):
		return nil, nil
	case own && strings.HasPrefix(self, "system:"): // Any other user may also be a person.
		return nil, errors.New("the control plane decides nothing, and changes no record")
	case !reflect.DeepEqual(besidesSpec(request.Old), besidesSpec(request.Object)):
		return nil, errOnlyDecisions
	}
	return nil, a.reviewDecision(ctx, request.User, stored, written)
}

// reviewRestore lets whoever restores a plane bring back what lets nothing through: its records, and what the brake holds.
func (a Approvals) reviewRestore(ctx context.Context, user authenticationv1.UserInfo, written *api.Approval) error {
	paused, err := a.Client.GetLive(ctx, pause.Ref)
	allowed := false
	if paused != nil && (!written.Open() || written.Spec.Brake != "" && written.Decision().Verdict != api.Approved) {
		if phase, _, _ := unstructured.NestedString(paused.Object, "data", pause.KeyPhase); pause.Phase(phase) == pause.Writing {
			allowed, err = a.Client.Allowed(ctx, user, "patch", pause.Ref)
		}
	}
	if err == nil && !allowed {
		err = errors.New("only the control plane makes one, when it holds a change")
	}
	return err
}

var errOnlyDecisions = errors.New("nothing can be changed but by adding one item to spec.decisions: use 'monoplane approve' or 'monoplane reject'")

// besidesSpec is the rest of what a client can write.
func besidesSpec(object *unstructured.Unstructured) []any {
	return []any{object.Object["status"], object.GetLabels(), object.GetAnnotations(), object.GetOwnerReferences(), object.GetFinalizers()}
}

func (a Approvals) reviewDecision(ctx context.Context, user authenticationv1.UserInfo, stored, written *api.Approval) error {
	earlier, decision := written.Spec, written.Decision()
	earlier.Decisions = earlier.Decisions[:max(0, len(earlier.Decisions)-1)]
	if len(written.Spec.Decisions) == 0 || !equality.Semantic.DeepEqual(stored.Spec, earlier) {
		return errOnlyDecisions
	}
	allowed, err := a.Client.Allowed(ctx, user, api.VerbApprove, kube.Ref{Kind: api.ApprovalGroupVersionKind, Namespace: stored.Spec.Namespace, Name: stored.Name})
	where := "all namespaces"
	if stored.Spec.Namespace != "" {
		where = "namespace " + stored.Spec.Namespace
	}
	switch {
	case err != nil:
		return err
	case !allowed:
		return fmt.Errorf("user %q lacks the verb %s on %s in %s: ask for it, or ask someone who has it", user.Username, api.VerbApprove, api.ApprovalResource.GroupResource(), where)
	case !stored.Open():
		return fmt.Errorf("it has finished as %s; if the change is still wanted, there is another Approval for it", stored.Status.Phase)
	case decision.By != user.Username:
		return fmt.Errorf("the decision's by is %q, and must be %q, who is making it", decision.By, user.Username)
	case time.Since(decision.At.Time).Abs() > stampTolerance:
		return fmt.Errorf("the decision's at must be the present time, %s", time.Now().UTC().Format(time.RFC3339))
	}
	return nil
}
