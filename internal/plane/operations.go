package plane

import (
	"context"

	"github.com/monoplane/monoplane/internal/catalog"
	"github.com/monoplane/monoplane/internal/controller/cronoperation"
	"github.com/monoplane/monoplane/internal/controller/operation"
	"github.com/monoplane/monoplane/internal/controller/watchoperation"
)

// startOperations runs the controllers of the three kinds of Operation.
func (p *Plane) startOperations(ctx context.Context) {
	log := p.options.Logger
	operations := operation.Start(ctx, p.client, log, catalog.Operations{Catalog: p.functions})
	p.stops = append(p.stops,
		operations.Stop,
		cronoperation.Start(ctx, p.client, log),
		watchoperation.Start(ctx, p.client, log))
	p.changes = append(p.changes, operations.Running)
}
