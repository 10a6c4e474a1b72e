package server

import (
	"context"
	"path"

	apiextensionsserver "k8s.io/apiextensions-apiserver/pkg/apiserver"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"

	"github.com/monoplane/monoplane/internal/server/stored"
)

// wrapStorage puts the plane's own parts around the storage of CRDs, and that of each custom kind.
func (s *Server) wrapStorage(config *apiextensionsserver.Config) {
	config.GenericConfig.RESTOptionsGetter = wrappingOptions{
		RESTOptionsGetter: config.GenericConfig.RESTOptionsGetter,
		wrap:              func(inner storage.Interface) storage.Interface { return foundingStorage{inner, &s.founding} },
	}
	config.ExtraConfig.CRDRESTOptionsGetter = wrappingOptions{
		RESTOptionsGetter: config.ExtraConfig.CRDRESTOptionsGetter,
		wrap:              func(inner storage.Interface) storage.Interface { return patientStorage{inner} },
		codecs:            stored.NewCodecs(),
	}
}

// wrappingOptions wraps every storage that is built from them and, if they have codecs, its codec.
type wrappingOptions struct {
	generic.RESTOptionsGetter
	wrap   func(storage.Interface) storage.Interface
	codecs *stored.Codecs
}

func (o wrappingOptions) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	options, err := o.RESTOptionsGetter.GetRESTOptions(resource, example)
	build := options.Decorator
	options.Decorator = func(config *storagebackend.ConfigForResource, prefix string, key func(runtime.Object) (string, error),
		newObject, newList func() runtime.Object, attributes storage.AttrFunc, triggers storage.IndexerFuncs, indexers *cache.Indexers,
	) (storage.Interface, factory.DestroyFunc, error) {
		if o.codecs != nil {
			// Only by now has the codec been given the kind's schema.
			config = new(*config)
			config.Codec = o.codecs.Wrap(config.Codec)
		}
		built, destroy, err := build(config, prefix, key, newObject, newList, attributes, triggers, indexers)
		return o.wrap(built), destroy, err
	}
	return options, err
}

// emptiness returns what asks etcd whether a custom kind holds no objects.
func (s *Server) emptiness(getter generic.RESTOptionsGetter) func(context.Context, schema.GroupResource) (bool, int64, error) {
	return func(ctx context.Context, resource schema.GroupResource) (bool, int64, error) {
		options, err := getter.GetRESTOptions(resource, nil)
		if err != nil {
			return false, 0, err
		}
		count, revision, err := s.etcd.Count(ctx, path.Join("/", options.StorageConfig.Prefix, options.ResourcePrefix)+"/")
		return count == 0, revision, err
	}
}
