// Package postgres starts real PostgreSQL servers for tests.
//
// [Start] gives a test a server of its own on a free loopback port, with SCRAM authentication. A [Shared] server
// serves all the tests of a package. Either stops, and removes its files, when the test process ends, however it ends.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/ports"
)

// Host is the address that every server listens on.
const Host = "127.0.0.1"

// supervisor runs the server until its standard input closes, which the kernel sees to even after kill -9.
// Given a signal's name there, it sends that and keeps the files.
const supervisor = `
"$1" -D "$2/data" -p "$3" >>"$2/log" 2>&1 </dev/null &
server=$!
read -r signal
kill -${signal:-QUIT} $server 2>/dev/null
wait $server
[ -n "$signal" ] || rm -rf "$2"
`

const settings = `
listen_addresses = '` + Host + `'
unix_socket_directories = ''
fsync = off
shared_buffers = 32MB
autovacuum = off
log_statement = 'ddl'
`

// Server is a running PostgreSQL server.
type Server struct {
	Port int
	// Admin is the superuser, in the database postgres.
	Admin Login
	// CA is the PEM certificate that verifies a server from [StartTLS].
	CA []byte

	programs programs
	dir      string
	process  *exec.Cmd
	lifeline io.WriteCloser
	stopOnce sync.Once
}

// Start starts a server that stops when the test ends. Without PostgreSQL the test is skipped, or fails if CI=true.
func Start(t testing.TB) *Server {
	t.Helper()
	return startFor(t, false)
}

// StartTLS is [Start] for a server that also offers TLS, with a certificate for [Host] alone.
func StartTLS(t testing.TB) *Server {
	t.Helper()
	return startFor(t, true)
}

func startFor(t testing.TB, withTLS bool) *Server {
	t.Helper()
	server, err := start(withTLS)
	require(t, err)
	t.Cleanup(server.Stop)
	return server
}

// Shared is a server that starts at its first use and runs until the test process ends. The zero value is ready to use.
type Shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Get returns the server, under the same conditions as [Start].
func (s *Shared) Get(t testing.TB) *Server {
	t.Helper()
	s.once.Do(func() { s.server, s.err = start(false) })
	require(t, s.err)
	return s.server
}

func require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) && os.Getenv("CI") != "true" {
		t.Skipf("skipping %s: %v", t.Name(), err)
	}
	if err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
}

func start(withTLS bool) (*Server, error) {
	found, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "monoplane-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{programs: found, dir: dir, Admin: Login{User: "postgres", Password: rand.Text(), Database: "postgres"}}
	if err := s.initialise(withTLS); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := s.run(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *Server) initialise(withTLS bool) error {
	if err := s.programs.own(s.dir); err != nil {
		return err
	}
	if err := s.write("password", []byte(s.Admin.Password)); err != nil {
		return err
	}
	initdb := s.programs.command(s.programs.path("initdb"), "--pgdata", filepath.Join(s.dir, "data"), "--no-sync",
		"--username", s.Admin.User, "--pwfile", filepath.Join(s.dir, "password"), "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--locale", "C")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	conf := settings
	if withTLS {
		certificate, key, err := selfSigned()
		if err != nil {
			return err
		}
		if err := errors.Join(s.write("data/server.crt", certificate), s.write("data/server.key", key)); err != nil {
			return err
		}
		s.CA = certificate
		conf += "ssl = on\n"
	}
	return s.write("data/postgresql.auto.conf", []byte(conf))
}

func (s *Server) write(name string, content []byte) error {
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return err
	}
	return s.programs.own(path)
}

func (s *Server) run() (err error) {
	if s.Port, err = ports.Reserve(); err != nil {
		return err
	}
	if err := s.launch(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		if _, err = s.query(ctx, s.Admin, "SELECT 1"); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			log := s.Log()
			s.Stop()
			return fmt.Errorf("no answer: %w\n%s", err, log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *Server) launch() (err error) {
	s.process = s.programs.command("/bin/sh", "-c", supervisor, "sh", s.programs.path("postgres"), s.dir, strconv.Itoa(s.Port))
	if s.lifeline, err = s.process.StdinPipe(); err != nil {
		return err
	}
	return s.process.Start()
}

// Stop stops the server at once and removes its files.
func (s *Server) Stop() {
	s.stopOnce.Do(func() {
		_ = s.lifeline.Close()
		_ = s.process.Wait()
	})
}

// Log returns the server's log, which holds every statement that changed a definition.
func (s *Server) Log() string {
	log, err := os.ReadFile(filepath.Join(s.dir, "log"))
	if err != nil {
		return err.Error()
	}
	return string(log)
}
