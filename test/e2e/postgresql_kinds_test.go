package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/monoplane/monoplane/test/postgres"
)

const postgresqlPollOften = "metadata: {annotations: {crossplane.io/poll-interval: 1s}}"

// TestPostgreSQLNamespacedKinds runs the example of the provider's page, and ends it by deleting its namespace.
func TestPostgreSQLNamespacedKinds(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), postgres.Start(t)
	ns := p.namespace(t)
	p.apply(t, ns, postgresqlSecret("server", server, postgresqlLimitedAdmin(t, server)))
	resources := p.apply(t, ns, strings.Join(manifestsOn(t, "docs/providers/sql.md"), ""))[1:]
	for _, resource := range resources {
		p.waitCondition(t, resource, "Ready", "True")
		p.patch(t, resource, postgresqlPollOften)
	}
	user := postgresqlUserIn(t, p.testClient, server, ns, "shop-login")
	works := func() error {
		return user.run(`BEGIN; CREATE TABLE orders.t (a hstore);
			SELECT 1 / (has_table_privilege('reports', 't', 'SELECT') AND has_schema_privilege('reports', 'orders', 'USAGE'))::int; ROLLBACK`)
	}
	noError(t, works())
	// Another test takes MySQL's kinds away for a while. Kubectl fails for those, and still prints the rest.
	// Its cache of kinds may be from before the plane had any, and an unknown category does not renew it.
	table, err := p.tryKubectl(t, "", "get", "sql", "-n", ns, "--cache-dir", t.TempDir())
	if missing := holdsAll(table, []string{"providerconfig.", "defaultprivileges.", "reports-see-orders", "LOGIN"}); missing != nil {
		t.Fatal(missing, err)
	}

	server.SQLIn(t, "shop", "DROP EXTENSION hstore; DROP SCHEMA orders; DROP ROLE reports; ALTER ROLE shop RESET ALL")
	eventually(t, works)
	role := objectRef(postgresqlNamespaced, "Role", ns, "shop")
	p.waitEvent(t, role, "drift", "configurationParameters[search_path]")

	p.patch(t, role, fmt.Sprintf("spec: {forProvider: {passwordRotationTrigger: %q}}", time.Now().Format(time.RFC3339)))
	eventually(t, func() error {
		if rotated := postgresqlUserIn(t, p.testClient, server, ns, "shop-login"); rotated.Password != user.Password {
			wantError(t, user.run("SELECT 1"), "password authentication failed")
			user = rotated
			return nil
		}
		return fmt.Errorf("%s has the same password", nameOf(role))
	})
	noError(t, works())

	database := p.patch(t, objectRef(postgresqlNamespaced, "Database", ns, "shop"), "spec: {forProvider: {encoding: LATIN1}}")
	p.waitCondition(t, database, "Synced", "False", "spec.forProvider.encoding", "its successor could not be created", "template0")
	p.patch(t, database, "spec: {forProvider: {template: template0}}")
	p.waitCondition(t, database, "Synced", "False", "spec.forProvider.encoding", "monoplane.dev/replace")
	noError(t, works())

	namespace := objectRef("v1", "Namespace", "", ns)
	p.delete(t, namespace)
	p.waitGone(t, namespace)
	noError(t, postgresqlIsEmpty(t, server))
}

func TestPostgreSQLConfigThatLeadsElsewhere(t *testing.T) {
	t.Parallel()
	p, first, second := sharedPlane(t), postgres.Start(t), postgres.Start(t)
	ns := p.namespace(t)
	p.apply(t, ns, postgresqlSecret("server", first, first.Admin))
	objects := p.apply(t, ns, strings.ReplaceAll(`
apiVersion: postgresql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: NS}
spec:
  sslMode: disable
  credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: NS, name: server}}
---
apiVersion: postgresql.sql.crossplane.io/v1alpha1
kind: Database
metadata: {name: NS, annotations: {crossplane.io/external-name: data}}
spec: {providerConfigRef: {name: NS}, forProvider: {}}
`, "NS", ns))
	config, database := objects[0], p.waitCondition(t, objects[1], "Ready", "True")

	p.apply(t, ns, postgresqlSecret("server", second, second.Admin))
	p.waitCondition(t, database, "Synced", "False", "nothing is created, changed or deleted")
	noError(t, postgresqlIsEmpty(t, second))

	second.SQL(t, "CREATE DATABASE data")
	p.delete(t, config)
	p.delete(t, database)
	p.waitCondition(t, database, "Ready", "False", "Deleting")
	p.waitCondition(t, database, "Synced", "False", "nothing is created, changed or deleted")

	p.apply(t, ns, strings.Replace(postgresqlSecret("server", first, first.Admin), postgres.Host, "localhost", 1))
	p.waitGone(t, database)
	p.waitGone(t, config)
	noError(t, postgresqlIsEmpty(t, first))
	wantError(t, postgresqlIsEmpty(t, second), `"data"`)
}

func TestPostgreSQLGivenPassword(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), postgres.Start(t)
	ns := p.namespace(t)
	setPassword := func(password string) postgres.Login {
		p.apply(t, ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: given}, stringData: {key: %q}}", password))
		return postgres.Login{User: `o'"Brien\`, Password: password, Database: "postgres"}
	}
	logsIn := func(login postgres.Login) {
		eventually(t, func() error { _, err := server.Psql(login, "SELECT 1"); return err })
	}
	p.apply(t, ns, postgresqlSecret("server", server, server.Admin))
	login := setPassword(`it's "first" \ ü`)
	objects := p.apply(t, ns, strings.ReplaceAll(`
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: NS}
spec:
  sslMode: disable
  credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: NS, name: server}}
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: Role
metadata:
  name: app
  annotations:
    crossplane.io/external-name: o'"Brien\
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: NS}
  forProvider: {privileges: {login: true}, passwordSecretRef: {name: given, key: key}}
`, "NS", ns))
	logsIn(login)
	login = setPassword("$$second$$")
	logsIn(login)
	p.patch(t, objects[1], postgresqlPollOften)
	server.SQL(t, `ALTER ROLE "o'""Brien\" PASSWORD 'by hand'`)
	logsIn(login)

	for _, object := range objects {
		p.delete(t, object)
	}
	p.waitGone(t, objects[0])
	noError(t, postgresqlIsEmpty(t, server))
}
