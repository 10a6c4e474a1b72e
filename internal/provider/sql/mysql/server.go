package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"

	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
)

// The server's error numbers that are acted on.
const (
	codeUnknownDatabase = 1049
	codeShuttingDown    = 1053
	codeNoSuchGrant     = 1141
	codeKilled          = 1927
)

// errUnanswered marks a change that may or may not have been made.
var errUnanswered = errors.New("the server did not confirm the change")

// server is the server of one ProviderConfig.
type server struct {
	pool    *sql.DB
	admin   login.Login
	address string
	// name is the one that Server last reported.
	name atomic.Pointer[string]
}

// session is a connection in use.
type session struct {
	*sql.Conn
	server  string
	mariaDB bool
	// foldsCase is set if the server ignores case in the names of databases and tables.
	foldsCase bool
	// self is the account that is signed in, as user@host.
	self string
}

// Server names MySQL by its UUID. MariaDB has none, and is named by its address.
func (s *server) Server(ctx context.Context) (string, error) {
	db, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	s.name.Store(&db.server)
	return db.server, db.Close()
}

func (s *server) Close() { _ = s.pool.Close() }

func (s *server) open(ctx context.Context) (db session, err error) {
	if db.Conn, err = s.pool.Conn(ctx); err != nil {
		return db, err
	}
	var folding int
	err = db.QueryRowContext(ctx, "SELECT @@version LIKE '%MariaDB%', @@lower_case_table_names, CURRENT_USER()").Scan(&db.mariaDB, &folding, &db.self)
	db.server, db.foldsCase = "MariaDB at "+s.address, folding != 0
	if err == nil && !db.mariaDB {
		err = db.QueryRowContext(ctx, "SELECT CONCAT('MySQL server ', @@server_uuid)").Scan(&db.server)
	}
	if err != nil {
		_ = db.Close()
	}
	return db, err
}

// look calls work with a session on the server that Server reported.
func (s *server) look(ctx context.Context, work func(session) error) error {
	db, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if want := s.name.Load(); want != nil && *want != db.server {
		return fmt.Errorf("%s leads both to %s and to %s", s.address, *want, db.server)
	}
	return work(db)
}

// change is look for work that writes.
func (s *server) change(ctx context.Context, logging v1alpha1.Logging, work func(session) error) error {
	return s.look(ctx, func(db session) error {
		if logging.BinLog == nil {
			return work(db)
		}
		var logs bool
		if err := db.QueryRowContext(ctx, "SELECT @@sql_log_bin").Scan(&logs); err != nil {
			return err
		}
		if logs != *logging.BinLog {
			// The connection is thrown away afterwards, so that no other resource inherits the setting.
			defer func() { _ = db.Raw(func(any) error { return driver.ErrBadConn }) }()
			if _, err := db.ExecContext(ctx, fmt.Sprint("SET sql_log_bin = ", *logging.BinLog)); err != nil {
				return fmt.Errorf("%sbinlog: %w", forProvider, err)
			}
		}
		return work(db)
	})
}

// run runs statements one by one, until one fails.
func (db session) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		_, err := db.ExecContext(ctx, statement)
		if number := code(err); err != nil && (number == 0 || number == codeShuttingDown || number == codeKilled) {
			return fmt.Errorf("%w: %w", errUnanswered, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// each calls scan for every row of a query.
func (db session) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// same reports whether two names are those of one database or table.
func (db session) same(a, b string) bool { return a == b || db.foldsCase && strings.EqualFold(a, b) }

// code is zero for an error that is not the server's.
func code(err error) uint16 {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return refusal.Number
	}
	return 0
}

// created marks the error of a Create, unless the server may have acted without its answer arriving.
func created(err error) error {
	if errors.Is(err, errUnanswered) {
		return err
	}
	return external.NothingCreated(err)
}
