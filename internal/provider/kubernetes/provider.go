// Package kubernetes is the provider that keeps any object in a Kubernetes cluster. Hand [New] to the life cycle.
package kubernetes

import (
	"context"

	"k8s.io/client-go/rest"

	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// Name is the provider's.
const Name = "kubernetes"

// New returns the provider. Own is the control plane's API server.
func New(own *rest.Config) (*external.Provider, error) {
	shapes, err := external.ReadShapes(kubernetesapi.Schemas)
	if err != nil {
		return nil, err
	}
	object := shapes["Object"]
	object.TwinVersion, object.Also, object.Version = object.Version, []external.Version{{Name: object.Version}}, "v1alpha2"
	watches := &watches{changes: make(chan string)}
	return &external.Provider{
		Name:       Name,
		Companions: []external.Shape{shapes["ObservedObjectCollection"]},
		Config:     external.ConfigKind{Shape: shapes["ProviderConfig"], StandardCredentials: true},
		Connect: func(_ context.Context, config external.Config) (external.Connection, error) {
			reached, err := cluster.Connect(config, own)
			if err != nil {
				return nil, err
			}
			return watches.on(reached), nil
		},
		Watch: watches.run,
		Kinds: []external.Kind{{Shape: object, Prepare: external.Preparing(prepare), Handler: external.Typed(objects{})}},
	}, nil
}
