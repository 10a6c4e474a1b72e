package plane

import (
	"path"
	"slices"

	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/monoplane/monoplane/internal/controller/handover"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/move"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// prepareProviders makes the built-in providers, and what decides when each of them runs and as whom.
func (p *Plane) prepareProviders() error {
	providers, err := builtInProviders(p.options, p.config)
	if err != nil {
		return err
	}
	core, err := coreclient.NewForConfig(p.config)
	if err != nil {
		return err
	}
	p.accounts = identity.Accounts{Client: p.client, Namespace: p.options.Namespace, Tokens: identity.NewTokens(core)}
	p.handover = handover.New(handover.Options{
		Client: p.client, Log: p.options.Logger, Namespace: p.options.Namespace, Providers: providers,
		InstallCRDs: p.installCRDs, Run: p.runProvider, BridgeRuns: p.terraform.Runs,
	})
	return nil
}

// equip returns a provider as it is to connect in this plane. No provider connects otherwise.
func (p *Plane) equip(provider *external.Provider) *external.Provider {
	equipped := *p.withoutMissingDisk(provider)
	equipped.Config.Account = p.accounts.Of(provider.Config.Group)
	return &equipped
}

func (p *Plane) successor(s *substitute.Substitute) (to move.Successor, loaded bool) {
	providers := slices.DeleteFunc(slices.Clone(p.handover.Providers), func(provider *external.Provider) bool { return substitute.ForGroup(provider.Config.Group) != s })
	if s.Bridge != nil {
		providerType := path.Base(s.Bridge.Source)
		release := p.terraform.Loaded(providerType)
		if release == nil {
			return to, false
		}
		providers, to.Bridge = []*external.Provider{release.Provider()}, &move.Bridge{Type: providerType, Describe: release.Describe}
	}
	for _, provider := range providers {
		to.Providers = append(to.Providers, p.equip(provider))
	}
	return to, true
}
