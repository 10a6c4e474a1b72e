package plane

import (
	"context"

	"github.com/monoplane/monoplane/internal/controller/activation"
	"github.com/monoplane/monoplane/internal/controller/function"
	"github.com/monoplane/monoplane/internal/controller/lock"
	"github.com/monoplane/monoplane/internal/controller/packagerevision"
	"github.com/monoplane/monoplane/internal/controller/packages"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// PackageOptions are the settings of the package manager.
type PackageOptions struct {
	// Cache is the folder that pulled packages are kept in.
	Cache string
	// Upgrades lets an installed package move up to suit those that depend on it. Downgrades lets it move down too.
	Upgrades, Downgrades bool
	// Activations are the patterns of the default activation policy. With none, there is no such policy.
	Activations []string
}

// startPackages runs the controllers that install packages. The default policy is there before any definition is.
func (p *Plane) startPackages(ctx context.Context, options PackageOptions) error {
	log, namespace, puller := p.options.Logger, p.options.Namespace, xpkg.NewClient(options.Cache)
	if err := activation.InstallDefault(ctx, p.client, options.Activations); err != nil {
		return err
	}
	manager := packages.Manager{Packages: puller, Namespace: namespace}
	p.stops = append(p.stops,
		manager.Start(ctx, p.client, log),
		function.Start(ctx, p.client, log, p.functions, manager),
		packagerevision.Controller{Packages: puller, Namespace: namespace, Yield: p.handover.Yield}.Start(ctx, p.client, log),
		lock.Controller{Packages: puller, Namespace: namespace, Upgrades: options.Upgrades, Downgrades: options.Downgrades}.Start(ctx, p.client, log),
		activation.Start(ctx, p.client, log))
	return nil
}
