package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/postgres"
)

// startPostgreSQLExample starts a plane with all of the example but its claim.
func startPostgreSQLExample(t *testing.T, server *postgres.Server, admin postgres.Login, args ...string) *testPlane {
	t.Helper()
	for _, file := range []string{"definition.yaml", "composition.yaml", "providerconfig.yaml", "tenant.yaml"} {
		args = append(args, "-f", filepath.Join(postgresqlExample, file))
	}
	p := startPlane(t, args...)
	p.apply(t, "monoplane-system", postgresqlSecret("postgresql-admin", server, admin))
	p.waitFor(t, objectRef("rbac.authorization.k8s.io/v1", "RoleBinding", "team-a", "database-user"), nil)
	p.waitCondition(t, objectRef("apiextensions.crossplane.io/v1", "CompositeResourceDefinition", "", "xpostgresqlinstances.database.example.org"), "Offered", "True")
	return p
}

// postgresqlClaim is the example's claim, with its Secret, under another name.
func postgresqlClaim(t testing.TB, name string) string {
	t.Helper()
	return strings.NewReplacer("my-db", name, "db-conn", name).Replace(repositoryFile(t, postgresqlExample, "claim.yaml"))
}

func waitPostgreSQLGone(t *testing.T, p *testPlane, server *postgres.Server) {
	t.Helper()
	noError(t, postgresqlIsEmpty(t, server))
	eventually(t, func() error {
		left := p.kubectl(t, "get", "claim,composite,managed,providerconfigusages.postgresql.sql.crossplane.io,secrets", "-A", "-o", "name")
		if strings.TrimSpace(left) != "secret/postgresql-admin" {
			return fmt.Errorf("left behind:\n%s", left)
		}
		return nil
	})
}

func TestPostgreSQLExampleReadme(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	blocks := shellBlocks(t, postgresqlExample+"/README.md")
	p := startPlane(t, blocks[0].argsOfUp(t)...)
	script := "cd; PATH=$PSQL_DIR:$PATH\n"
	for _, block := range blocks[1:] {
		script += block.script()
	}
	env := append(isolatedEnv(p.home), "PSQL_DIR="+server.Programs(), "PGHOST="+postgres.Host, "PGPORT="+strconv.Itoa(server.Port),
		"PGUSER="+server.Admin.User, "PGPASSWORD="+server.Admin.Password)
	output, err := runProgram(env, "", "/bin/sh", "-ec", script)
	noError(t, err)
	wantText(t, output, "condition met", " my-db-", "(1 row)", "deleted")
	waitPostgreSQLGone(t, p, server)
}

func TestPostgreSQLExampleAsTenant(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	admin := postgresqlLimitedAdmin(t, server)
	p := startPostgreSQLExample(t, server, admin, "--poll-interval", "1s")
	tenant := p.as(t, "alice", "team-a")

	tenant.kubectl(t, "apply", "-f", filepath.Join(repository, postgresqlExample, "claim.yaml"))
	claim := tenant.waitCondition(t, objectRef("database.example.org/v1alpha1", "PostgreSQLInstance", "team-a", "my-db"), "Ready", "True")
	user := postgresqlUserIn(t, tenant, server, "team-a", "db-conn")
	noError(t, user.run("CREATE SCHEMA app; CREATE TABLE app.kept AS SELECT 1"))

	other := tenant.waitCondition(t, tenant.apply(t, "", postgresqlClaim(t, "other"))[0], "Ready", "True")
	neighbour := postgresqlUserIn(t, tenant, server, "team-a", "other")
	noError(t, neighbour.run("SELECT 1"))
	neighbour.Database = user.Database
	wantError(t, neighbour.run("SELECT 1"), "permission denied for database")

	for _, args := range []string{
		"get databases.postgresql.sql.crossplane.io", "get roles.postgresql.sql.crossplane.io", "get grants.postgresql.sql.crossplane.io",
		"get -n team-a roles.postgresql.sql.m.crossplane.io", "get providerconfigs.postgresql.sql.crossplane.io", "get xpostgresqlinstances",
		"get -n monoplane-system secret postgresql-admin", "get -n monoplane-system secrets", "get -n default postgresqlinstances",
	} {
		_, err := tenant.tryKubectl(t, "", strings.Fields(args)...)
		wantError(t, err, "Forbidden")
	}

	before := p.settledWrites(t)
	sessions := "SELECT max(query_start) FROM pg_stat_activity WHERE application_name = 'monoplane'"
	waitSQL(t, server, "postgres", "SELECT ("+sessions+") > '"+server.SQL(t, "SELECT now() + '3s'")+"'", "t")
	if writes := p.writes(t).since(before); writes.total() > 0 {
		t.Errorf("polling wrote %v", writes)
	}

	name := `"` + user.User + `"`
	server.SQL(t, "REVOKE ALL ON DATABASE "+name+" FROM "+name+"; GRANT CONNECT ON DATABASE "+name+" TO PUBLIC")
	waitSQL(t, server, "postgres", "SELECT has_database_privilege('"+user.User+"', '"+user.Database+"', 'CREATE'), "+
		"has_database_privilege('public', '"+user.Database+"', 'CONNECT')", "t|f")
	server.SQLIn(t, user.Database, "REASSIGN OWNED BY "+name+" TO postgres; DROP OWNED BY "+name+"; DROP ROLE "+name+"; GRANT ALL ON SCHEMA app TO PUBLIC; GRANT ALL ON app.kept TO PUBLIC;"+
		"ALTER DATABASE "+name+" OWNER TO "+admin.User)
	eventually(t, func() error { return user.run("SELECT * FROM app.kept") })
	waitSQL(t, server, "postgres", "SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = '"+user.Database+"'", user.User)

	for _, claim := range []*unstructured.Unstructured{claim, other} {
		tenant.delete(t, claim)
		tenant.waitGone(t, claim)
	}
	for _, password := range []string{user.Password, admin.Password} {
		if strings.Contains(p.logs()+p.kubectl(t, "get", "events", "-A", "-o", "json"), password) {
			t.Error("a password is in the log or in an event")
		}
	}
	waitPostgreSQLGone(t, p, server)
}

func TestPostgreSQLClaimsSurviveKill(t *testing.T) {
	t.Parallel()
	const count = 50
	server := postgres.Start(t)
	p := startPostgreSQLExample(t, server, server.Admin)
	var claims []*unstructured.Unstructured
	next := func(n int) {
		for range n {
			claims = append(claims, p.apply(t, "", postgresqlClaim(t, fmt.Sprintf("db-%d", len(claims))))...)
		}
	}
	// Each kill comes just after more claims, once the plane is seen at work on them.
	for _, catalog := range []string{"pg_roles", "pg_database", "pg_database"} {
		before := server.SQL(t, "SELECT count(*) FROM "+catalog)
		next(min(20, count-len(claims)))
		waitSQL(t, server, "postgres", "SELECT count(*) > "+before+" FROM "+catalog, "t")
		p.kill()
		databases, roles := postgresqlContents(t, server)
		t.Logf("killed with %d claims, %d roles and %d databases", len(claims), len(roles), len(databases))
		p.start(t)
	}

	var names []string
	for _, claim := range claims {
		p.waitCondition(t, claim, "Ready", "True")
		user := postgresqlUserIn(t, p.testClient, server, "team-a", claim.GetName())
		noError(t, user.run("CREATE SCHEMA mine"))
		names = append(names, user.User)
	}
	slices.Sort(names)
	if databases, roles := postgresqlContents(t, server); len(databases) != count || !slices.Equal(databases, names) || !slices.Equal(roles, names) {
		t.Fatalf("%d claims name %q, but the server has the databases %q and the roles %q", count, names, databases, roles)
	}

	for _, claim := range claims[:count/5] {
		p.delete(t, claim)
	}
	waitSQL(t, server, "postgres", "SELECT count(*) < "+strconv.Itoa(count)+" FROM pg_database WHERE datname LIKE 'db-%'", "t")
	p.kill()
	p.start(t)
	for _, claim := range claims[count/5:] {
		p.delete(t, claim)
	}
	for _, claim := range claims {
		p.waitGone(t, claim)
	}
	waitPostgreSQLGone(t, p, server)
}
