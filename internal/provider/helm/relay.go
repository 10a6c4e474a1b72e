package helm

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
)

// relay passes on to a cluster what is sent to a socket in a private folder. So a child needs no credentials, and
// reaches the control plane's own API server too, which may have no address.
func relay(config *rest.Config) (socket string, stop func(), err error) {
	target, _, wrongHost := rest.DefaultServerUrlFor(config)
	transport, err := rest.TransportFor(config)
	if err := errors.Join(wrongHost, err); err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", childName)
	if err != nil {
		return "", nil, err
	}
	socket = filepath.Join(dir, "cluster")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}}
	go func() { _ = server.Serve(listener) }() // It ends with stop.
	return socket, func() { _, _ = server.Close(), os.RemoveAll(dir) }, nil
}

// relayed is the child's side of relay.
func relayed(socket string) *rest.Config {
	return &rest.Config{Host: "http://cluster.invalid", QPS: -1, WarningHandlerWithContext: rest.NoWarnings{}, Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
}
