package server

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
)

const (
	cachePatience = 30 * time.Second
	cachePause    = 5 * time.Millisecond
)

// patientOptions has the server's own lists of a custom kind wait for its cache to fill.
//
// Deleting the CRD of a dormant kind builds its storage, and lists it at once. If that is refused,
// Kubernetes' finalizer can lose its retry, and the CRD then stays for five minutes.
type patientOptions struct{ generic.RESTOptionsGetter }

func (o patientOptions) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	options, err := o.RESTOptionsGetter.GetRESTOptions(resource, example)
	decorate := options.Decorator
	options.Decorator = func(config *storagebackend.ConfigForResource, prefix string, key func(runtime.Object) (string, error), newObject, newList func() runtime.Object,
		attributes storage.AttrFunc, triggers storage.IndexerFuncs, indexers *cache.Indexers) (storage.Interface, factory.DestroyFunc, error) {
		inner, destroy, err := decorate(config, prefix, key, newObject, newList, attributes, triggers, indexers)
		return patientStorage{inner}, destroy, err
	}
	return options, err
}

type patientStorage struct{ storage.Interface }

func (s patientStorage) GetList(ctx context.Context, key string, options storage.ListOptions, list runtime.Object) error {
	// A client is told when to come back, and holds nothing here meanwhile.
	_, fromClient := request.RequestInfoFrom(ctx)
	for deadline := time.Now().Add(cachePatience); ; time.Sleep(cachePause) {
		err := s.Interface.GetList(ctx, key, options, list)
		if fromClient || !apierrors.IsTooManyRequests(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
