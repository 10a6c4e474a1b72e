package aggregate

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/request/union"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"

	"github.com/monoplane/monoplane/internal/endpoint"
)

const (
	// settings is the ConfigMap in which the API server says how to recognise it.
	settings = "extension-apiserver-authentication"
	// settingsTimeout bounds the wait for its first reading.
	settingsTimeout = 30 * time.Second
	// passedOnHeader keeps two replicas that each take the other for the leader from passing a request back and forth.
	passedOnHeader = "Monoplane-Passed-On"
)

// authenticated lets through only requests from the API server or another replica, and names their user in the context.
func authenticated(ctx context.Context, options Options, next http.Handler) (http.Handler, error) {
	headers := headerrequest.NewRequestHeaderAuthRequestController(settings, metav1.NamespaceSystem, options.Client, "requestheader-username-headers",
		"requestheader-uid-headers", "requestheader-group-headers", "requestheader-extra-headers-prefix", "requestheader-allowed-names")
	authority, err := dynamiccertificates.NewDynamicCAFromConfigMapController("front proxy", metav1.NamespaceSystem, settings, "requestheader-client-ca-file", options.Client)
	if err := errors.Join(err, headers.RunOnce(ctx)); err != nil {
		return nil, fmt.Errorf("cannot read the ConfigMap %s/%s: %w", metav1.NamespaceSystem, settings, err)
	}
	go headers.Run(ctx, 1)
	go authority.Run(ctx, 1)
	// Without it, this replica would refuse every review.
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, settingsTimeout, true, func(context.Context) (bool, error) {
		_, loaded := authority.VerifyOptions()
		return loaded, nil
	}); err != nil {
		return nil, fmt.Errorf("the ConfigMap %s/%s has no requestheader-client-ca-file: enable the API server's aggregation layer", metav1.NamespaceSystem, settings)
	}

	type live = headerrequest.StringSliceProviderFunc
	type fixed = headerrequest.StaticStringSlice
	replicas := func() (x509.VerifyOptions, bool) {
		return x509.VerifyOptions{Roots: options.Certificates.Current().Roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, true
	}
	callers := union.New(
		headerrequest.NewDynamicVerifyOptionsSecure(authority.VerifyOptions, live(headers.AllowedClientNames),
			live(headers.UsernameHeaders), live(headers.UIDHeaders), live(headers.GroupHeaders), live(headers.ExtraHeaderPrefixes)),
		headerrequest.NewDynamicVerifyOptionsSecure(replicas, fixed{options.Certificates.Host},
			fixed{"X-Remote-User"}, fixed{"X-Remote-Uid"}, fixed{"X-Remote-Group"}, fixed{"X-Remote-Extra-"}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response, ok, err := callers.AuthenticateRequest(r)
		if !ok || err != nil {
			endpoint.Refuse(w, apierrors.NewUnauthorized("ask through the cluster's API server"))
			return
		}
		next.ServeHTTP(w, r.WithContext(request.WithUser(r.Context(), response.User)))
	}), nil
}
