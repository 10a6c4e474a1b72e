// Package etcd runs a one-member etcd inside the process, reachable only through a private unix socket.
//
// The API server compacts it, in step with its caches. It defragments itself, and refuses writes before the disk
// or the limit is reached, since etcd ends the process when it cannot write.
package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"google.golang.org/grpc"
)

// usableSocket matches paths that fit a socket's address on Linux and macOS, and pass through a URL unchanged.
var usableSocket = regexp.MustCompile(`^[\w/.+-]{1,100}$`)

// The defaults of Options.
const (
	DefaultLimit              = 8 << 30
	DefaultCompactionInterval = 5 * time.Minute
)

// Options say how large the database may grow. The zero value is the defaults.
type Options struct {
	// Limit is in bytes, of objects and their history.
	Limit int64
	// CompactionInterval is how often the API server is to drop history.
	CompactionInterval time.Duration
}

// WithDefaults fills in what is not set.
func (o Options) WithDefaults() Options {
	return Options{Limit: cmp.Or(o.Limit, DefaultLimit), CompactionInterval: cmp.Or(o.CompactionInterval, DefaultCompactionInterval)}
}

// logSegment is the size of a file of the write-ahead log, which takes its room on the disk one file ahead.
const logSegment = 16 << 20

func init() { wal.SegmentSizeBytes = logSegment }

// A Server is a running etcd.
type Server struct {
	options Options
	folder  string
	// backend is set once etcd runs.
	backend    atomic.Pointer[backend.Backend]
	stopUpkeep context.CancelFunc
	upkeep     sync.WaitGroup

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
// or in a temporary folder if that path cannot hold one. The logger takes the server's own messages, and libraries etcd's.
func Start(ctx context.Context, folder, socketFolder string, options Options, logger, libraries *slog.Logger) (*Server, error) {
	server := &Server{options: options.WithDefaults(), folder: folder, stopUpkeep: func() {}}
	if err := server.checkRoomToStart(); err != nil {
		return nil, err
	}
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
	// etcd's own quota counts free pages too, and stays in force until somebody lifts it.
	config.QuotaBackendBytes = -1
	config.GRPCAdditionalServerOptions = []grpc.ServerOption{grpc.ChainUnaryInterceptor(server.guard)}
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(captureLogs(libraries, logger))

	var err error
	if server.etcd, err = embed.StartEtcd(config); err == nil {
		select {
		case <-server.etcd.Server.ReadyNotify():
			if err = server.startUpkeep(ctx, logger); err == nil {
				return server, nil
			}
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
	s.stopUpkeep()
	s.upkeep.Wait()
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
