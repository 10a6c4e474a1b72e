package plane

import (
	"context"

	"github.com/monoplane/monoplane/internal/controller/packageruntime"
	"github.com/monoplane/monoplane/internal/runner/deployment"
)

// startPrograms runs the programs of providers' and functions' packages.
func (p *Plane) startPrograms(ctx context.Context) {
	programs := p.options.Runner
	if programs == nil {
		programs = &deployment.Runner{Namespace: p.options.Namespace, Config: p.config}
	}
	p.stops = append(p.stops, packageruntime.Start(ctx, p.client, p.options.Logger, programs, &p.functions.Certificates))
}
