package postgresql

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
)

// errNoDatabase says that the server's catalog lacks the database, and so everything in it.
var errNoDatabase = errors.New("does not exist")

// server is the server of one ProviderConfig.
type server struct {
	pool   *pool.Pool
	target pool.Target
	// systemID is the one that Server last reported.
	systemID atomic.Pointer[string]
}

// Server names the server by its system identifier, or by its address if the user may not read that.
func (s *server) Server(ctx context.Context) (string, error) {
	name := "PostgreSQL at " + s.target.Address()
	err := s.pool.Use(ctx, s.target, s.target.DefaultDatabase, func(conn *pool.Conn) error {
		s.systemID.Store(new(conn.SystemID))
		if conn.SystemID != "" {
			name = "PostgreSQL system " + conn.SystemID
		}
		return nil
	})
	if err != nil {
		return "", explain(err)
	}
	return name, nil
}

// Close lets go of connections that were made with credentials that are out of date.
func (s *server) Close() { s.pool.Close() }

// in calls work with a session in a database, or in the default one if database is empty.
func (s *server) in(ctx context.Context, database string, work func(session) error) error {
	if database == "" || database == s.target.DefaultDatabase {
		return explain(s.pool.Use(ctx, s.target, s.target.DefaultDatabase, s.checked(work)))
	}
	err := s.pool.Use(ctx, s.target, database, s.checked(work))
	if pool.Code(err) != codeUnknownDatabase {
		return explain(err)
	}
	// A proxy gives the same answer for a database that it has no route to, so only the catalog is believed.
	return s.in(ctx, "", func(db session) error {
		found, lookErr := db.row(ctx, `SELECT FROM pg_database WHERE datname = $1`, arguments{database})
		switch {
		case lookErr != nil:
			return lookErr
		case found:
			return err
		}
		return fmt.Errorf("%s %w", databaseIdentity(database), errNoDatabase)
	})
}

// without calls work in the default database, while no other connection of ours is to the database named.
func (s *server) without(ctx context.Context, database string, work func(session) error) error {
	return explain(s.pool.UseWithout(ctx, s.target, database, s.checked(work)))
}

// checked keeps work from a connection that the same address gave to another server.
func (s *server) checked(work func(session) error) func(*pool.Conn) error {
	return func(conn *pool.Conn) error {
		if want := s.systemID.Load(); want != nil && *want != "" && conn.SystemID != "" && *want != conn.SystemID {
			return fmt.Errorf("%s leads both to PostgreSQL system %s and to %s", s.target.Address(), *want, conn.SystemID)
		}
		return work(session{conn})
	}
}

// ifDatabaseExists drops the error of looking at, or deleting, something whose database is gone.
func ifDatabaseExists(err error) error {
	if errors.Is(err, errNoDatabase) {
		return nil
	}
	return err
}

// created marks the error of a Create, unless the server may have acted without its answer arriving.
func created(err error) error {
	if errors.Is(err, errUnanswered) {
		return err
	}
	return external.NothingCreated(err)
}
