package plane

import (
	"context"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/api"
	"github.com/monoplane/monoplane/internal/admission"
)

// CRDSources returns what makes the kinds that every plane serves.
func CRDSources() []func() ([]*extv1.CustomResourceDefinition, error) {
	return []func() ([]*extv1.CustomResourceDefinition, error){
		api.CRDs,
		providerCRDs,
	}
}

func crds() ([]*extv1.CustomResourceDefinition, error) {
	var all []*extv1.CustomResourceDefinition
	for _, source := range CRDSources() {
		more, err := source()
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// Reviewer returns what must accept a write before it is stored.
func (p *Plane) Reviewer() admission.Reviewer {
	return admission.Reviewers{
		admission.Definitions{Client: p.client},
		admission.Compositions{Client: p.client, Functions: p.functions},
		admission.Usages{Client: p.client},
	}
}

// startControllers runs each controller with p.client, and adds what waits for it to p.stops.
// One that changes external systems also adds to p.changes.
func (p *Plane) startControllers(ctx context.Context) error {
	p.startFunctions(ctx)
	p.startComposition(ctx)
	return p.startProviders(ctx)
}
