package postgres

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Login says who connects, and to which database.
type Login struct{ User, Password, Database string }

// In returns the same login for another database.
func (l Login) In(database string) Login {
	l.Database = database
	return l
}

// SQL runs statements as the superuser and returns the last one's rows as psql -At prints them. An error ends the test.
func (s *Server) SQL(t testing.TB, statements string) string {
	t.Helper()
	return s.SQLIn(t, s.Admin.Database, statements)
}

// SQLIn is [Server.SQL] in another database.
func (s *Server) SQLIn(t testing.TB, database, statements string) string {
	t.Helper()
	rows, err := s.query(context.Background(), s.Admin.In(database), statements)
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
	return rows
}

func (s *Server) query(ctx context.Context, login Login, statements string) (string, error) {
	address := url.URL{
		Scheme: "postgres", User: url.UserPassword(login.User, login.Password), Host: net.JoinHostPort(Host, strconv.Itoa(s.Port)),
		RawQuery: "sslmode=disable&client_encoding=UTF8",
	}
	config, err := pgconn.ParseConfig(address.String())
	if err != nil {
		return "", err
	}
	config.Database = login.Database
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil || len(results) == 0 {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(lines, "\n"), nil
}

// Psql runs statements through the real psql, and returns what it prints.
func (s *Server) Psql(login Login, statements string) (string, error) {
	return s.PsqlAt(Host, strconv.Itoa(s.Port), login, statements)
}

// PsqlAt is [Server.Psql] with the address given, as a connection Secret gives it.
func (s *Server) PsqlAt(host, port string, login Login, statements string) (string, error) {
	psql := exec.Command(s.programs.path("psql"), "-XAtqw", "-v", "ON_ERROR_STOP=1", "-c", statements)
	psql.Env = []string{
		"PGHOST=" + host, "PGPORT=" + port, "PGCLIENTENCODING=UTF8", "PGGSSENCMODE=disable",
		"PGUSER=" + login.User, "PGPASSWORD=" + login.Password, "PGDATABASE=" + login.Database,
	}
	out, err := psql.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("psql: %w: %s", err, out)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
