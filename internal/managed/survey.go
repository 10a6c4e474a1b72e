package managed

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
)

// Served returns a cluster-scoped kind and its provider, which is nil unless the life cycle runs for the kind.
func (c *Changes) Served(name schema.GroupKind) (*external.Provider, external.Kind) {
	for _, provider := range c.runningProviders() {
		kinds, _ := provider.CurrentKinds()
		for _, kind := range kinds {
			if kind.GroupKind() == name {
				return provider, kind
			}
		}
	}
	return nil, external.Kind{}
}

// A Survey may ask about a resource through a connection. Adoptable is set if the object may take over
// whatever that leads to, and so read its secrets.
type Survey func(ctx context.Context, connection external.Connection, adoptable bool) error

// Survey connects as the life cycle would for an object, which need not be stored. It writes nothing.
func (i *Import) Survey(ctx context.Context, provider *external.Provider, kind external.Kind, object *unstructured.Unstructured, survey Survey) error {
	l := &look{engine: &engine{provider: provider, pool: i.poolOf(provider)}, release: func() {}, pass: &loop.Pass{Object: object, Client: i.store.Client}}
	defer func() { l.release() }()
	if err := l.connectDirectly(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*cmp.Or(kind.ObserveTimeout, readTimeout))
	defer cancel()
	return survey(ctx, l.connection, l.tenant() == "" || l.config.Tenant() || l.config.AllowsAdoption(l.tenant()))
}
