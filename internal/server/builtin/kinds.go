package builtin

import (
	"context"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdinformers "k8s.io/apiextensions-apiserver/pkg/client/informers/externalversions/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/cache"
)

const (
	// rediscovery is how often discovery is read when no CRD has changed.
	rediscovery = 30 * time.Second
	// catchUp is the first pause for discovery to show a changed CRD. It doubles until discovery does.
	catchUp = 10 * time.Millisecond
)

// kinds tells the garbage collector and the quota controller about a kind as soon as it is served.
// Left alone, they would look only every half minute.
type kinds struct {
	discovery   discovery.ServerResourcesInterface
	crds        crdinformers.CustomResourceDefinitionInformer
	informers   *metadataInformers
	subscribers []func(context.Context, snapshot)
}

// A snapshot answers for discovery with what it said at one moment.
type snapshot struct {
	discovery.ServerResourcesInterface
	lists     []*metav1.APIResourceList
	err       error
	resources sets.Set[schema.GroupVersionResource]
}

func (s snapshot) ServerPreferredResources() ([]*metav1.APIResourceList, error) {
	return s.lists, s.err
}

func (s snapshot) ServerPreferredNamespacedResources() ([]*metav1.APIResourceList, error) {
	namespaced := func(_ string, resource *metav1.APIResource) bool { return resource.Namespaced }
	return discovery.FilteredBy(discovery.ResourcePredicateFunc(namespaced), s.lists), s.err
}

func newKinds(discovery discovery.ServerResourcesInterface, crds crdinformers.CustomResourceDefinitionInformer, informers *metadataInformers) *kinds {
	return &kinds{discovery: discovery, crds: crds, informers: informers}
}

// subscribe registers a function that runs until its context ends, and is started again whenever the served kinds change.
func (k *kinds) subscribe(run func(context.Context, snapshot)) {
	k.subscribers = append(k.subscribers, run)
}

func (k *kinds) follow(ctx context.Context) error {
	changed := make(chan struct{}, 1)
	notify := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	_, err := k.crds.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: notify, UpdateFunc: func(_, crd any) { notify(crd) }, DeleteFunc: notify,
	})
	if err == nil {
		go k.run(ctx, changed)
	}
	return err
}

func (k *kinds) run(ctx context.Context, changed <-chan struct{}) {
	var current snapshot
	stop, pause := func() {}, catchUp
	for {
		if next := k.discover(); len(next.resources) > 0 && !next.resources.Equal(current.resources) {
			stop()
			current = next
			k.informers.keep(current.resources)
			stop = k.startSubscribers(ctx, current)
		}
		if k.caughtUp(current) {
			// Not at once: a version that was removed shows only in a later reading.
			pause = max(pause, time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			pause = catchUp
		case <-time.After(pause):
			pause = min(2*pause, rediscovery)
		}
	}
}

func (k *kinds) discover() snapshot {
	s := snapshot{ServerResourcesInterface: k.discovery}
	s.lists, s.err = k.discovery.ServerPreferredResources()
	// A list that cannot be parsed leaves the set empty, which is not acted on.
	resources, _ := discovery.GroupVersionResources(s.lists)
	s.resources = sets.KeySet(resources)
	return s
}

// caughtUp reports whether a snapshot shows every established CRD.
func (k *kinds) caughtUp(served snapshot) bool {
	names := sets.New[string]()
	for resource := range served.resources {
		names.Insert(resource.GroupResource().String())
	}
	crds, _ := k.crds.Lister().List(labels.Everything()) // Listing a cache cannot fail.
	for _, crd := range crds {
		if apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) && !names.Has(crd.Name) {
			return false
		}
	}
	return true
}

func (k *kinds) startSubscribers(ctx context.Context, served snapshot) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, run := range k.subscribers {
		running.Go(func() { run(ctx, served) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
