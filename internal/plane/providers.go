package plane

import (
	"context"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/controller/collection"
	"github.com/monoplane/monoplane/internal/controller/providerconfig"
	"github.com/monoplane/monoplane/internal/controller/rbac"
	"github.com/monoplane/monoplane/internal/controller/standin"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/provider/helm"
	"github.com/monoplane/monoplane/internal/provider/kubernetes"
	"github.com/monoplane/monoplane/internal/provider/local"
	"github.com/monoplane/monoplane/internal/provider/nop"
	"github.com/monoplane/monoplane/internal/provider/sql/mysql"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql"
	"github.com/monoplane/monoplane/internal/provider/workspace"
)

// builtInProviders returns the providers that every plane runs. Own is the plane's API server.
func builtInProviders(options Options, own *rest.Config) ([]*external.Provider, error) {
	constructors := []func() (*external.Provider, error){
		func() (*external.Provider, error) { return local.New(options.LocalRoot) },
		postgresql.Provider,
		mysql.Provider,
		nop.Provider,
		func() (*external.Provider, error) { return kubernetes.New(own) },
		func() (*external.Provider, error) { return helm.New(own) },
	}
	providers, err := workspace.New(options.Workspaces)
	if err != nil {
		return nil, err
	}
	for _, construct := range constructors {
		provider, err := construct()
		if err != nil {
			return nil, err
		}
		providers = append(providers, provider)
	}
	return providers, nil
}

func providerCRDs(options Options) ([]*extv1.CustomResourceDefinition, error) {
	providers, err := builtInProviders(options, nil)
	var all []*extv1.CustomResourceDefinition
	for _, provider := range providers {
		all = append(all, crd.All(provider)...)
	}
	return all, err
}

func (p *Plane) startProviders(ctx context.Context) {
	p.stops = append(p.stops, p.handover.Start(ctx), p.terraform.Start(ctx, p.client),
		standin.Start(ctx, p.client, p.options.Logger, standin.Options{Namespace: p.options.Namespace, Successor: p.successor}),
		rbac.Start(ctx, p.client, p.options.Logger, p.options.Namespace))
	p.changes = append(p.changes, p.managedChanges.Running)
}

// runProvider returns once the context has ended and the provider's external changes are recorded.
func (p *Plane) runProvider(ctx context.Context, provider *external.Provider) {
	provider = p.equip(provider)
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() { providerconfig.Run(ctx, p.client, p.options.Logger, provider) })
	if provider.Name == kubernetes.Name && len(provider.Companions) > 0 {
		collections := collection.Reconciler{
			Collection: provider.Companions[0], Object: provider.Kinds[0].Shape, Config: provider.Config, Own: p.config, PollInterval: p.options.PollInterval,
		}
		beside.Go(func() { collections.Run(ctx, p.client, p.options.Logger) })
	}
	managed.Run(ctx, p.client, p.options.Logger, provider, managed.Options{
		Namespace: p.options.Namespace, PollInterval: p.options.PollInterval, Changes: &p.managedChanges, Activate: p.Activate, Approvals: p.approvals,
	})
}
