package plane

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/cluster/webhook"
	controller "github.com/monoplane/monoplane/internal/controller/approval"
	"github.com/monoplane/monoplane/internal/plan"
)

// DefaultApprovalRetention is how long finished Approvals are kept, unless the options say otherwise.
const DefaultApprovalRetention = controller.DefaultRetention

// ApprovalOptions say when the brake holds changes, and how long the record is kept.
type ApprovalOptions struct {
	// BrakeThreshold is how many deletions and replacements it takes. Zero turns the brake off.
	BrakeThreshold int
	Retention      time.Duration
}

func (p *Plane) newApprovals(options ApprovalOptions) *approval.Gate {
	return approval.New(approval.Options{
		Namespace: p.options.Namespace, BrakeThreshold: options.BrakeThreshold, Describe: plan.Fields,
		Impact: func(ctx context.Context, kinds ...schema.GroupKind) (*planapi.Plan, error) {
			return p.Planner().Impact(ctx, kinds...)
		},
	})
}

func (p *Plane) startApprovals(ctx context.Context, gate *approval.Gate, options ApprovalOptions) {
	webhooks := controller.Webhooks{Model: webhook.Name, Name: webhook.GuardsName, Build: webhook.Guards}
	p.stops = append(p.stops, controller.Start(ctx, p.client, p.options.Logger, gate, cmp.Or(options.Retention, DefaultApprovalRetention), webhooks))
}

func (p *Plane) approvalReviewer() admission.Approvals {
	var known atomic.Pointer[string]
	return admission.Approvals{Client: p.client, Self: func(ctx context.Context) (string, error) {
		if name := known.Load(); name != nil {
			return *name, nil
		}
		client, err := authentication.NewForConfig(p.config)
		if err != nil {
			return "", err
		}
		self, err := client.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return "", err
		}
		known.Store(&self.Status.UserInfo.Username)
		return self.Status.UserInfo.Username, nil
	}}
}
