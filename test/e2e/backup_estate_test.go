package e2e

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/plugins"
	"github.com/monoplane/monoplane/test/postgres"
)

// vaults names a database after the XR's UID, and has a password that only a Terraform provider's state knows.
const vaults = `
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: vaults.estate.example.org}
spec:
  scope: Namespaced
  group: estate.example.org
  names: {kind: Vault, plural: vaults}
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {type: integer}}}}}}}]
---
apiVersion: postgresql.sql.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {sslMode: disable, credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {namespace: monoplane-system, name: postgresql-admin}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: vaults}
spec:
  compositeTypeRef: {apiVersion: estate.example.org/v1, kind: Vault}
  pipeline:
  - step: build
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: database
        base: {apiVersion: postgresql.sql.m.crossplane.io/v1alpha1, kind: Database, spec: {forProvider: {}}}
        patches: [{fromFieldPath: metadata.uid, toFieldPath: "metadata.annotations[crossplane.io/external-name]"}]
      - name: password
        base: {apiVersion: random.terraform.m.monoplane.dev/v1alpha1, kind: Password, spec: {forProvider: {length: 24}, writeConnectionSecretToRef: {name: vault}}}
      - {name: label, base: {apiVersion: v1, kind: ConfigMap, data: {a: b}}, readinessChecks: [{type: None}]}
---
{apiVersion: estate.example.org/v1, kind: Vault, metadata: {name: main}, spec: {size: 1}}
`

// An estate is a team's external resources, which planes hand on to one another.
type estate struct {
	server *postgres.Server
	// random are the flags with which a plane finds that provider.
	random []string
	// world changes if anything is made again.
	world string
}

var (
	estateClaim = objectRef("database.example.org/v1alpha1", "PostgreSQLInstance", "team-a", "my-db")
	estateVault = objectRef("estate.example.org/v1", "Vault", "team-a", "main")
	estatePet   = objectRef("random.terraform.m.monoplane.dev/v1alpha1", "Pet", "team-a", "rex")
)

func startEstate(t *testing.T) (*estate, *testPlane) {
	t.Helper()
	e := &estate{server: postgres.Start(t), random: []string{"--plugin-dir", plugins.Dir(t, "random")}}
	p := startPostgreSQLExample(t, e.server, e.server.Admin, e.random...)
	random := plugins.Find(t, "random")
	p.apply(t, "", terraformProviderManifest("random", random.Source, random.Version))
	p.apply(t, "team-a", repositoryFile(t, postgresqlExample, "claim.yaml")+"\n---\n"+randomPet("rex")+"\n---"+vaults)
	for _, object := range []*unstructured.Unstructured{estateClaim, estateVault, estatePet} {
		p.waitCondition(t, object, "Ready", "True")
	}
	noError(t, postgresqlUserIn(t, p.testClient, e.server, "team-a", "db-conn").run("CREATE SCHEMA app; CREATE TABLE app.kept AS SELECT 1"))
	e.world = e.look(t, p)
	return e, p
}

func (e *estate) look(t *testing.T, p *testPlane) string {
	t.Helper()
	return strings.Join([]string{
		e.server.SQL(t, "SELECT oid, datname FROM pg_database ORDER BY 1"), e.server.SQL(t, "SELECT oid, rolname, rolpassword FROM pg_authid ORDER BY 1"),
		p.kubectl(t, "get", "secret", "-n", "team-a", "vault", "db-conn", "-o", "jsonpath={.items[*].data}"),
		fieldOf(p.get(t, estatePet), "status", "atProvider", "id"), p.kubectl(t, "get", "managed", "-A", "-o", "name", "--cache-dir", t.TempDir()),
	}, "\n")
}

// objectsOf returns what kubectl finds of some kinds, in all namespaces. Its cache of categories would be stale.
func (c *testClient) objectsOf(t *testing.T, kinds string) (all []*unstructured.Unstructured) {
	t.Helper()
	var list unstructured.UnstructuredList
	noError(t, list.UnmarshalJSON([]byte(c.kubectl(t, "get", kinds, "-A", "-o", "json", "--cache-dir", t.TempDir()))))
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all
}

// reconcileAll returns once every claim, XR and managed resource has had a whole pass that began after the call, and is well.
func (c *testClient) reconcileAll(t *testing.T) {
	t.Helper()
	token := rand.Text() // One for all, since a claim passes its own on.
	for _, category := range []string{"claim", "composite", "managed"} {
		objects := c.objectsOf(t, category)
		if len(objects) == 0 {
			t.Fatalf("there is no %s", category)
		}
		for _, object := range objects {
			c.patch(t, object, "metadata: {annotations: {crossplane.io/reconcile-requested-at: "+token+"}}")
		}
		for _, object := range objects {
			c.waitField(t, object, token, "status", "lastHandledReconcileAt")
			c.waitCondition(t, object, "Synced", "True")
			c.waitCondition(t, object, "Ready", "True")
		}
	}
}

// wantNoExternalChange goes by the events, which are not part of a backup.
func (c *testClient) wantNoExternalChange(t *testing.T) {
	t.Helper()
	for _, event := range c.list(t, "v1", "Event", "", "") {
		if reason := fieldOf(event, "reason"); strings.HasSuffix(reason, "edExternalResource") {
			t.Errorf("%s %s: %s", reason, fieldOf(event, "involvedObject", "name"), fieldOf(event, "message"))
		}
	}
}

func (e *estate) wantAdopted(t *testing.T, p *testPlane) {
	t.Helper()
	p.reconcileAll(t)
	if got := e.look(t, p); got != e.world {
		t.Fatalf("the world was:\n%s\nand is:\n%s", e.world, got)
	}
	p.wantNoExternalChange(t)
	noError(t, postgresqlUserIn(t, p.testClient, e.server, "team-a", "db-conn").run("SELECT * FROM app.kept"))
}

// wantOwned shows that the plane owns what it has adopted, by deleting all of it.
func (e *estate) wantOwned(t *testing.T, p *testPlane) {
	t.Helper()
	p.removeAll(t, estateClaim, estateVault)
	eventually(t, func() error { return postgresqlIsEmpty(t, e.server) })
}

// owners lists who owns what, and fails if an owner's UID is not that of the object that it names.
func (c *testClient) owners(t *testing.T) (lines []string) {
	t.Helper()
	for _, object := range c.objectsOf(t, "managed,composite,compositionrevisions,crds,configmaps,secrets,providerconfigusages.postgresql.sql.m.crossplane.io") {
		for _, owner := range object.GetOwnerReferences() {
			if live := c.get(t, objectRef(owner.APIVersion, owner.Kind, object.GetNamespace(), owner.Name)); live.GetUID() != owner.UID {
				t.Errorf("%s names a former UID of %s", nameOf(object), nameOf(live))
			}
			name := nameOf(object)
			if object.GetKind() == "ProviderConfigUsage" {
				name = strings.Replace(name, string(owner.UID), "UID", 1)
			}
			lines = append(lines, fmt.Sprintf("%s of %s %s", name, owner.Kind, owner.Name))
		}
	}
	return lines
}

func (p *testPlane) says(t *testing.T, args ...string) string {
	t.Helper()
	// Most of what these commands say goes to standard error.
	env := isolatedEnv(p.home)
	if p.cluster != nil {
		env = p.cluster.env()
	}
	output, err := runProgram(env, "", "sh", append([]string{"-c", `exec "$0" "$@" 2>&1`, binary}, args...)...)
	if err != nil {
		t.Fatalf("%v%s", err, output)
	}
	return output
}

func (p *testPlane) backUp(t *testing.T, args ...string) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "plane.backup")
	p.says(t, append([]string{"backup", file}, args...)...)
	return file
}
