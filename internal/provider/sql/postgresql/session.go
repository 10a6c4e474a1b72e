package postgresql

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
)

// The SQLSTATEs that are acted on.
const (
	codeInvalidGrant    = "0LP01"
	codeUniqueViolation = "23505"
	codeUnknownDatabase = "3D000"
	codeDeadlock        = "40P01"
	codeNotPermitted    = "42501"
	codeInternal        = "XX000"
)

const maxAttempts = 20

// errUnanswered marks a change that may or may not have been made.
var errUnanswered = errors.New("the server did not confirm the change")

// session is a connection in use.
type session struct{ *pool.Conn }

// arguments are the values of a query's $1, $2 and so on.
type arguments []any

// row scans a query's first row, and reports whether there was one.
func (db session) row(ctx context.Context, query string, args arguments, into ...any) (bool, error) {
	err := db.QueryRow(ctx, query, args...).Scan(into...)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// change runs statements as one transaction. PostgreSQL does not queue changes to the same row of a catalog, such as
// two grants on one database, but fails the later one; so that is tried again.
func (db session) change(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	for attempt := 1; ; attempt++ {
		_, err := db.Exec(ctx, strings.Join(statements, "; "))
		if err == nil {
			return nil
		}
		refusal, answered := errors.AsType[*pgconn.PgError](err)
		if !answered || refusal.SeverityUnlocalized != "ERROR" {
			return fmt.Errorf("%w: %w", errUnanswered, err)
		}
		if !collided(refusal) || attempt == maxAttempts {
			return err
		}
		select {
		case <-time.After(rand.N(time.Duration(attempt) * 10 * time.Millisecond)):
		case <-ctx.Done():
			return err
		}
	}
}

func collided(err *pgconn.PgError) bool {
	return err.Code == codeDeadlock || err.Code == codeUniqueViolation ||
		err.Code == codeInternal && strings.HasPrefix(err.Message, "tuple concurrently")
}

// actFor makes a user that is not a superuser a member of roles, which it must be to hand them things or to work on
// what they own. A role that it may not join is passed over: the statement that follows says what is missing, if anything.
func (db session) actFor(ctx context.Context, roles ...string) error {
	needs, options := "pg_has_role(oid, 'USAGE')", ""
	if db.Version >= 16 {
		needs, options = needs+" AND pg_has_role(oid, 'SET')", " WITH INHERIT TRUE, SET TRUE"
	}
	for _, role := range roles {
		var join string
		outside, err := db.row(ctx, `SELECT rolname FROM pg_roles WHERE NOT (`+needs+`) AND rolname = CASE $1::text
			WHEN 'pg_database_owner' THEN (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database())::text
			ELSE $1::text END`, arguments{role}, &join)
		if outside {
			err = db.change(ctx, "GRANT "+identifier(join)+" TO CURRENT_USER"+options)
		}
		if code := pool.Code(err); err != nil && code != codeNotPermitted && code != codeInvalidGrant {
			// Not wrapped: whatever became of the membership, the caller's own change was not made.
			return fmt.Errorf("cannot join %s: %s", roleIdentity(role), err.Error())
		}
	}
	return nil
}

// databaseOwner stands for the owner of the session's database in a call of actFor.
const databaseOwner = "pg_database_owner"

// explain adds the server's detail and hint, which say what stands in the way, to an error.
func explain(err error) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	for _, more := range []string{refusal.Detail, refusal.Hint} {
		if more != "" {
			err = fmt.Errorf("%w: %s", err, strings.ReplaceAll(more, "\n", "; "))
		}
	}
	return err
}
