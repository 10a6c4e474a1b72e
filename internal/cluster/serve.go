package cluster

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/cluster/aggregate"
	"github.com/monoplane/monoplane/internal/cluster/certificate"
	"github.com/monoplane/monoplane/internal/cluster/lease"
	"github.com/monoplane/monoplane/internal/cluster/webhook"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/managed/conversion"
	"github.com/monoplane/monoplane/internal/plane"
)

const (
	// The Service, in the plane's namespace, through which the API server reaches the replicas.
	serviceName = conversion.ServiceName
	servicePort = 443
	// maxConversion bounds a list of objects that is to be converted.
	maxConversion = 256 << 20
)

func newReplica(options Options) (_ *replica, err error) {
	options.Config = rest.CopyConfig(options.Config)
	options.Config.QPS = -1 // The API server shares out its capacity itself.
	r := &replica{options: options, libraries: logs.Capture(options.Plane.Logger), failed: make(chan error, 2)}
	if r.client, err = kubernetes.NewForConfig(options.Config); err != nil {
		return nil, err
	}
	namespace := options.Plane.Namespace
	r.certificates = &certificate.Keeper{Secrets: r.client.CoreV1().Secrets(namespace), Host: serviceName + "." + namespace + ".svc"}
	settings, err := r.planeOptions()
	if err != nil {
		return nil, err
	}
	if r.plane, err = plane.New(options.Config, settings); err != nil {
		return nil, err
	}
	r.reviews = plane.Endpoint{Resource: webhook.Resource, Kind: "Review", Verbs: []string{"create"}, Handler: webhook.Handler(r.plane.Reviewer())}
	r.endpoints, err = r.plane.Endpoints()
	return r, err
}

func (r *replica) planeOptions() (plane.Options, error) {
	options := r.options.Plane
	options.AddressCRD = r.addressCRD
	cache, err := filepath.Abs(r.options.CacheDir)
	options.Plugins.Cache, options.Packages.Cache = datadir.Dir(cache).Plugins(), datadir.Dir(cache).Packages()
	if err != nil || r.options.SharedDir == "" {
		return options, err
	}
	shared, err := filepath.Abs(r.options.SharedDir)
	options.LocalRoot, options.Workspaces.Dir = datadir.Dir(shared).Local(), datadir.Dir(shared).Workspaces()
	return options, err
}

// serve starts what every replica does, and returns the address at which the others reach this one.
func (r *replica) serve(ctx context.Context) (string, error) {
	namespace := r.options.Plane.Namespace
	if _, err := r.listen(ctx, r.options.HealthPort, r.health(), nil); err != nil {
		return "", err
	}
	if _, err := r.client.CoreV1().Services(namespace).Get(ctx, serviceName, metav1.GetOptions{}); err != nil {
		return "", fmt.Errorf("the cluster must reach this process through port %d of the Service %s/%s (%w): install the Helm chart, which makes it", servicePort, namespace, serviceName, err)
	}
	if err := lease.CheckAlone(ctx, r.client.CoordinationV1(), namespace); err != nil {
		return "", err
	}
	renew := func(ctx context.Context) error { return r.certificates.Renew(ctx, time.Now()) }
	if err := renew(ctx); err != nil {
		return "", err
	}
	r.keep("Cannot renew certificates", renew)

	// This outlasts the signal, as a leader that is stopping still answers.
	serving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r.undo = append(r.undo, func() error { cancel(); return nil })
	apis, err := aggregate.Handler(serving, aggregate.Options{
		Client: r.client, Certificates: r.certificates, Endpoints: r.endpoints, Local: []plane.Endpoint{r.reviews}, Leader: r.leader,
	})
	if err != nil {
		return "", err
	}
	schemas, err := newSchemas(serving, r.options.Config)
	if err != nil {
		return "", err
	}
	mux := http.NewServeMux()
	mux.Handle("POST "+conversion.Path, http.MaxBytesHandler(conversion.Handler(schemas.get), maxConversion))
	mux.Handle("/apis/", apis)
	return r.listen(ctx, r.options.Port, mux, &tls.Config{
		MinVersion: tls.VersionTLS12, ClientAuth: tls.RequestClientCert,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &r.certificates.Current().Serving, nil },
	})
}

func (r *replica) leader() (here bool, address string) {
	if election := r.election.Load(); election != nil {
		address = election.Holder().Address()
	}
	return r.leading.Load(), address
}

func (r *replica) health() http.Handler {
	own := prometheus.NewRegistry()
	own.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "monoplane_leader", Help: "1 while this replica runs the controllers."}, func() float64 {
		if r.leading.Load() {
			return 1
		}
		return 0
	}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{plane.Metrics(), own}, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !r.ready.Load() {
			http.Error(w, "starting", http.StatusServiceUnavailable)
		}
	})
	return mux
}

// listen serves on a port, with TLS if there are settings for it, and returns the address.
func (r *replica) listen(ctx context.Context, port int, handler http.Handler, secure *tls.Config) (string, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", net.JoinHostPort(r.options.Bind, strconv.Itoa(port)))
	if err != nil {
		return "", fmt.Errorf("%w: see --bind, --port and --health-port", err)
	}
	server := &http.Server{Handler: handler, TLSConfig: secure, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() {
		if secure != nil {
			r.failed <- server.ServeTLS(listener, "", "")
		} else {
			r.failed <- server.Serve(listener)
		}
	}()
	r.undoPolitely(func(ctx context.Context) error {
		_ = server.Shutdown(ctx) // A request that takes longer is cut off.
		return nil
	})
	return listener.Addr().String(), nil
}
