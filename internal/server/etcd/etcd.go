// Package etcd runs a one-member etcd inside the process, reachable only through a private unix socket.
//
// It does not compact itself: the API server does that, in step with its caches.
package etcd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"google.golang.org/grpc"
)

// usableSocket matches paths that fit a socket's address on Linux and macOS, and pass through a URL unchanged.
var usableSocket = regexp.MustCompile(`^[\w/.+-]{1,100}$`)

// A Server is a running etcd.
type Server struct {
	etcd      *embed.Etcd
	rpc       atomic.Pointer[grpc.Server]
	endpoint  url.URL
	temporary string
}

// Empty reports whether no etcd has stored anything in the folder.
func Empty(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "member"))
	return errors.Is(err, os.ErrNotExist)
}

// Start runs etcd on the data in a folder. The socket goes in socketFolder, which must be private,
// or in a temporary folder if that path cannot hold one.
func Start(ctx context.Context, folder, socketFolder string, logger *slog.Logger) (*Server, error) {
	server := &Server{}
	if err := server.placeSocket(socketFolder); err != nil {
		return nil, err
	}
	config := embed.NewConfig()
	config.Dir = folder
	config.ListenPeerUrls = nil
	config.ListenClientUrls, config.AdvertiseClientUrls = []url.URL{server.endpoint}, []url.URL{server.endpoint}
	config.EnableGRPCGateway = false
	config.ServiceRegister = server.rpc.Store
	// A lone member still waits out an election before it serves, and keeps log entries for followers.
	config.TickMs, config.ElectionMs = 10, 50
	config.SnapshotCatchUpEntries = 100
	config.QuotaBackendBytes = 8 << 30
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(captureLogs(logger))

	var err error
	if server.etcd, err = embed.StartEtcd(config); err == nil {
		select {
		case <-server.etcd.Server.ReadyNotify():
			return server, nil
		case <-server.Stopped():
			err = errors.New("it stopped while starting")
		case <-ctx.Done():
			// Close would wait for a start that may never finish.
			server.etcd.Server.Stop()
			err = ctx.Err()
		}
	}
	return nil, errors.Join(fmt.Errorf("cannot start the database in %s: %w", folder, err), server.Close())
}

func (s *Server) placeSocket(folder string) error {
	const name = "etcd.sock"
	if !usableSocket.MatchString(filepath.Join(folder, name)) {
		parent := os.TempDir()
		if !usableSocket.MatchString(filepath.Join(parent, "monoplane-4294967295", name)) {
			parent = "/tmp"
		}
		var err error
		if folder, err = os.MkdirTemp(parent, "monoplane-"); err != nil {
			return fmt.Errorf("cannot make a folder for the database's socket: %w", err)
		}
		s.temporary = folder
	}
	s.endpoint = url.URL{Scheme: "unix", Path: filepath.Join(folder, name)}
	return nil
}

// Endpoint is the address for clients.
func (s *Server) Endpoint() string { return s.endpoint.String() }

// Count returns how many keys begin with a prefix, and the revision at which that is so.
func (s *Server) Count(ctx context.Context, prefix string) (count, revision int64, err error) {
	response, err := s.etcd.Server.Range(ctx, &etcdserverpb.RangeRequest{
		Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix)), CountOnly: true,
	})
	return response.GetCount(), response.GetHeader().GetRevision(), err
}

// Stopped is closed when etcd has stopped, whether asked to or not.
func (s *Server) Stopped() <-chan struct{} { return s.etcd.Server.StopNotify() }

// Close stops etcd.
func (s *Server) Close() error {
	if s.etcd != nil {
		// Close would wait five seconds for any client that still watches.
		if rpc := s.rpc.Load(); rpc != nil {
			rpc.Stop()
		}
		s.etcd.Close()
	}
	if s.temporary == "" {
		return nil
	}
	return os.RemoveAll(s.temporary)
}
