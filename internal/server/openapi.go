package server

import (
	genericserver "k8s.io/apiserver/pkg/server"

	"github.com/monoplane/monoplane/internal/server/openapi"
	"github.com/monoplane/monoplane/internal/version"
)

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
