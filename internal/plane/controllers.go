package plane

import (
	"context"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/api"
	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/provider/workspace"
)

// crds returns the kinds that a plane serves.
func crds(options Options) ([]*extv1.CustomResourceDefinition, error) {
	own, err := api.CRDs()
	if err != nil {
		return nil, err
	}
	provided, err := providerCRDs(options)
	return append(own, provided...), err
}

// CRDsOf returns the kinds that a plane can serve in one API group.
func CRDsOf(group string) ([]*extv1.CustomResourceDefinition, error) {
	if own, err := api.CRDsOf(group); len(own) > 0 || err != nil {
		return own, err
	}
	provided, err := providerCRDs(Options{Workspaces: workspace.Options{Namespaced: true}})
	return slices.DeleteFunc(provided, func(crd *extv1.CustomResourceDefinition) bool { return crd.Spec.Group != group }), err
}

// Reviewer returns what must accept a write before it is stored.
func (p *Plane) Reviewer() admission.Reviewer {
	return admission.Reviewers{
		admission.Definitions{Client: p.client},
		admission.Compositions{Client: p.client, Functions: p.functions},
		admission.Usages{Client: p.client},
		admission.Owners{Client: p.client},
		admission.FirstUIDs{Client: p.client},
		admission.Revisions{Client: p.client},
		admission.Claims{Client: p.client},
		admission.OwnNamespace{Name: p.options.Namespace},
		p.approvalReviewer(),
		admission.Guards{Client: p.client, Gate: p.approvals, Namespace: p.options.Namespace},
	}
}

// startControllers runs each controller with p.client, and adds what waits for it to p.stops.
// One that changes external systems also adds to p.changes.
func (p *Plane) startControllers(ctx context.Context) error {
	if err := p.startPackages(ctx, p.options.Packages); err != nil {
		return err
	}
	p.startApprovals(ctx, p.approvals, p.options.Approvals)
	p.startOperations(ctx)
	p.startPrograms(ctx)
	p.startComposition(ctx)
	p.startProviders(ctx)
	return nil
}
