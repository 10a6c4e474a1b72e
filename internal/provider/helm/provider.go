// Package helm is the provider that keeps Helm releases in a Kubernetes cluster, with Helm as a library.
// Hand [New] to the life cycle. Nothing of the host's own Helm or Docker settings is read.
package helm

import (
	"context"
	"log/slog"

	"helm.sh/helm/v4/pkg/action"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	cached "k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	helmapi "github.com/monoplane/monoplane/api/helm"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// New returns the provider. Own is the control plane's API server.
func New(own *rest.Config) (*external.Provider, error) {
	shapes, err := external.ReadShapes(helmapi.Schemas)
	if err != nil {
		return nil, err
	}
	return &external.Provider{
		Name:   "helm",
		Config: external.ConfigKind{Shape: shapes["ProviderConfig"], StandardCredentials: true},
		Connect: func(_ context.Context, config external.Config) (external.Connection, error) {
			return cluster.Connect(config, own)
		},
		Kinds: []external.Kind{{Shape: shapes["Release"], Prepare: external.Preparing(prepare), Handler: external.Typed(releases{})}},
	}, nil
}

// actionsIn returns what Helm's actions work with. Their log is dropped, since it quotes manifests.
func actionsIn(config *rest.Config, namespace string) (*action.Configuration, error) {
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	actions := action.NewConfiguration(action.ConfigurationSetLogger(slog.DiscardHandler))
	return actions, actions.Init(clients{config, namespace, cached.NewMemCacheClient(kinds)}, namespace, "secret")
}

// clients is how Helm is given a cluster.
type clients struct {
	config    *rest.Config
	namespace string
	kinds     discovery.CachedDiscoveryInterface
}

func (c clients) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(c.config), nil }

func (c clients) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) { return c.kinds, nil }

func (c clients) ToRESTMapper() (meta.RESTMapper, error) {
	return restmapper.NewDeferredDiscoveryRESTMapper(c.kinds), nil
}

func (c clients) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(clientcmdapi.Config{}, &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Namespace: c.namespace}})
}
