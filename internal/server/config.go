package server

import (
	"errors"
	"net"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	apiextensionsserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/admission/plugin/namespace/lifecycle"
	mutatingpolicy "k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	validatingpolicy "k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	mutatingwebhook "k8s.io/apiserver/pkg/admission/plugin/webhook/mutating"
	validatingwebhook "k8s.io/apiserver/pkg/admission/plugin/webhook/validating"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/features"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/filters"
	"k8s.io/apiserver/pkg/server/options/encryptionconfig"
	"k8s.io/apiserver/pkg/server/storage"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/apiserver/pkg/storage/value/encrypt/secretbox"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	aggregatorscheme "k8s.io/kube-aggregator/pkg/apiserver/scheme"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	kubecontrolplane "k8s.io/kubernetes/pkg/controlplane"
	controlplane "k8s.io/kubernetes/pkg/controlplane/apiserver"
	"k8s.io/kubernetes/pkg/controlplane/apiserver/options"
	generatedopenapi "k8s.io/kubernetes/pkg/generated/openapi"
	"k8s.io/kubernetes/pkg/kubeapiserver"
	"k8s.io/kubernetes/pkg/kubeapiserver/authorizer/modes"
	kubeoptions "k8s.io/kubernetes/pkg/kubeapiserver/options"
	rbacrest "k8s.io/kubernetes/pkg/registry/rbac/rest"
	"k8s.io/kubernetes/pkg/serviceaccount"

	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/version"
)

const (
	tokenIssuer = "https://monoplane.invalid"
	// encryptedPrefix is how Kubernetes marks a value that secretbox encrypted under the key named "1".
	encryptedPrefix = "k8s:enc:secretbox:v1:1:"
)

var admissionPlugins = []string{
	lifecycle.PluginName, mutatingpolicy.PluginName, mutatingwebhook.PluginName,
	validatingpolicy.PluginName, validatingwebhook.PluginName, resourcequota.PluginName,
}

// kubernetesOptions returns what would be kube-apiserver's flags.
func (s *Server) kubernetesOptions(loopback *rest.Config) (options.CompletedOptions, error) {
	version.StampKubernetes()
	// These let several servers find each other, and renew a lease every few seconds to do it.
	err := feature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{
		string(features.APIServerIdentity):                   false,
		string(features.UnknownVersionInteroperabilityProxy): false,
	})
	if err != nil {
		return options.CompletedOptions{}, err
	}
	keys := s.options.Dir.PKI()
	tokenKey, err := pki.TokenKeyFile(keys)
	if err != nil {
		return options.CompletedOptions{}, err
	}
	client, err := kubernetes.NewForConfig(loopback)
	if err != nil {
		return options.CompletedOptions{}, err
	}

	o := options.NewOptions()
	o.GenericServerRunOptions.AdvertiseAddress = net.IPv4(127, 0, 0, 1)
	o.GenericServerRunOptions.ShutdownWatchTerminationGracePeriod = 500 * time.Millisecond
	o.Etcd.StorageConfig.Transport.ServerList = []string{s.etcd.Endpoint()}
	o.Etcd.StorageConfig.CompactionInterval = s.options.Database.WithDefaults().CompactionInterval
	o.SecureServing.Listener = s.listener
	o.SecureServing.ServerCert.CertKey.CertFile, o.SecureServing.ServerCert.CertKey.KeyFile = pki.ServingFile(keys), pki.ServingFile(keys)
	o.Features.EnablePriorityAndFairness = false
	o.Admission.GenericAdmission.DefaultOffPlugins = sets.New(kubeoptions.AllOrderedPlugins...).Delete(admissionPlugins...)
	o.Authorization.Modes = []string{modes.ModeRBAC}

	o.Authentication.Anonymous.Allow = false // See authenticate.
	o.Authentication.ClientCert.ClientCA = pki.CertificateFile(keys)
	o.ServiceAccountSigningKeyFile = tokenKey
	o.Authentication.ServiceAccounts.KeyFiles = []string{tokenKey}
	o.Authentication.ServiceAccounts.Issuers = []string{tokenIssuer}
	o.Authentication.ServiceAccounts.OptionalTokenGetter = func(informers.SharedInformerFactory) serviceaccount.ServiceAccountTokenGetter {
		return tokenOwners{client: client}
	}
	s.options.OIDC.applyTo(o.Authentication.OIDC)
	return o.Complete(s.background, nil, nil)
}

// sharedConfig is what the three servers have in common.
type sharedConfig struct {
	generic   *genericserver.Config
	informers informers.SharedInformerFactory
	storage   *storage.DefaultStorageFactory
}

// newSharedConfig stands in for controlplane.BuildGenericConfig, which spends a good part of a second
// on RSA keys for a loopback connection over TLS.
func newSharedConfig(o options.CompletedOptions, loopback *rest.Config, secretsKey [32]byte) (sharedConfig, error) {
	client, err := kubernetes.NewForConfig(loopback)
	if err != nil {
		return sharedConfig{}, err
	}
	generic := genericserver.NewConfig(legacyscheme.Codecs)
	shared := sharedConfig{generic: generic, informers: informers.NewSharedInformerFactory(client, 0)}
	generic.LoopbackClientConfig = loopback
	// As in a cluster, the subresource proxy has no deadline of a minute. Plans and imports rely on that.
	generic.LongRunningFunc = filters.BasicLongRunningRequestCheck(sets.NewString("watch"), sets.NewString("proxy"))
	generic.AggregatedDiscoveryGroupManager = aggregated.NewResourceManager("apis")
	generic.MergedResourceConfig = kubecontrolplane.DefaultGenericAPIResourceConfigSource()
	// Nothing here would act on these kinds.
	generic.MergedResourceConfig.DisableVersions(certificatesv1.SchemeGroupVersion, flowcontrolv1.SchemeGroupVersion)
	// ensureRoles replaces the first; the others publish ConfigMaps for parts of a cluster that do not exist here.
	generic.DisabledPostStartHooks.Insert(rbacrest.PostStartHookName,
		"start-cluster-authentication-info-controller", "start-legacy-token-tracking-controller")

	names := openapi.NewDefinitionNamer(legacyscheme.Scheme, apiextensionsserver.Scheme, aggregatorscheme.Scheme)
	generic.OpenAPIConfig = genericserver.DefaultOpenAPIConfig(generatedopenapi.GetOpenAPIDefinitions, names)
	generic.OpenAPIV3Config = genericserver.DefaultOpenAPIV3Config(generatedopenapi.GetOpenAPIDefinitions, names)
	generic.OpenAPIConfig.Info.Title, generic.OpenAPIV3Config.Info.Title = "Monoplane", "Monoplane"
	generic.SkipOpenAPIInstallation = true // See serveOpenAPI.

	err = errors.Join(
		o.GenericServerRunOptions.ApplyTo(generic),
		o.SecureServing.SecureServingOptions.ApplyTo(&generic.SecureServing),
		o.Features.ApplyTo(generic, client, shared.informers),
	)
	if err != nil {
		return shared, err
	}
	if shared.storage, err = configureStorage(o, generic, secretsKey); err != nil {
		return shared, err
	}
	ctx := wait.ContextForChannel(generic.DrainedNotify())
	err = o.Authentication.ApplyTo(ctx, &generic.Authentication, generic.SecureServing, nil,
		generic.OpenAPIConfig, generic.OpenAPIV3Config, client, shared.informers, generic.APIServerID)
	if err != nil {
		return shared, err
	}
	generic.Authorization.Authorizer, generic.RuleResolver, _, err = controlplane.BuildAuthorizer(ctx, o, nil, generic.APIServerID, shared.informers)
	return shared, err
}

func configureStorage(o options.CompletedOptions, generic *genericserver.Config, secretsKey [32]byte) (*storage.DefaultStorageFactory, error) {
	generic.ResourceTransformers = encryptionconfig.StaticTransformers{
		corev1.Resource("secrets"): value.NewPrefixTransformers(nil, value.PrefixTransformer{
			Prefix:      []byte(encryptedPrefix),
			Transformer: secretbox.NewSecretboxTransformer(secretsKey),
		}),
	}
	o.Etcd.StorageConfig.Transport.TracerProvider = generic.TracerProvider
	config := kubeapiserver.NewStorageFactoryConfigEffectiveVersion(generic.EffectiveVersion)
	config.APIResourceConfig = generic.MergedResourceConfig
	factory, err := config.Complete(o.Etcd).New()
	if err != nil {
		return nil, err
	}
	factory.StorageConfig.StorageObjectCountTracker = generic.StorageObjectCountTracker
	return factory, o.Etcd.ApplyWithStorageFactoryTo(factory, generic)
}
