package server

import (
	"net/http"
	"net/url"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/managed/conversion"
	"github.com/monoplane/monoplane/internal/server/inprocess"
)

// ownService resolves Monoplane's Service, which the API server does before each conversion. The address is never dialled.
type ownService struct{ others Services }

func (s ownService) ResolveEndpoint(namespace, name string, port int32) (*url.URL, error) {
	if name != conversion.ServiceName || namespace != conversion.ServiceNamespace {
		return s.others.ResolveEndpoint(namespace, name, port)
	}
	return &url.URL{Scheme: "https", Host: "localhost"}, nil
}

// withOwnConversion answers, in this process, the conversions that CRDs address to Monoplane's Service.
func (api *apiServer) withOwnConversion(wrap webhook.AuthenticationInfoResolverWrapper) webhook.AuthenticationInfoResolverWrapper {
	transport := inprocess.NewTransport()
	transport.Serve(conversion.Handler(func(name string) (*extv1.CustomResourceDefinition, error) { return api.crds.Lister().Get(name) }))
	return func(base webhook.AuthenticationInfoResolver) webhook.AuthenticationInfoResolver {
		others := wrap(base)
		return &webhook.AuthenticationInfoResolverDelegator{
			ClientConfigForFunc: others.ClientConfigFor,
			ClientConfigForServiceFunc: func(name, namespace string, port int) (*rest.Config, error) {
				if name != conversion.ServiceName || namespace != conversion.ServiceNamespace {
					return others.ClientConfigForService(name, namespace, port)
				}
				return &rest.Config{WrapTransport: func(http.RoundTripper) http.RoundTripper { return transport }}, nil
			},
		}
	}
}
