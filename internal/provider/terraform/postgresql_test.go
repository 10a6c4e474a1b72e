package terraform_test

import (
	"testing"

	"github.com/monoplane/monoplane/test/apiserver"
	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/postgres"
)

func TestPostgreSQL(t *testing.T) {
	release, server, r := open(t, plugins.Find(t, "postgresql"), nil), postgres.Start(t), newRig(t)
	r.run(release, "postgresql_role", "postgresql_database", "postgresql_grant", "data.postgresql_schemas")
	r.apply("Secret login", "stringData: {admin: '%s', shop: shop-password}", server.Admin.Password)
	config := r.apply("ProviderConfig own", "spec: {host: 127.0.0.1, port: %d, username: %s, sslmode: disable, passwordSecretRef: {name: login, key: admin}}",
		server.Port, server.Admin.User)
	const (
		own  = "providerConfigRef: {kind: ProviderConfig, name: own}"
		from = "apiVersion: postgresql.terraform.m.monoplane.dev/v1alpha1, name: shop, kind"
	)
	query := func(statement string) func() string { return func() string { return server.SQL(t, statement) } }

	database := r.apply("Database shop", "spec: {%s, forProvider: {name: shop}, valuesFrom: [{toField: owner, %s: Role}]}", own, from)
	grant := r.apply("Grant shop", `spec: {%s, forProvider: {objectType: database, privileges: [TEMPORARY, CONNECT, CREATE]},
		valuesFrom: [{toField: role, %s: Role}, {toField: database, %[2]s: Database}]}`, own, from)
	role := r.apply("Role shop", "spec: {%s, forProvider: {name: shop, login: true, connectionLimit: 5, passwordSecretRef: {name: login, key: shop}}}", own)
	r.steady(role, database, grant)
	equal(t, apiserver.Must(server.Psql(postgres.Login{User: "shop", Password: "shop-password", Database: "shop"}, "SELECT current_user"))(t), "shop")
	schemas := r.ready(r.apply("data.Schemas shop", "spec: {%s, forProvider: {database: shop}}", own))
	equal(t, r.field(schemas, "status.atProvider.schemas"), `["public"]`)
	r.remove(schemas)

	limit := query("SELECT rolconnlimit FROM pg_roles WHERE rolname = 'shop'")
	r.patch(role, "spec: {forProvider: {connectionLimit: 6}}")
	until(r, limit, "6")
	server.SQL(t, "ALTER ROLE shop CONNECTION LIMIT 99")
	until(r, limit, "6")

	server.SQL(t, "CREATE ROLE old LOGIN CREATEDB CONNECTION LIMIT 3")
	old := r.apply("Role old", "metadata: {annotations: {crossplane.io/external-name: old}}, spec: {%s, forProvider: {name: old}}", own)
	r.steady(old)
	equal(t, query("SELECT rolcanlogin, rolcreatedb, rolconnlimit FROM pg_roles WHERE rolname = 'old'")(), "t|t|3")
	equal(t, r.field(old, "spec.forProvider.connectionLimit"), "3")

	r.patch(config, "spec: {host: localhost}")
	r.stuck(role, "nothing is created, changed or deleted")
	r.patch(config, "spec: {host: /var/run/postgresql}")
	r.stuck(role, "spec.host", "namespaced config may not")
	r.patch(config, "spec: {host: 127.0.0.1}")

	r.delete(role)
	r.delete(database)
	r.remove(grant)
	r.remove(old)
	r.gone(role)
	equal(t, query("SELECT count(*) FROM pg_roles WHERE rolname IN ('shop', 'old')")(), "0")
}
