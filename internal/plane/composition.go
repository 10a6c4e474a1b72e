package plane

import (
	"context"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/controller/claim"
	"github.com/monoplane/monoplane/internal/controller/composite"
	"github.com/monoplane/monoplane/internal/controller/definition"
	"github.com/monoplane/monoplane/internal/controller/revision"
	"github.com/monoplane/monoplane/internal/controller/usage"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// startComposition runs the controllers of XRDs, Compositions, composite resources, claims and Usages.
func (p *Plane) startComposition(ctx context.Context) {
	log, functions := p.options.Logger, p.functions
	claims := func(ctx context.Context, definition xrd.Definition) (func(), error) {
		return claim.Start(ctx, p.client, log, definition), nil
	}
	check := func(ctx context.Context, client *kube.Client, revision *v1.CompositionRevision) error {
		pipeline, err := compose.NewPipeline(&revision.Spec.CompositionSpec)
		if err != nil {
			return err
		}
		return pipeline.Check(ctx, gather.Sources{Client: client, Functions: functions})
	}
	p.stops = append(p.stops,
		usage.Start(ctx, p.client, log),
		revision.Start(ctx, p.client, log, check),
		definition.Start(ctx, p.client, log, composite.New(p.client, log, functions, p.Activate).WithApprovals(p.approvals).Start, claims))
}
