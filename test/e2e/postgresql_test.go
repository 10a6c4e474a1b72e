package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/test/postgres"
)

const (
	postgresqlCluster    = "postgresql.sql.crossplane.io/v1alpha1"
	postgresqlNamespaced = "postgresql.sql.m.crossplane.io/v1alpha1"
	postgresqlExample    = "examples/postgresql"
)

// postgresqlSecret is the manifest of a Secret for a ProviderConfig.
func postgresqlSecret(name string, server *postgres.Server, login postgres.Login) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {endpoint: %q, port: '%d', username: %q, password: %q}}",
		name, postgres.Host, server.Port, login.User, login.Password)
}

// postgresqlLimitedAdmin makes a user like the one that hosted services hand out.
func postgresqlLimitedAdmin(t testing.TB, server *postgres.Server) postgres.Login {
	t.Helper()
	server.SQL(t, "CREATE ROLE pg LOGIN CREATEDB CREATEROLE PASSWORD 'the admin''s password'")
	return postgres.Login{User: "pg", Password: "the admin's password", Database: "postgres"}
}

// A postgresqlUser is the content of a connection Secret.
type postgresqlUser struct {
	server         *postgres.Server
	endpoint, port string
	postgres.Login
}

func postgresqlUserIn(t testing.TB, c *testClient, server *postgres.Server, namespace, name string) postgresqlUser {
	t.Helper()
	secret, err := c.typed.CoreV1().Secrets(namespace).Get(t.Context(), name, metav1.GetOptions{})
	noError(t, err)
	key := func(key string) string { return string(secret.Data[key]) }
	if len(secret.Data) != 4 || key("port") != strconv.Itoa(server.Port) || key("endpoint") != postgres.Host {
		t.Fatalf("Secret %s holds %q", name, secret.Data)
	}
	return postgresqlUser{server, key("endpoint"), key("port"), postgres.Login{User: key("username"), Password: key("password"), Database: key("username")}}
}

func (u postgresqlUser) run(statements string) error {
	_, err := u.server.PsqlAt(u.endpoint, u.port, u.Login, statements)
	return err
}

// postgresqlContents lists the databases and roles that the test's server did not start with.
func postgresqlContents(t testing.TB, server *postgres.Server) (databases, roles []string) {
	t.Helper()
	return strings.Fields(server.SQL(t, "SELECT datname FROM pg_database WHERE datname !~ '^(postgres|template.)$' ORDER BY 1")),
		strings.Fields(server.SQL(t, "SELECT rolname FROM pg_roles WHERE rolname !~ '^(postgres|pg|pg_.*)$' ORDER BY 1"))
}

func postgresqlIsEmpty(t testing.TB, server *postgres.Server) error {
	t.Helper()
	if databases, roles := postgresqlContents(t, server); len(databases)+len(roles) > 0 {
		return fmt.Errorf("the server has the databases %q and the roles %q", databases, roles)
	}
	return nil
}

func waitSQL(t testing.TB, server *postgres.Server, database, query, want string) {
	t.Helper()
	eventually(t, func() error {
		if got := server.SQLIn(t, database, query); got != want {
			return fmt.Errorf("%s: got %q, want %q", query, got, want)
		}
		return nil
	})
}
