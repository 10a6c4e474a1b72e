package server

import (
	"context"
	"path"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/monoplane/monoplane/internal/server/openapi"
	"github.com/monoplane/monoplane/internal/version"
)

// emptiness returns what asks etcd whether a custom kind holds no objects.
func (s *Server) emptiness(storage generic.RESTOptionsGetter) func(context.Context, schema.GroupResource) (bool, int64, error) {
	return func(ctx context.Context, resource schema.GroupResource) (bool, int64, error) {
		options, err := storage.GetRESTOptions(resource, nil)
		if err != nil {
			return false, 0, err
		}
		count, revision, err := s.etcd.Count(ctx, path.Join("/", options.StorageConfig.Prefix, options.ResourcePrefix)+"/")
		return count == 0, revision, err
	}
}

// serveOpenAPI describes a chain of servers that have installed their kinds.
func (api *apiServer) serveOpenAPI(config *genericserver.Config, chain ...*genericserver.GenericAPIServer) {
	// These describe every type of Kubernetes, and are made again for the moment that a document needs them.
	config.OpenAPIV3Config.Definitions = nil
	documents := &openapi.Handler{
		V2Config: config.OpenAPIConfig, V3Config: config.OpenAPIV3Config, CRDs: api.crds.Lister(), Version: version.Kubernetes + " " + version.Monoplane(),
	}
	for _, server := range chain {
		documents.Services = append(documents.Services, server.Handler.GoRestfulContainer.RegisteredWebServices()...)
	}
	api.paths.Handle(openapi.V2, documents)
	api.paths.Handle(openapi.V3, documents)
	api.paths.HandlePrefix(openapi.V3+"/", documents)
}
