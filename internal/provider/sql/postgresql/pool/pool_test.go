package pool_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
	"github.com/monoplane/monoplane/test/postgres"
)

var shared postgres.Shared

func targetOf(server *postgres.Server) pool.Target {
	return pool.Target{
		Host: postgres.Host, Port: uint16(server.Port), User: server.Admin.User, Password: server.Admin.Password,
		DefaultDatabase: "postgres", SSLMode: "disable",
	}
}

func newPool(t *testing.T) *pool.Pool {
	p := &pool.Pool{}
	t.Cleanup(p.Close)
	return p
}

func ask(ctx context.Context, p *pool.Pool, target pool.Target, database, query string) (answer string, err error) {
	err = p.Use(ctx, target, database, func(conn *pool.Conn) error { return conn.QueryRow(ctx, query).Scan(&answer) })
	return answer, err
}

func TestConnectionsAreBoundedAndReused(t *testing.T) {
	server, p := shared.Get(t), newPool(t)
	var mu sync.Mutex
	backends := map[string]bool{}
	var group sync.WaitGroup
	for range 100 {
		group.Go(func() {
			pid, err := ask(t.Context(), p, targetOf(server), "postgres", "SELECT pg_backend_pid()::text FROM pg_sleep(0.01)")
			if err != nil {
				t.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			backends[pid] = true
		})
	}
	group.Wait()
	if len(backends) > pool.MaxConnections {
		t.Errorf("%d connections were made", len(backends))
	}
}

func TestIdleConnectionDoesNotStopADropByHand(t *testing.T) {
	server, p := shared.Get(t), newPool(t)
	server.SQL(t, "CREATE DATABASE visited")
	if _, err := ask(t.Context(), p, targetOf(server), "visited", "SELECT ''"); err != nil {
		t.Fatal(err)
	}
	server.SQL(t, "DROP DATABASE visited")
}

func TestBusyDatabaseCanBeCopied(t *testing.T) {
	server := shared.Get(t)
	server.SQL(t, "CREATE DATABASE busy")
	for _, defaultDatabase := range []string{"postgres", "busy"} {
		p, target := &pool.Pool{}, targetOf(server)
		target.DefaultDatabase = defaultDatabase
		ctx, stop := context.WithCancel(t.Context())
		var readers, copiers sync.WaitGroup
		for range 2 * pool.MaxConnections {
			readers.Go(func() {
				for ctx.Err() == nil {
					if _, err := ask(t.Context(), p, target, "busy", "SELECT '' FROM pg_sleep(0.02)"); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for i := range 3 {
			copiers.Go(func() {
				if err := p.UseWithout(ctx, target, "busy", func(conn *pool.Conn) error {
					_, err := conn.Exec(ctx, fmt.Sprintf("CREATE DATABASE %s_%d TEMPLATE busy", defaultDatabase, i))
					return err
				}); err != nil {
					t.Error(err)
				}
			})
		}
		copiers.Wait()
		stop()
		readers.Wait()
		p.Close()
	}
}

func TestSlowWorkLeavesRoom(t *testing.T) {
	server, p := shared.Get(t), newPool(t)
	started, finish := make(chan struct{}, 2*pool.MaxConnections), make(chan struct{})
	var group sync.WaitGroup
	for i := range cap(started) {
		group.Go(func() {
			_ = p.UseWithout(t.Context(), targetOf(server), fmt.Sprint(i), func(*pool.Conn) error {
				started <- struct{}{}
				<-finish
				return nil
			})
		})
	}
	for range pool.MaxConnections / 2 {
		<-started
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := ask(ctx, p, targetOf(server), "postgres", "SELECT ''"); err != nil {
		t.Error(err)
	}
	close(finish)
	group.Wait()
}

func TestEnvironmentIsNotUsed(t *testing.T) {
	server, p := shared.Get(t), newPool(t)
	passfile := filepath.Join(t.TempDir(), ".pgpass")
	if err := os.WriteFile(passfile, []byte("*:*:*:*:"+server.Admin.Password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Dir(passfile))
	t.Setenv("PGPASSFILE", passfile)
	t.Setenv("PGPASSWORD", server.Admin.Password)
	for name := range strings.FieldsSeq(`PGPORT PGDATABASE PGUSER PGAPPNAME PGCONNECT_TIMEOUT PGSSLMODE PGSSLKEY PGSSLCERT
		PGSSLCERTMODE PGSSLROOTCERT PGSSLNEGOTIATION PGTARGETSESSIONATTRS PGSERVICE PGSERVICEFILE PGTZ PGOPTIONS
		PGMINPROTOCOLVERSION PGMAXPROTOCOLVERSION PGCHANNELBINDING PGREQUIREAUTH`) {
		t.Setenv(name, "nonsense")
	}
	target := targetOf(server)
	if got, err := ask(t.Context(), p, target, "postgres", "SHOW application_name"); got != "monoplane" {
		t.Errorf("got %q, %v", got, err)
	}
	target.Password = ""
	if _, err := ask(t.Context(), p, target, "postgres", "SELECT ''"); pool.Code(err) != "28P01" {
		t.Errorf("without a password: %v", err)
	}
}

func TestPasswordThatNeedsNormalising(t *testing.T) {
	server := shared.Get(t)
	target := targetOf(server)
	target.User, target.Password = "ligature", "\ufb01ne"
	server.SQL(t, "CREATE ROLE ligature LOGIN PASSWORD '"+target.Password+"'")
	if _, err := ask(t.Context(), newPool(t), target, "postgres", "SELECT ''"); err != nil {
		t.Error(err)
	}
}

func TestSSLModes(t *testing.T) {
	secure, plain := postgres.StartTLS(t), shared.Get(t)
	for _, c := range []struct {
		server         *postgres.Server
		mode, host, ca string
		want           string
	}{
		{secure, "disable", postgres.Host, "", "ssl=false"},
		{secure, "require", postgres.Host, "", "ssl=true"},
		{plain, "require", postgres.Host, "", "refused TLS"},
		{secure, "verify-ca", postgres.Host, "", "x509"},
		{secure, "verify-ca", "localhost", string(secure.CA), "ssl=true"},
		{secure, "verify-full", postgres.Host, "", "x509"},
		{secure, "verify-full", "localhost", string(secure.CA), "x509"},
		{secure, "verify-full", postgres.Host, string(secure.CA), "ssl=true"},
		{secure, "verify-full", postgres.Host, "junk", "no PEM certificate"},
		{secure, "prefer", postgres.Host, "", "not one of"},
	} {
		target := targetOf(c.server)
		target.SSLMode, target.Host, target.CA = c.mode, c.host, c.ca
		got, err := ask(t.Context(), newPool(t), target, "postgres", "SELECT 'ssl=' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
		if got = fmt.Sprint(got, err); !strings.Contains(got, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.mode, c.host, got, c.want)
		}
	}
}
