// Package builtin runs those of Kubernetes' own controllers that make sense without nodes: garbage collection,
// namespace deletion, quotas, service accounts and their tokens, role aggregation and admission policy status.
package builtin

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	crdinformers "k8s.io/apiextensions-apiserver/pkg/client/informers/externalversions/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/kubernetes/pkg/controller"
	"k8s.io/kubernetes/pkg/controller/clusterroleaggregation"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
	"k8s.io/kubernetes/pkg/controller/namespace"
	"k8s.io/kubernetes/pkg/controller/resourcequota"
	"k8s.io/kubernetes/pkg/controller/validatingadmissionpolicystatus"
	quotainstall "k8s.io/kubernetes/pkg/quota/v1/install"
)

const (
	collectorWorkers = 20
	namespaceWorkers = 10
	// quotaRecount is how soon a quota that names a kind before it exists starts to count it. A recount reads only caches.
	quotaRecount = 10 * time.Second
)

// Options connect the controllers to an API server in this process.
type Options struct {
	Config *rest.Config
	CRDs   crdinformers.CustomResourceDefinitionInformer
	// PKI is the folder of keys with which Secrets of the service account token type are filled.
	PKI string
}

type controllers struct {
	Options
	client   kubernetes.Interface
	metadata metadata.Interface
	mapper   meta.ResettableRESTMapper
	typed    informers.SharedInformerFactory
	kinds    *kinds
	// started is closed from the outset: kinds can start an informer at any time.
	started chan struct{}
}

// Start runs the controllers until the context ends.
func Start(ctx context.Context, options Options) error {
	config := rest.CopyConfig(options.Config)
	config.UserAgent = "kube-controller-manager"
	c := &controllers{Options: options, started: make(chan struct{})}
	close(c.started)
	var err error
	if c.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
		return err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.client.Discovery()))
	c.typed = informers.NewSharedInformerFactory(c.client, 0)
	c.kinds = newKinds(c.client.Discovery(), options.CRDs, newMetadataInformers(ctx, c.metadata))

	for _, start := range []func(context.Context) error{c.collectGarbage, c.countQuotas, c.keepAccounts, c.fillTokenSecrets, c.checkPolicies} {
		if err := start(ctx); err != nil {
			return err
		}
	}
	namespaces := namespace.NewNamespaceController(ctx, c.client, c.metadata, c.client.Discovery().ServerPreferredNamespacedResources,
		c.typed.Core().V1().Namespaces(), 5*time.Minute, corev1.FinalizerKubernetes)
	go namespaces.Run(ctx, namespaceWorkers)
	go clusterroleaggregation.NewClusterRoleAggregation(c.typed.Rbac().V1().ClusterRoles(), c.client.RbacV1()).Run(ctx, 1)
	c.typed.Start(ctx.Done())
	return c.kinds.follow(ctx)
}

func (c *controllers) collectGarbage(ctx context.Context) error {
	collector, err := garbagecollector.NewGarbageCollector(ctx, c.client, c.metadata, c.mapper,
		garbagecollector.DefaultIgnoredResources(), c.kinds.informers, c.started)
	if err != nil {
		return err
	}
	go collector.Run(ctx, collectorWorkers, rediscovery)
	c.kinds.subscribe(func(ctx context.Context, served snapshot) { collector.Sync(ctx, served, rediscovery) })
	return nil
}

func (c *controllers) countQuotas(ctx context.Context) error {
	// Other kinds are counted as count/NAME once they are discovered. These also go by their bare names.
	var evaluators []quota.Evaluator
	for _, name := range []corev1.ResourceName{corev1.ResourceConfigMaps, corev1.ResourceSecrets, corev1.ResourceQuotas} {
		resource := corev1.SchemeGroupVersion.WithResource(name.String())
		list := generic.ListResourceUsingListerFunc(generic.ListerFuncForResourceFunc(c.kinds.informers.ForResource), resource)
		evaluators = append(evaluators, generic.NewObjectCountEvaluator(resource.GroupResource(), list, name))
	}
	quotas, err := resourcequota.NewController(ctx, &resourcequota.ControllerOptions{
		QuotaClient:               c.client.CoreV1(),
		ResourceQuotaInformer:     c.typed.Core().V1().ResourceQuotas(),
		ResyncPeriod:              controller.StaticResyncPeriodFunc(quotaRecount),
		ReplenishmentResyncPeriod: controller.NoResyncPeriodFunc,
		InformerFactory:           c.kinds.informers,
		InformersStarted:          c.started,
		DiscoveryFunc:             c.client.Discovery().ServerPreferredNamespacedResources,
		IgnoredResourcesFunc:      quotainstall.DefaultIgnoredResources,
		Registry:                  generic.NewRegistry(evaluators),
	})
	if err != nil {
		return err
	}
	go quotas.Run(ctx, 2)
	c.kinds.subscribe(func(ctx context.Context, served snapshot) {
		quotas.Sync(ctx, served.ServerPreferredNamespacedResources, rediscovery)
	})
	return nil
}

func (c *controllers) checkPolicies(ctx context.Context) error {
	schemas := &resolver.ClientDiscoveryResolver{Discovery: c.client.Discovery()}
	policies, err := validatingadmissionpolicystatus.NewController(c.typed.Admissionregistration().V1().ValidatingAdmissionPolicies(),
		c.client.AdmissionregistrationV1().ValidatingAdmissionPolicies(), &validating.TypeChecker{SchemaResolver: schemas, RestMapper: c.mapper})
	if err != nil {
		return err
	}
	go policies.Run(ctx, 1)
	return nil
}
