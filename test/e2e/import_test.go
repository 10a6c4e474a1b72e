package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/postgres"
)

// importedStack has a provider with no dialect, and one whose resources exist only in the state.
const importedStack = `
terraform {
  required_providers {
    postgresql = { source = %q }
  }
}
provider "postgresql" {
  host     = %q
  port     = %d
  username = %q
  password = %q
  sslmode  = "disable"
}
resource "random_password" "unused" { length = 20 }
resource "postgresql_role" "app" {
  name     = "app"
  login    = true
  password = "the-role-password"
}
resource "postgresql_database" "orders" {
  name  = "orders"
  owner = postgresql_role.app.name
}
`

func TestImportFromPostgreSQL(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	server.SQL(t, "CREATE ROLE shop_owner LOGIN CONNECTION LIMIT 5; ALTER ROLE shop_owner SET work_mem = '8MB'")
	server.SQL(t, "CREATE DATABASE shop OWNER shop_owner")
	server.SQL(t, "CREATE DATABASE billing")
	server.SQLIn(t, "shop", "CREATE SCHEMA sales")
	p := newCloudPlane(t, []string{"postgresql", "random"}, "--poll-interval", "1h")
	p.start(t)
	p.installProvider(t, "postgresql")
	p.installProvider(t, "random")
	p.apply(t, "monoplane-system", postgresqlSecret("postgresql-admin", server, server.Admin))
	config := repositoryFile(t, postgresqlExample, "providerconfig.yaml")
	p.apply(t, "", config)

	t.Run("the docs", func(t *testing.T) {
		p.waitCondition(t, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "postgresql"), "Healthy", "True")
		p.apply(t, "", fmt.Sprintf(`{apiVersion: postgresql.terraform.monoplane.dev/v1alpha1, kind: ProviderConfig, metadata: {name: default}, spec: {host: %q, port: %d,
  username: %q, passwordSecretRef: {namespace: monoplane-system, name: postgresql-admin, key: password}, sslmode: disable}}`, postgres.Host, server.Port, server.Admin.User))
		dir := t.TempDir()
		stack := fmt.Sprintf(importedStack, plugins.Find(t, "postgresql").Source, postgres.Host, server.Port, server.Admin.User, server.Admin.Password)
		noError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(stack), 0o600))
		env := slices.Concat(isolatedEnv(p.home), []string{"KUBECONFIG=" + p.kubeconfig})
		start := fmt.Sprintf("cd %s\ntofu() { env %s %s \"$@\"; }\n", dir, strings.Join(p.proxy.Env(), " "), plugins.Tofu(t))
		shell(t, env, start+"tofu init -plugin-dir "+plugins.Dir(t, "postgresql", "random")+"\ntofu apply -auto-approve")
		const rows = "SELECT (SELECT xmin::text FROM pg_authid WHERE rolname = 'app'), (SELECT xmin::text FROM pg_database WHERE datname = 'orders')"
		before := server.SQL(t, rows)
		for _, block := range codeBlocks(t, "docs/import.md") {
			if block.language == "sh" {
				shell(t, env, start+block.script())
			}
		}
		manifests, err := os.ReadFile(filepath.Join(dir, "resources.yaml"))
		noError(t, err)
		wantText(t, string(manifests), "# Not imported: random_password.unused: it exists only in the state", "passwordSecretRef:", "toField: owner")
		wantAbsent(t, string(manifests), "the-role-password")
		if after := server.SQL(t, rows); after != before {
			t.Errorf("the role or the database was written to: %s, then %s", before, after)
		}
	})

	const database = "database.postgresql.sql.crossplane.io"
	t.Run("built-in kinds", func(t *testing.T) {
		role, _ := p.imported(t, 0, "", "role.postgresql.sql.crossplane.io", "shop_owner", "--manage")
		wantSpec(t, parseObjects(t, role), "Role/shop-owner", "forProvider: {connectionLimit: 5, privileges: {login: true}, configurationParameters: [{name: work_mem, value: 8MB}]}")
		shop, advice := p.imported(t, 1, "", database, "shop", "shop", "typo", "--manage")
		wantText(t, advice, "1 of 3", "shop: it is the same resource as shop", "typo: it was not found")
		wantText(t, shop, "owner: shop_owner")
		wantAbsent(t, shop, "connectionLimit", "tablespace")
		p.rollOut(t, role+shop)
		wantChanges(t, p.cleanPlan(t, role+shop))

		p.waitCondition(t, p.apply(t, "", strings.ReplaceAll(shop, "shop\n", "typo\n"))[0], "Synced", "False", "nothing is created for an imported resource")
		stored := parseObjects(t, shop)[0]
		p.patch(t, stored, "{metadata: {annotations: {monoplane.dev/replace: allow}}, spec: {forProvider: {encoding: LATIN1}}}")
		p.waitCondition(t, stored, "Synced", "False", "an imported resource is not replaced")
		if got := strings.TrimSpace(server.SQL(t, "SELECT string_agg(datname, ' ') FROM pg_database WHERE datname IN ('shop', 'typo')")); got != "shop" {
			t.Errorf("the databases are %q", got)
		}

		server.SQL(t, `CREATE DATABASE "Shop"`)
		other, _ := p.imported(t, 0, "", database, "Shop")
		if name := parseObjects(t, other)[0].GetName(); !strings.HasPrefix(name, "shop-") {
			t.Errorf("the name %s is another resource's", name)
		}
	})

	t.Run("a tenant", func(t *testing.T) {
		ns, alice := p.namespace(t), p.as(t, "alice")
		p.apply(t, "", strings.Replace(config, postgresqlCluster+"\nkind: ", postgresqlNamespaced+"\nkind: Cluster", 1))
		p.apply(t, ns, importerRole("alice", "postgresql.sql.m.crossplane.io"))
		eventually(t, func() error {
			output, _ := alice.command(t, "", "import", database, "billing", "-n", ns, "--manage")
			return holdsAll(output, []string{"namespace: " + ns, "owner: ", "an administrator must list namespace"})
		})
		for _, scope := range []string{"", "default"} {
			manifests, advice := alice.imported(t, 1, "", database, "billing", "typo", "-n", scope)
			wantText(t, advice, `billing: user "alice" may not create`, `typo: user "alice" may not create`)
			wantAbsent(t, manifests, "billing")
		}
		_, advice := alice.imported(t, 1, "", database, "billing", "-n", ns, "--provider-config", "ProviderConfig/own")
		wantText(t, advice, "ProviderConfig "+ns+"/own", "does not exist")

		p.apply(t, "", `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: own-names}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [postgresql.sql.m.crossplane.io], apiVersions: ["*"], operations: [CREATE], resources: [databases]}]},
  validations: [{expression: "object.metadata.annotations['crossplane.io/external-name'].startsWith('alice')", message: not yours}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: own-names}, spec: {policyName: own-names, validationActions: [Deny]}}`)
		eventually(t, func() error {
			output, _ := alice.command(t, "", "import", database, "billing", "typo", "-n", ns)
			return holdsAll(output, []string{"0 of 2", "billing: its manifest would be refused", "typo: its manifest would be refused", "not yours"})
		})
	})

	t.Run("bad input", func(t *testing.T) {
		for want, args := range map[string][]string{
			"either a state file":         {},
			"a kind followed by ids":      {"Database"},
			"kinds match":                 {"Database", "shop"},
			"write FIELD=VALUE":           {database, "shop", "--set", "owner"},
			"unknown field":               {database, "shop", "--set", "onwer=x"},
			"alias in the state":          {database, "shop", "--provider-config", "aws.west=x"},
			"names no config":             {database, "shop", "--provider-config", "ClusterProviderConfig/x"},
			"does not exist yet":          {database, "shop", "--secrets-file", p.kubeconfig},
			"pass --namespace":            {"database.postgresql.sql.m.crossplane.io", "shop"},
			"what a Release is made from": {"release.helm.crossplane.io", "shop"},
		} {
			_, advice := p.imported(t, 1, "", args...)
			wantText(t, advice, want)
		}
	})
}

func TestImportInACluster(t *testing.T) {
	t.Parallel()
	p, server := clusterPlane(t), postgres.Start(t)
	ns := p.namespace(t)
	server.SQL(t, "CREATE ROLE legacy LOGIN")
	p.apply(t, ns, postgresqlSecret("admin", server, server.Admin)+"\n---\n"+importerRole("importer", "postgresql.sql.m.crossplane.io")+"\n---\n"+
		"{apiVersion: "+postgresqlNamespaced+", kind: ProviderConfig, metadata: {name: own}, spec: {sslMode: disable, credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {name: admin}}}}")
	args := []string{"import", "role.postgresql.sql.m.crossplane.io", "legacy", "-n", ns, "--provider-config", "ProviderConfig/own"}
	for user, want := range map[string]string{"importer": "login: true", "stranger": `user "stranger" may not create`} {
		client := p.as(t, user)
		eventually(t, func() error {
			output, _ := client.command(t, "", args...)
			return holdsAll(output, []string{want})
		})
	}
}
