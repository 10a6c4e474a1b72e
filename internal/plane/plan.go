package plane

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/catalog"
	"github.com/monoplane/monoplane/internal/controller/claim"
	"github.com/monoplane/monoplane/internal/controller/composite"
	"github.com/monoplane/monoplane/internal/controller/revision"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/plan"
	"github.com/monoplane/monoplane/internal/server/stock"
)

// Planner returns what previews changes to the plane, once that has started.
func (p *Plane) Planner() *plan.Planner {
	return &plan.Planner{
		Client: p.client, Config: p.config, Log: p.options.Logger, Stock: stock.Admit, Controllers: p.rehearsedControllers,
		Dormant: p.terraform.Dormant, Activate: p.Activate, BrakeThreshold: p.options.Approvals.BrakeThreshold,
		Managed: managed.Options{Namespace: p.options.Namespace, PollInterval: p.options.PollInterval, Changes: &p.managedChanges},
	}
}

// rehearsedControllers has a catalog of its own, since a Function in a plan may have another address than the real one.
func (p *Plane) rehearsedControllers(missing gather.Activator) plan.Controllers {
	functions := catalog.New(p.options.Namespace)
	return plan.Controllers{
		Composition: revision.Spec(),
		Composite:   composite.New(nil, p.options.Logger, functions, missing).Spec,
		Claim:       claim.Spec,
		Close:       functions.Connections.Close,
		Review: func(ctx context.Context, client *kube.Client, old, composition *unstructured.Unstructured) ([]string, error) {
			return admission.Compositions{Client: client, Functions: functions}.Review(ctx, admission.Request{
				Operation: admissionv1.Update, Kind: composition.GroupVersionKind(), Object: composition, Old: old, DryRun: true,
			})
		},
	}
}
