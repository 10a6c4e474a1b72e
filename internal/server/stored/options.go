package stored

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
)

// Options wraps the codec of every storage that is built from the options of custom kinds.
func Options(inner generic.RESTOptionsGetter) generic.RESTOptionsGetter {
	return options{inner: inner, codecs: NewCodecs()}
}

type options struct {
	inner  generic.RESTOptionsGetter
	codecs *Codecs
}

func (o options) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	found, err := o.inner.GetRESTOptions(resource, example)
	build := found.Decorator
	// Only by now has the codec been given the kind's schema.
	found.Decorator = func(config *storagebackend.ConfigForResource, prefix string, key func(runtime.Object) (string, error),
		newObject, newList func() runtime.Object, attributes storage.AttrFunc, triggers storage.IndexerFuncs, indexers *cache.Indexers,
	) (storage.Interface, factory.DestroyFunc, error) {
		wrapped := *config
		wrapped.Codec = o.codecs.Wrap(config.Codec)
		return build(&wrapped, prefix, key, newObject, newList, attributes, triggers, indexers)
	}
	return found, err
}
