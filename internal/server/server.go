// Package server runs the real Kubernetes API server, without nodes, on an embedded etcd.
//
// Start brings it up for this process alone, which installs what it needs through Config. Open then names the
// admission reviewer, starts Kubernetes' own controllers and lets clients in, so no client's write goes unreviewed.
// Kubernetes keeps settings in globals, so a process runs one server.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/pki"
	"github.com/monoplane/monoplane/internal/server/builtin"
	"github.com/monoplane/monoplane/internal/server/etcd"
)

const (
	startTimeout = 5 * time.Minute
	// stopTimeout bounds the wait for clients that keep a request open. What was acknowledged is on disk already.
	stopTimeout = time.Second
)

// Options say where a server keeps its data and listens.
type Options struct {
	// Dir must be locked by the caller.
	Dir datadir.Dir
	// Bind is an IP address or a host name. Port 0 picks a free port.
	Bind string
	Port int
	// Database says how large that may grow.
	Database etcd.Options
	// Access has the ways of signing in beyond the plane's own, and the record of who did what.
	Access
	// Metrics are served at /metrics, together with the API server's own.
	Metrics prometheus.Gatherer
	// Services says where a webhook that is addressed by Service answers. It may be nil.
	Services Services
	// Clock dates and renews certificates.
	Clock clock.WithTicker
	// Logger takes the server's own messages, and Libraries those of etcd.
	Logger, Libraries *slog.Logger
}

// A Server is a running API server and its database.
type Server struct {
	options  Options
	listener *listener
	etcd     *etcd.Server
	api      *apiServer
	review   reviewPlugin
	founding founding

	// The API server outlives the controllers that use it, so each has its own context.
	background     context.Context
	stopBackground context.CancelFunc
	stopAPI        context.CancelFunc
	apiStopped     chan struct{}
	failed         chan error
	stop           sync.Once
}

// Start returns once the server answers in this process. Clients on the network are kept waiting until Open.
// The context bounds only the start.
func Start(ctx context.Context, options Options) (*Server, error) {
	listener, err := listen(ctx, options.Bind, options.Port)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, listener: listener, apiStopped: make(chan struct{}), failed: make(chan error, 1)}
	s.background, s.stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	dir := s.options.Dir
	empty := etcd.Empty(dir.Etcd())
	if empty {
		s.founding.begin()
	}
	secretsKey, err := pki.SecretsKey(dir.PKI(), empty)
	if err != nil {
		return err
	}
	if err := s.renewCertificates(); err != nil {
		return err
	}
	go s.keepRenewing(s.background, s.options.Clock.NewTicker(renewalInterval))
	if s.etcd, err = etcd.Start(ctx, dir.Etcd(), dir.Run(), s.options.Database, s.options.Logger, s.options.Libraries); err != nil {
		return err
	}
	if s.api, err = s.newAPIServer(secretsKey); err != nil {
		return fmt.Errorf("cannot set up the API server: %w", err)
	}
	s.runAPI()
	client, err := kubernetes.NewForConfig(s.api.loopback)
	if err != nil {
		return err
	}
	// Kubernetes exits the process if it is stopped half-started, so this wait is not cut short.
	if err := s.awaitReady(context.WithoutCancel(ctx), client); err != nil {
		return err
	}
	return ensureRoles(ctx, client)
}

func (s *Server) runAPI() {
	var ctx context.Context
	ctx, s.stopAPI = context.WithCancel(context.Background())
	go func() {
		defer close(s.apiStopped)
		if err := s.api.run(ctx); err != nil {
			s.fail(fmt.Errorf("the API server stopped: %w", err))
		}
	}()
	go func() {
		select {
		case <-s.etcd.Stopped():
			s.fail(errors.New("the database stopped"))
		case <-ctx.Done():
		}
	}()
}

func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}

func (s *Server) awaitReady(ctx context.Context, client kubernetes.Interface) error {
	var report []byte
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case err := <-s.failed:
			return false, err
		default:
		}
		var code int
		report, _ = client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).StatusCode(&code).Raw()
		return code == http.StatusOK, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("the API server did not become ready: %q", report)
	}
	return err
}

// Config reaches the server from inside this process, as User, with no rate limit.
func (s *Server) Config() *rest.Config { return rest.CopyConfig(s.api.own) }

// URL is where clients on this machine reach the server.
func (s *Server) URL() string { return s.listener.addresses().Local }

// Handle answers at a path, and below it, for those whose roles allow the request.
func (s *Server) Handle(path string, handler http.Handler) {
	s.api.paths.UnlistedHandle(path, handler)
	s.api.paths.UnlistedHandlePrefix(path+"/", handler)
}

// Open starts Kubernetes' own controllers and lets clients in. From here on, every write passes the reviewer.
func (s *Server) Open(reviewer admission.Reviewer) error {
	s.review.reviewer.Store(&reviewer)
	client, err := kubernetes.NewForConfig(s.api.loopback)
	if err != nil {
		return err
	}
	if err := s.founding.end(s.background, client.Discovery()); err != nil {
		return err
	}
	if err := builtin.Start(s.background, builtin.Options{Config: s.api.loopback, CRDs: s.api.crds, PKI: s.options.Dir.PKI()}); err != nil {
		return fmt.Errorf("cannot start Kubernetes' controllers: %w", err)
	}
	s.listener.open()
	return nil
}

// Failed delivers the reason if the server stops without being asked to.
func (s *Server) Failed() <-chan error { return s.failed }

// Stop ends the server, open watches included.
func (s *Server) Stop() (err error) {
	s.stop.Do(func() {
		s.stopBackground()
		if s.stopAPI != nil {
			s.stopAPI()
			select {
			case <-s.apiStopped:
			case <-time.After(stopTimeout):
			}
		}
		_ = s.listener.Close() // The API server has closed it, if it got that far.
		if s.etcd != nil {
			err = s.etcd.Close()
		}
	})
	return err
}
