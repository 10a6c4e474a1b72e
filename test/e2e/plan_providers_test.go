package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/postgres"
	"github.com/monoplane/monoplane/test/tfregistry"
)

func TestPlanWithPostgreSQL(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	p := startPlane(t, "--poll-interval", "1h")
	databases := func() string {
		return strings.TrimSpace(server.SQL(t, "SELECT count(*) FROM pg_database WHERE datname NOT IN ('postgres', 'template0', 'template1')"))
	}
	all := strings.Replace(postgresqlSecret("postgresql-admin", server, server.Admin), "metadata: {", "metadata: {namespace: monoplane-system, ", 1)
	for _, file := range []string{"claim.yaml", "definition.yaml", "composition.yaml", "providerconfig.yaml", "tenant.yaml"} {
		all += "\n---\n" + repositoryFile(t, postgresqlExample, file)
	}
	plan := p.cleanPlan(t, all)
	if plan.Summary.External[planapi.Create] != 3 || databases() != "0" {
		t.Fatalf("want a role, a database and a grant planned and not made: %+v", plan)
	}
	wantField(t, plan, "Database", "external.owner", planapi.Field{Unknown: true})
	p.rollOut(t, all)
	wantChanges(t, p.cleanPlan(t, ""))

	tenant := p.as(t, "alice", "team-a")
	user := postgresqlUserIn(t, tenant, server, "team-a", "db-conn")
	server.SQL(t, `ALTER ROLE "`+user.User+`" NOLOGIN`)
	plan, output := tenant.planOf(t, "")
	wantChanges(t, plan, "none Role/role external update")
	wantField(t, plan, "Role", "external.privileges.login", planapi.Field{From: "false", To: "true"})
	wantAbsent(t, output, user.Password, server.Admin.Password)

	database := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: Database, metadata: {name: %s}, spec: {%s}}", postgresqlCluster, name, spec)
	}
	server.SQL(t, "CREATE DATABASE legacy")
	wantChanges(t, p.cleanPlan(t, database("legacy", "forProvider: {}")), "create Database external adopt")
	wantChanges(t, p.cleanPlan(t, database("legacy", "forProvider: {connectionLimit: 3}, managementPolicies: [Observe]")), "create Database")
	kept := database("legacy", "forProvider: {}, deletionPolicy: Orphan")
	p.rollOut(t, kept)
	wantChanges(t, p.cleanPlan(t, kept, "--delete"), "delete Database external orphan")

	const group, count = "rename.plan.example.org", 50
	ns := p.namespace(t)
	composition := func(resource string) string {
		return plannedComposition(group, "Store", "", "{name: "+resource+", base: {apiVersion: "+postgresqlNamespaced+", kind: Database, spec: {forProvider: {}}}}")
	}
	stores := strings.Replace(repositoryFile(t, postgresqlExample, "providerconfig.yaml"), postgresqlCluster+"\nkind: ", postgresqlNamespaced+"\nkind: Cluster", 1) +
		"\n---\n" + plannedXRD(group, "Store") + composition("db")
	for i := range count {
		stores += plannedXR(group, "Store", fmt.Sprint("store-", i), "")
	}
	p.rollOut(t, stores, "-n", ns)
	text, _ := p.command(t, composition("database"), "plan", "-f", "-")
	wantText(t, text, "Destructive changes\n\n- delete 50 × Database \"db\"\n", ns+"/store-49", "External resources: 50 to create, 50 to delete.")
	if got := databases(); got != fmt.Sprint(count+2) {
		t.Errorf("after the plan there are %s databases", got)
	}
}

func TestPlanWithATerraformProvider(t *testing.T) {
	t.Parallel()
	const group = "pets.plan.example.org"
	p := startPlane(t, "--plugin-dir", plugins.Dir(t, "random"), "--plugin-mirror", tfregistry.Start(t).Mirror())
	p.waitCondition(t, p.apply(t, "", repositoryFile(t, filepath.Join("examples", "terraform-random"), "provider.yaml"))[0], "Healthy", "True")
	composition := func(annotations string) string {
		pet := "{name: %s, base: {apiVersion: random.terraform.m.monoplane.dev/v1alpha1, kind: %s, metadata: {annotations: {" + annotations + "}}, spec: {forProvider: {%s}}}, patches: [%s]}"
		return plannedComposition(group, "Zoo", "",
			fmt.Sprintf(pet, "pet", "Pet", "", "{fromFieldPath: spec.a, toFieldPath: spec.forProvider.prefix}, {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.a}"),
			fmt.Sprintf(pet, "tag", "String", "length: 8", "{fromFieldPath: status.a, toFieldPath: spec.forProvider.keepers.pet, policy: {fromFieldPath: Required}}"))
	}
	all := plannedXRD(group, "Zoo") + composition("") + plannedXR(group, "Zoo", "zoo", "a: small")
	plan := p.cleanPlan(t, all)
	wantField(t, plan, "Pet", "external.id", planapi.Field{Unknown: true})
	wantField(t, plan, "Pet", "external.separator", planapi.Field{To: "-"})
	wantField(t, plan, "String", "external.keepers.pet", planapi.Field{Unknown: true})
	p.rollOut(t, all)

	larger := plannedXR(group, "Zoo", "zoo", "a: large")
	plan, output := p.planOf(t, larger)
	wantChanges(t, plan, "update Zoo", "update Pet/pet external replace")
	wantField(t, plan, "Pet", "external.prefix", planapi.Field{From: "small", To: "large", Replaces: true})
	wantText(t, output, `"waits"`, "monoplane.dev/replace")
	wantChanges(t, p.cleanPlan(t, larger+composition("monoplane.dev/replace: allow")),
		"update Composition", "update Zoo", "update Pet/pet external replace", "update String/tag external replace")
}
