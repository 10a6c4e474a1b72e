package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/postgres"
)

func TestASubstituteActsAsItsServiceAccount(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "--poll-interval", "2s")
	mirror := p.mirror(t, contribPackages)
	p.apply(t, "", `{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: default}, spec: {credentials: {source: InjectedIdentity}}}`)
	object := func(name, namespace string) string {
		return fmt.Sprintf(`{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: %s},
  spec: {forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s}}}}}`, name, namespace)
	}
	installed := p.apply(t, "", manifestsOn(t, "docs/substitutes.md")[1])
	provider := p.waitCondition(t, installed[0], "Healthy", "True")
	p.waitField(t, provider, "provider-kubernetes", "status", "builtIn")

	p.waitCondition(t, p.apply(t, "", object("allowed", "default"))[0], "Ready", "True")
	refused := p.apply(t, "", object("refused", "kube-system"))[0]
	p.waitCondition(t, refused, "Synced", "False", "forbidden", "system:serviceaccount:monoplane-system:deployer")

	// Whatever goes wrong with the account, the plane's own identity does not take its place.
	p.patch(t, provider, `{spec: {runtimeConfigRef: {name: absent}}}`)
	p.waitCondition(t, provider, "Healthy", "False", "DeploymentRuntimeConfig absent")
	p.waitCondition(t, refused, "Synced", "False", "DeploymentRuntimeConfig absent")
	p.patch(t, provider, `{spec: {runtimeConfigRef: {name: default}}}`)
	p.waitCondition(t, refused, "Synced", "False", "forbidden", "system:serviceaccount:monoplane-system:provider-kubernetes-monoplane")
	if n := mirror.Requests(); n > 0 {
		t.Errorf("the registry got %d requests", n)
	}
}

// The real provider-sql is played by the test, beside a program that does nothing.
func TestKindsChangeHandsAndResourcesMove(t *testing.T) {
	t.Parallel()
	const roles = "roles.postgresql.sql.crossplane.io"
	server, p := postgres.Start(t), startPlane(t, "--poll-interval", "1s")
	mirror := p.mirror(t, contribPackages)
	pushIdleProvider(t, mirror, "mirror/provider-sql:v0.16.0", "metadata: {name: provider-sql}", p.packagedCopy(t, roles),
		p.packagedCopy(t, "providerconfigs.postgresql.sql.crossplane.io"), p.packagedCopy(t, "databases.postgresql.sql.crossplane.io"))
	role := func(name, forProvider string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: Role, metadata: {name: %s, annotations: {crossplane.io/external-name: %[2]s}},
  spec: {writeConnectionSecretToRef: {namespace: default, name: %[2]s}, forProvider: {privileges: {login: true}, %s}}}`, postgresqlCluster, name, forProvider)
	}
	wantRoles := func(want string) {
		t.Helper()
		if _, got := postgresqlContents(t, server); strings.Join(got, " ") != want {
			t.Fatalf("the server has the roles %q, want %q", got, want)
		}
	}
	p.apply(t, "", postgresqlSecret("server", server, server.Admin)+`
---
{apiVersion: `+postgresqlCluster+`, kind: ProviderConfig, metadata: {name: default}, spec: {sslMode: disable,
  credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: default, name: server}}}}`)
	provider := p.apply(t, "", manifestsOn(t, "docs/substitutes.md")[0])[0]
	p.waitCondition(t, provider, "Healthy", "True")
	p.waitCondition(t, p.apply(t, "", role("early", ""))[0], "Ready", "True")
	early := postgresqlUserIn(t, p.testClient, server, "default", "early")

	// A fork gets no resources unasked, and nor does a package that has no kind for some.
	p.patch(t, provider, `{spec: {package: "`+mirror.Host+`/mirror/provider-sql:v0.16.0"}}`)
	p.waitCondition(t, provider, "Healthy", "False", "manages Role early", "monoplane.dev/builtin")
	schema := p.apply(t, "", `{apiVersion: `+postgresqlCluster+`, kind: Schema, metadata: {name: extra}, spec: {forProvider: {role: early, database: postgres}}}`)[0]
	p.waitCondition(t, schema, "Ready", "True")
	p.patch(t, provider, optOut)
	p.waitCondition(t, provider, "Healthy", "False", "no kind for Schema extra")
	p.removeAll(t, schema)

	p.waitActiveRevision(t, provider.GetName())
	before := p.waitPackaged(t, roles, true)
	p.waitGone(t, definitionRef("schemas.postgresql.sql.crossplane.io"))
	unborn := p.apply(t, "", role("unborn", ""))[0]
	p.patch(t, provider, noWish)
	p.restart(t)
	revision := p.waitActiveRevision(t, provider.GetName())
	p.settledWrites(t)
	if after := p.get(t, before); after.GetGeneration() != before.GetGeneration() || len(p.get(t, unborn).GetFinalizers()) > 0 {
		t.Fatal("the built-in provider has touched the package's kind")
	}

	server.SQL(t, "CREATE ROLE late LOGIN PASSWORD 'kept' CONNECTION LIMIT 7")
	late := p.apply(t, "", role("late", "connectionLimit: 5"))[0]
	p.reportSynced(t, late)
	p.apply(t, "", fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, stringData: {password: kept}, metadata: {name: late,
  ownerReferences: [{apiVersion: %s, kind: Role, name: late, uid: %s, controller: true}]}}`, postgresqlCluster, late.GetUID()))
	p.patch(t, provider, optIn)
	p.waitCondition(t, provider, "Moved", "False", "Refused", "Role unborn", "not going to be created", "Role late", "connectionLimit")
	p.patch(t, provider, noWish)
	p.waitFor(t, provider, lacksCondition("Moved"))
	if now := p.get(t, revision); now.GetGeneration() != revision.GetGeneration() {
		t.Fatalf("a refused move has stopped the provider:\n%s", asYAML(now))
	}

	p.removeAll(t, unborn)
	p.patch(t, late, `{spec: {forProvider: {connectionLimit: 7}}}`)
	statements := strings.Count(server.Log(), " ROLE ")
	shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), codeBlocks(t, "docs/from-crossplane.md")[0].script())
	p.waitField(t, provider, "provider-sql", "status", "builtIn")
	p.waitCondition(t, provider, "Healthy", "True")
	if after := p.waitPackaged(t, roles, false); after.GetUID() != before.GetUID() || len(p.providerRevisions(t, provider.GetName())) > 0 {
		t.Fatal("the CRD was made again, or a revision is left")
	}
	p.waitCondition(t, late, "Ready", "True")
	p.waitFor(t, definitionRef("schemas.postgresql.sql.crossplane.io"), nil)
	wantRoles("early late")
	if now := strings.Count(server.Log(), " ROLE "); now != statements {
		t.Errorf("the move has changed a role:\n%s", server.Log())
	}
	for name, password := range map[string]string{"early": early.Password, "late": "kept"} {
		user := postgresqlUserIn(t, p.testClient, server, "default", name)
		if user.Database = "postgres"; user.Password != password {
			t.Errorf("the password of %s has changed", name)
		}
		noError(t, user.run("SELECT 1"))
	}
	server.SQL(t, "ALTER ROLE late CONNECTION LIMIT 1")
	waitSQL(t, server, "postgres", "SELECT rolconnlimit FROM pg_roles WHERE rolname = 'late'", "7")
}

func TestABuiltInProviderReturnsWhenThePackageGoes(t *testing.T) {
	t.Parallel()
	const nops = "nopresources.nop.crossplane.io"
	p := startPlane(t)
	mirror := p.mirror(t, contribPackages)
	pushIdleProvider(t, mirror, "mirror/provider-nop:v9.0.0", "metadata: {name: provider-nop}", p.packagedCopy(t, nops))
	provider := p.apply(t, "", `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: nop}, spec: {package: "`+contribPackages+`provider-nop:v9.0.0"}}`)[0]
	p.waitActiveRevision(t, "nop")
	p.waitPackaged(t, nops, true)
	p.removeAll(t, provider)
	p.waitPackaged(t, nops, false)
	eventually(t, func() error {
		_, err := p.tryApply(t, "", `{apiVersion: nop.crossplane.io/v1alpha1, kind: NopResource, metadata: {name: back}, spec: {forProvider: {}}}`)
		return err
	})
	p.waitCondition(t, objectRef("nop.crossplane.io/v1alpha1", "NopResource", "", "back"), "Synced", "True")

	thief := pushIdleProvider(t, mirror, "acme/thief:v1.0.0", "metadata: {name: thief}", p.packagedCopy(t, "terraformproviders.pkg.monoplane.dev"))
	p.waitCondition(t, p.apply(t, "", `{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: thief}, spec: {package: "`+thief+`"}}`)[0], "Healthy", "False", "terraformproviders.pkg.monoplane.dev")
	p.waitPackaged(t, "terraformproviders.pkg.monoplane.dev", false)
}

// The import runs without the rights that the real provider's role gave its account, as the substitute is going to.
func TestAMoveThatFailsLateIsUndone(t *testing.T) {
	t.Parallel()
	const objects = "objects.kubernetes.crossplane.io"
	p := startPlane(t)
	pushIdleProvider(t, p.mirror(t, contribPackages), "mirror/provider-kubernetes:v1.2.1", "metadata: {name: provider-kubernetes}",
		p.packagedCopy(t, objects), p.packagedCopy(t, "providerconfigs.kubernetes.crossplane.io"))
	installed := parseObjects(t, manifestsOn(t, "docs/substitutes.md")[1])
	provider, binding := installed[0], installed[2]
	provider.SetAnnotations(map[string]string{"monoplane.dev/builtin": "false"})
	p.apply(t, "", asYAML(installed[1])+"\n---\n"+asYAML(provider))
	first := p.waitActiveRevision(t, provider.GetName())
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {a: b}}`
	made := p.apply(t, "", settings+`
---
{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: default}, spec: {credentials: {source: InjectedIdentity}}}
---
{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: settings, annotations: {crossplane.io/external-name: settings}},
  spec: {forProvider: {manifest: `+settings+`}}}`)
	p.reportSynced(t, made[2])

	p.patch(t, provider, optIn)
	p.waitCondition(t, provider, "Moved", "False", "Undone", "Object settings", "forbidden")
	if again := p.waitActiveRevision(t, provider.GetName()); again.GetUID() != first.GetUID() {
		t.Fatal("the revision was made again")
	}
	p.waitPackaged(t, objects, true)

	p.apply(t, "", asYAML(binding))
	p.waitRights(t, "system:serviceaccount:monoplane-system:deployer", "default", "get configmaps")
	p.patch(t, provider, noWish)
	p.waitFor(t, provider, lacksCondition("Moved"))
	p.patch(t, provider, optIn)
	p.waitCondition(t, provider, "Moved", "True")
	p.waitCondition(t, made[2], "Ready", "True")
	if now := p.get(t, made[0]); now.GetUID() != made[0].GetUID() || fieldOf(now, "data", "a") != "b" {
		t.Fatalf("the move has changed the object:\n%s", asYAML(now))
	}
}
