package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/postgres"
	"github.com/monoplane/monoplane/test/registry"
)

// TestPackageOfThePostgreSQLExample follows docs/packages.md, with a claim that must outlast it all.
func TestPackageOfThePostgreSQLExample(t *testing.T) {
	t.Parallel()
	server, r := postgres.Start(t), registry.Start(t)
	folder := t.TempDir()
	example := filepath.Join(folder, postgresqlExample)
	noError(t, os.CopyFS(example, os.DirFS(filepath.Join(repository, postgresqlExample))))
	var scripts []string
	var manifests []string
	for _, block := range codeBlocks(t, filepath.Join("docs", "packages.md")) {
		block.text = strings.ReplaceAll(block.text, "registry.example.com", r.Host)
		if block.language == "sh" {
			scripts = append(scripts, "cd '"+folder+"'\n"+block.script())
		} else {
			manifests = append(manifests, block.text)
		}
	}
	const publish, inspect, upgrade, rollBack, remove = 0, 1, 2, 3, 4
	if len(scripts) != remove+1 {
		t.Fatalf("the page has %d scripts", len(scripts))
	}

	// The package, and objects of kinds that only it brings, all come by up -f.
	writeTree(t, folder, map[string]string{"install.yaml": manifests[0]})
	p := newPlane(t, "-f", filepath.Join(example, "claim.yaml"), "-f", filepath.Join(example, "tenant.yaml"),
		"-f", filepath.Join(example, "providerconfig.yaml"), "-f", filepath.Join(folder, "install.yaml"))
	shell(t, isolatedEnv(p.home), scripts[publish])
	p.start(t)
	run := func(script int) string {
		return shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), scripts[script])
	}
	p.apply(t, "monoplane-system", postgresqlSecret("postgresql-admin", server, server.Admin))
	installed := p.waitFor(t, parseObjects(t, manifests[0])[0], nil)
	first := p.settled(t, installed)
	sql := p.waitCondition(t, objectRef("pkg.crossplane.io/v1", "Provider", "", "crossplane-contrib-provider-sql"), "Healthy", "True")
	twin := p.apply(t, "", "{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: twin}, spec: {package: '"+fieldOf(sql, "spec", "package")+"'}}")[0]
	p.waitCondition(t, twin, "Healthy", "False", "already installed as Provider "+sql.GetName())
	p.delete(t, twin)
	wantText(t, run(inspect), "crossplane-contrib-provider-sql", "crossplane-contrib-function-patch-and-transform", first.GetName())
	claim := p.waitCondition(t, objectRef("database.example.org/v1alpha1", "PostgreSQLInstance", "team-a", "my-db"), "Ready", "True")
	user := postgresqlUserIn(t, p.testClient, server, "team-a", "db-conn")
	noError(t, user.run("CREATE SCHEMA app; CREATE TABLE app.kept AS SELECT 1"))
	role := p.list(t, "postgresql.sql.crossplane.io/v1alpha1", "Role", "", "")[0]

	writeTree(t, example, map[string]string{"composition.yaml": strings.Replace(repositoryFile(t, postgresqlExample, "composition.yaml"),
		"kind: Role\n", "kind: Role\n              metadata: {labels: {release: newer}}\n", 1)})
	run(upgrade)
	if second := p.settled(t, installed); second.GetName() == first.GetName() {
		t.Fatal("the upgrade made no revision")
	}
	p.waitField(t, role, "newer", "metadata", "labels", "release")
	r.Stop()
	run(rollBack)
	p.wantUntouched(t, first, claim, role)
	p.waitController(t, objectRef("apiextensions.crossplane.io/v1", "Composition", "", "postgresql-shared-server"), first.GetName())
	p.waitField(t, role, "", "metadata", "labels", "release")
	p.waitCondition(t, claim, "Ready", "True")
	noError(t, user.run("SELECT * FROM app.kept"))

	for _, manifest := range manifests[1:] {
		p.apply(t, "", manifest)
	}
	wantText(t, run(remove), "PostgreSQLInstance team-a/my-db")
	p.delete(t, sql)
	p.waitCondition(t, sql, "Terminating", "True", "Database my-db-")
	p.delete(t, claim)
	p.waitGone(t, installed)
	p.waitGone(t, sql)
	noError(t, postgresqlIsEmpty(t, server))
}
