// Package aggregate serves a plane's endpoints as an aggregated API of a cluster.
//
// The API server says who is asking, in headers that count only with its client certificate, and is asked in turn
// whether they may. Endpoints need what only the leader has, so the other replicas pass requests on to it.
package aggregate

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/retry"

	"github.com/monoplane/monoplane/internal/cluster/certificate"
	"github.com/monoplane/monoplane/internal/endpoint"
	"github.com/monoplane/monoplane/internal/plane"
)

// verdictLife is how long the API server's yes is remembered. A no is not.
const verdictLife = 5 * time.Second

// Options say what is served, and by whom.
type Options struct {
	Client       kubernetes.Interface
	Certificates *certificate.Keeper
	// Endpoints are answered by the leader, and Local ones by every replica, whose handlers must check who is asking.
	Endpoints, Local []plane.Endpoint
	// Leader reports whether this replica can answer, and if not, the address of one that may. That can be empty.
	Leader func() (here bool, address string)
}

// Handler answers below /apis. It follows the cluster's settings for authentication until the context ends.
func Handler(ctx context.Context, options Options) (http.Handler, error) {
	authorizer, err := authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: options.Client.AuthorizationV1(), AllowCacheTTL: verdictLife, WebhookRetryBackoff: &retry.DefaultBackoff,
	}.New()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, served := range options.Endpoints {
		guarded := filters.WithAuthorization(options.onLeader(served.Handler), authorizer, scheme.Codecs.WithoutConversion())
		mux.Handle(served.Path(), guarded)
		mux.Handle(served.Path()+"/", guarded)
	}
	for _, served := range options.Local {
		mux.Handle(served.Path(), served.Handler)
	}
	discovery := map[string]*metav1.APIResourceList{}
	for _, served := range slices.Concat(options.Endpoints, options.Local) {
		version := served.Resource.GroupVersion().String()
		if discovery[version] == nil {
			list := &metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version}
			discovery[version] = list
			mux.HandleFunc("GET /apis/"+version, func(w http.ResponseWriter, _ *http.Request) { endpoint.Answer(w, list) })
		}
		discovery[version].APIResources = append(discovery[version].APIResources, metav1.APIResource{
			Name: served.Resource.Resource, SingularName: strings.ToLower(served.Kind), Kind: served.Kind, Verbs: served.Verbs,
		})
	}
	return authenticated(ctx, options, filters.WithRequestInfo(mux, &request.RequestInfoFactory{APIPrefixes: sets.NewString("apis")}))
}

func (o Options) onLeader(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch here, address := o.Leader(); {
		case here:
			handler.ServeHTTP(w, r)
		case address == "" || r.Header.Get(passedOnHeader) != "":
			endpoint.Refuse(w, apierrors.NewServiceUnavailable("no replica of Monoplane leads at the moment: try again, or see their logs"))
		default:
			o.passOn(w, r, address)
		}
	})
}

// passOn makes a connection for each request, so that it always uses the current certificates.
func (o Options) passOn(w http.ResponseWriter, r *http.Request, address string) {
	certificates := o.Certificates.Current()
	user, _ := request.UserFrom(r.Context())
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: "https", Host: address})
			p.Out.Header.Set(passedOnHeader, "true")
		},
		Transport: transport.NewAuthProxyRoundTripper(user.GetName(), user.GetUID(), user.GetGroups(), user.GetExtra(), &http.Transport{
			DisableKeepAlives: true,
			TLSClientConfig: &tls.Config{
				ServerName: o.Certificates.Host, RootCAs: certificates.Roots, Certificates: []tls.Certificate{certificates.Client}, MinVersion: tls.VersionTLS13,
			},
		}),
		FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			endpoint.Refuse(w, apierrors.NewServiceUnavailable(fmt.Sprintf("cannot reach the replica of Monoplane that leads (%v): try again", err)))
		},
	}
	proxy.ServeHTTP(w, r)
}
