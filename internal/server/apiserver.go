package server

import (
	"context"
	"crypto/rand"

	"github.com/prometheus/client_golang/prometheus"
	apiextensionsserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	crdinformers "k8s.io/apiextensions-apiserver/pkg/client/informers/externalversions/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubeadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/filters"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/mux"
	"k8s.io/apiserver/pkg/util/notfoundhandler"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	aggregatorserver "k8s.io/kube-aggregator/pkg/apiserver"
	controlplane "k8s.io/kubernetes/pkg/controlplane/apiserver"

	"github.com/monoplane/monoplane/internal/server/dormant"
	"github.com/monoplane/monoplane/internal/server/inprocess"
)

// An apiServer is Kubernetes' chain of three servers: the aggregator, then built-in kinds, then custom ones.
type apiServer struct {
	run func(context.Context) error
	// loopback is Kubernetes' own way in, and own is Monoplane's.
	loopback, own *rest.Config
	crds          crdinformers.CustomResourceDefinitionInformer
	// paths is behind authentication and authorisation.
	paths *mux.PathRecorderMux
}

type chainConfig struct {
	aggregator *aggregatorserver.Config
	builtIn    *controlplane.Config
	custom     *apiextensionsserver.Config
}

func (s *Server) newAPIServer(secretsKey [32]byte) (*apiServer, error) {
	transport := inprocess.NewTransport()
	api := &apiServer{loopback: inProcessConfig(transport), own: inProcessConfig(transport)}
	api.loopback.ContentType, api.loopback.WarningHandlerWithContext = runtime.ContentTypeProtobuf, rest.NoWarnings{}
	api.loopback.UserAgent, api.own.UserAgent = "kube-apiserver", "monoplane"

	config, err := s.configure(api, secretsKey)
	if err != nil {
		return nil, err
	}
	aggregatorConfig, builtInConfig, customConfig := config.aggregator.Complete(), config.builtIn.Complete(), config.custom.Complete()

	// Until every kind is installed, an unknown path answers 503. A 404 would tell the garbage collector that an owner is gone.
	unknown := notfoundhandler.New(builtInConfig.Generic.Serializer, filters.NoMuxAndDiscoveryIncompleteKey)
	custom, err := customConfig.New(genericserver.NewEmptyDelegateWithCustomHandler(unknown))
	if err != nil {
		return nil, err
	}
	api.crds = custom.Informers.Apiextensions().V1().CustomResourceDefinitions()
	custom.GenericAPIServer.Handler.Director, err = dormant.New(dormant.Options{
		Next: custom.GenericAPIServer.Handler.Director, Unknown: unknown, CRDs: api.crds, Empty: s.emptiness(config.custom.ExtraConfig.CRDRESTOptionsGetter),
	})
	if err != nil {
		return nil, err
	}
	builtIn, err := newBuiltInServer(builtInConfig, custom.GenericAPIServer)
	if err != nil {
		return nil, err
	}
	aggregator, err := controlplane.CreateAggregatorServer(aggregatorConfig, builtIn, api.crds, true, controlplane.DefaultGenericAPIServicePriorities())
	if err != nil {
		return nil, err
	}
	handler := aggregator.GenericAPIServer.Handler
	api.paths = handler.NonGoRestfulMux
	api.paths.Unregister("/metrics")
	api.paths.Handle("/metrics", metricsHandler(prometheus.Gatherers{s.options.Metrics, s.etcd.Metrics()}))
	api.serveOpenAPI(config.builtIn.Generic, aggregator.GenericAPIServer, builtIn, custom.GenericAPIServer)

	// The aggregator's own PrepareRun adds nothing to this but its OpenAPI documents.
	api.run = aggregator.GenericAPIServer.PrepareRun().RunWithContext
	transport.Serve(handler)
	return api, nil
}

func inProcessConfig(transport *inprocess.Transport) *rest.Config {
	return &rest.Config{Host: "http://monoplane.invalid", Transport: transport, BearerToken: rand.Text(), QPS: -1}
}

func (s *Server) configure(api *apiServer, secretsKey [32]byte) (config chainConfig, err error) {
	options, err := s.kubernetesOptions(api.loopback)
	if err != nil {
		return config, err
	}
	shared, err := newSharedConfig(options, api.loopback, secretsKey)
	if err != nil {
		return config, err
	}
	shared.generic.Authentication.Authenticator = authenticate(shared.generic.Authentication, api.own.BearerToken)
	if err := s.options.Audit.applyTo(shared.generic); err != nil {
		return config, err
	}

	services := s.options.Services
	var initializers []kubeadmission.PluginInitializer
	config.builtIn, initializers, err = controlplane.CreateConfig(options, shared.generic, shared.informers, nil, shared.storage, services, nil)
	if err != nil {
		return config, err
	}
	// Ours go first, so that a refused write is not charged to a quota.
	shared.generic.AdmissionControl = kubeadmission.NewChainHandler(roomPlugin{s.etcd}, establishPlugin{}, &s.review, shared.generic.AdmissionControl)

	const servers = 1
	credentials := webhook.NewDefaultAuthenticationInfoResolverWrapper(config.builtIn.ProxyTransport, nil, api.loopback, shared.generic.TracerProvider)
	config.custom, err = controlplane.CreateAPIExtensionsConfig(*shared.generic, shared.informers, initializers, options, servers, ownService{services}, api.withOwnConversion(credentials))
	if err != nil {
		return config, err
	}
	s.wrapStorage(config.custom)
	config.aggregator, err = controlplane.CreateAggregatorConfig(*shared.generic, options, shared.informers, services, config.builtIn.ProxyTransport, nil, initializers)
	if err != nil {
		return config, err
	}
	// That controller watches Services, which are not served.
	config.aggregator.ExtraConfig.DisableRemoteAvailableConditionController = true
	return config, nil
}

func newBuiltInServer(config controlplane.CompletedConfig, next genericserver.DelegationTarget) (*genericserver.GenericAPIServer, error) {
	server, err := config.New("monoplane", next)
	if err != nil {
		return nil, err
	}
	client, err := kubernetes.NewForConfig(config.Generic.LoopbackClientConfig)
	if err != nil {
		return nil, err
	}
	providers, err := config.GenericStorageProviders(client.Discovery())
	if err != nil {
		return nil, err
	}
	return server.GenericAPIServer, server.InstallAPIs(providers...)
}
