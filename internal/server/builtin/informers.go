package builtin

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
)

// metadataInformers caches the metadata of every kind, for the garbage collector and the quota controller.
// Unlike Kubernetes' own factory, it lets go of a kind that is no longer served.
type metadataInformers struct {
	ctx    context.Context
	client metadata.Interface

	mu      sync.Mutex
	running map[schema.GroupVersionResource]informers.GenericInformer
	served  sets.Set[schema.GroupVersionResource]
}

func newMetadataInformers(ctx context.Context, client metadata.Interface) *metadataInformers {
	return &metadataInformers{ctx: ctx, client: client, running: map[schema.GroupVersionResource]informers.GenericInformer{}}
}

// ForResource returns a running informer.
func (m *metadataInformers) ForResource(resource schema.GroupVersionResource) (informers.GenericInformer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if informer, ok := m.running[resource]; ok {
		return informer, nil
	}
	informer := metadatainformer.NewFilteredMetadataInformer(m.client, resource, metav1.NamespaceAll, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}, nil)
	if err := informer.Informer().SetTransform(trim); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(m.ctx)
	// Stopping only once a list fails leaves time for the last deletions to reach the garbage collector.
	err := informer.Informer().SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *cache.Reflector, err error) {
		if apierrors.IsNotFound(err) && m.release(resource) {
			stop()
			return
		}
		cache.DefaultWatchErrorHandler(ctx, reflector, err)
	})
	if err != nil {
		stop()
		return nil, err
	}
	m.running[resource] = informer
	go informer.Informer().RunWithContext(ctx)
	return informer, nil
}

// Start has nothing to do, because ForResource starts what it returns.
func (*metadataInformers) Start(<-chan struct{}) {}

// keep names the resources whose informers must go on, whatever errors they meet.
func (m *metadataInformers) keep(served sets.Set[schema.GroupVersionResource]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.served = served
}

func (m *metadataInformers) release(resource schema.GroupVersionResource) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.served == nil || m.served.Has(resource) {
		return false
	}
	delete(m.running, resource)
	return true
}

// trim drops the bulk of the metadata, which neither controller reads.
func trim(object any) (any, error) {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		partial.ManagedFields, partial.Annotations, partial.Labels = nil, nil, nil
	}
	return object, nil
}
