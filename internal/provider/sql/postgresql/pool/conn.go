package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/scram"
)

// sessionSetup overrides what a database's owner may have set for it. Above all, the owner's functions and operators
// must not be found in place of the built-in ones, since they would run with the administrator's rights.
const sessionSetup = `SET search_path = pg_catalog, pg_temp; SET lock_timeout = '20s'; SET default_transaction_read_only = off`

const (
	invalidPassword = "28P01"
	// patience bounds the wait for a server's part in checking or closing a connection.
	patience = 5 * time.Second
)

// Conn is a connection on loan from a [Pool].
type Conn struct {
	*pgx.Conn
	// Version is the server's major version.
	Version int
	// SystemID is the number that initdb gave the server, and that its replicas share. It is empty if it may not be read.
	SystemID string

	target            Target
	database          string
	opened, idleSince time.Time
	expiry            *time.Timer
}

func dial(ctx context.Context, target Target, database string) (*Conn, error) {
	config, err := target.config(database)
	if err != nil {
		return nil, err
	}
	raw, err := pgx.ConnectConfig(ctx, config)
	// pgx normalises a few characters of a password differently from the server.
	if prepared := scram.Prepare(target.Password); Code(err) == invalidPassword && prepared != target.Password {
		config.Password = prepared
		raw, err = pgx.ConnectConfig(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	conn := &Conn{Conn: raw, target: target, database: database, opened: time.Now()}
	if err := conn.introduce(ctx); err != nil {
		conn.close()
		return nil, fmt.Errorf("starting a session on %s: %w", target.Address(), err)
	}
	return conn, nil
}

func (c *Conn) introduce(ctx context.Context) error {
	if _, err := c.Exec(ctx, sessionSetup); err != nil {
		return err
	}
	var identifiable bool
	err := c.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000,
		coalesce(has_function_privilege(to_regprocedure('pg_control_system()'), 'EXECUTE'), false)`,
		pgx.QueryExecModeExec).Scan(&c.Version, &identifiable)
	if err != nil || !identifiable {
		return err
	}
	return c.QueryRow(ctx, `SELECT system_identifier::text FROM pg_control_system()`, pgx.QueryExecModeExec).Scan(&c.SystemID)
}

func (c *Conn) alive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return c.Ping(ctx) == nil
}

func (c *Conn) reusable() bool {
	return !c.IsClosed() && !c.PgConn().IsBusy() && c.PgConn().TxStatus() == 'I'
}

func (c *Conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = c.Close(ctx) // The socket is closed whatever the error.
}

// Code returns the SQLSTATE of an error that a server sent, or "" for any other.
func Code(err error) string {
	if fromServer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fromServer.Code
	}
	return ""
}
