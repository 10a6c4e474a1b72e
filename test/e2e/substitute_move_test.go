package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/mysql"
)

// realProvider asks for the real package of a name and version that has a substitute.
func realProvider(reference string) string {
	name, _, _ := strings.Cut(filepath.Base(reference), ":")
	return fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: %s, annotations: {monoplane.dev/builtin: "false"}}, spec: {package: %q}}`, name, reference)
}

// No other test in the shared cluster uses the MySQL kinds.
func TestAMySQLUserMovesWithItsPasswordInACluster(t *testing.T) {
	t.Parallel()
	const users, version = "users.mysql.sql.crossplane.io", "mysql.sql.crossplane.io/v1alpha1"
	p, server := clusterPlane(t), mysql.MariaDB.Get(t)
	ns := p.namespace(t)
	pushIdleProvider(t, p.mirror(t, contribPackages), "mirror/provider-sql:v0.16.0", "metadata: {name: provider-sql}",
		p.packagedCopy(t, users), p.packagedCopy(t, "providerconfigs.mysql.sql.crossplane.io"))
	provider := p.apply(t, "", realProvider(contribPackages+"provider-sql:v0.16.0"))[0]
	revision := p.waitActiveRevision(t, provider.GetName())
	before := p.waitPackaged(t, users, true)

	p.apply(t, ns, mysqlSecret(server, server.User, server.Password)+fmt.Sprintf(`
---
{apiVersion: v1, kind: Secret, metadata: {name: chosen}, stringData: {password: for-given}}
---
{apiVersion: %s, kind: ProviderConfig, metadata: {name: %s}, spec: {credentials: {source: MySQLConnectionSecret, connectionSecretRef: {namespace: %[2]s, name: server}}}}`, version, ns))
	user := func(name, forProvider string) *unstructured.Unstructured {
		server.SQL(t, fmt.Sprintf("CREATE USER `%s-%s` IDENTIFIED BY 'for-%[2]s'", ns, name))
		made := p.apply(t, "", fmt.Sprintf(`{apiVersion: %s, kind: User, metadata: {name: %s, annotations: {crossplane.io/external-name: %s-%[2]s}},
  spec: {providerConfigRef: {name: %[3]s}, writeConnectionSecretToRef: {namespace: %[3]s, name: %[2]s}, forProvider: {%[4]s}}}`, version, name, ns, forProvider))[0]
		p.apply(t, ns, fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, stringData: {password: for-%s}, metadata: {name: %[1]s,
  ownerReferences: [{apiVersion: %s, kind: User, name: %[1]s, uid: %[3]s, controller: true}]}}`, name, version, made.GetUID()))
		return made
	}
	generated, given := user("generated", ""), user("given", "passwordSecretRef: {namespace: "+ns+", name: chosen, key: password}")

	// Only the real provider's word says that the server has the given password.
	p.reportSynced(t, generated)
	p.patch(t, provider, optIn)
	p.waitCondition(t, provider, "Moved", "False", "Refused", "User given", "password")
	p.reportSynced(t, given)
	p.waitCondition(t, provider, "Moved", "True")
	if pods := p.list(t, "v1", "Pod", "monoplane-system", "pkg.crossplane.io/revision="+revision.GetName()); len(pods) > 0 {
		t.Errorf("the real provider still has the Pod %s", pods[0].GetName())
	}
	if p.waitPackaged(t, users, false).GetUID() != before.GetUID() {
		t.Fatal("the CRD was made again")
	}
	signsIn := func(name, password string) error {
		_, err := server.As(ns+"-"+name, password, "SELECT 1")
		return err
	}
	for _, moved := range []*unstructured.Unstructured{generated, given} {
		name := moved.GetName()
		p.waitCondition(t, moved, "Ready", "True")
		p.waitSecretKey(t, ns, name, "username")
		if got := p.waitSecretKey(t, ns, name, "password"); got != "for-"+name {
			t.Errorf("the connection Secret of %s has another password", name)
		}
		noError(t, signsIn(name, "for-"+name))
	}
	p.apply(t, ns, "{apiVersion: v1, kind: Secret, metadata: {name: chosen}, stringData: {password: next}}")
	eventually(t, func() error { return signsIn("given", "next") })
	p.removeAll(t, generated, given)
	p.removeAll(t, objectRef(version, "ProviderConfig", "", ns))
	p.removeAll(t, provider)
}

func TestAWorkspaceChangesHandsOnlyWithABackend(t *testing.T) {
	const workspaces, configs = "workspaces.opentofu.upbound.io", "providerconfigs.opentofu.upbound.io"
	p, dir := planeWithTofu(t), t.TempDir()
	pushIdleProvider(t, p.mirror(t, "xpkg.upbound.io/upbound/"), "mirror/provider-opentofu:v1.1.0", "metadata: {name: provider-opentofu}",
		p.packagedCopy(t, workspaces), p.packagedCopy(t, configs))
	// Each writes its name to a log when it is made, and ends once a file of that name is there.
	workspace := func(name, backend string) *unstructured.Unstructured {
		return p.apply(t, "", strings.NewReplacer("NAME", name, "FOLDER", dir, "BACKEND", backend).Replace(`
apiVersion: opentofu.upbound.io/v1beta1
kind: Workspace
metadata: {name: NAME, annotations: {crossplane.io/external-name: default}}
spec:
  forProvider:
    source: Inline
    module: |
      terraform {
        BACKEND
      }
      resource "terraform_data" "thing" {
        provisioner "local-exec" { command = "echo NAME >> FOLDER/log; while [ -d FOLDER ] && [ ! -e FOLDER/NAME ]; do sleep 0.1; done" }
      }`))[0]
	}
	finish := func(name string) { noError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600)) }
	waitMade := func(want string) {
		t.Helper()
		eventually(t, func() error {
			if text, _ := os.ReadFile(filepath.Join(dir, "log")); string(text) != want {
				return fmt.Errorf("%q were made, want %q", text, want)
			}
			return nil
		})
	}
	finish("backed")
	backed := p.waitCondition(t, workspace("backed", fmt.Sprintf(`backend "local" { path = %q }`, filepath.Join(dir, "state"))), "Ready", "True")
	bare := workspace("bare", "")
	waitMade("backed\nbare\n")

	provider := p.apply(t, "", realProvider("xpkg.upbound.io/upbound/provider-opentofu:v1.1.0"))[0]
	p.waitCondition(t, provider, "Healthy", "False", "the first run of Workspace bare")
	finish("bare")
	p.waitCondition(t, provider, "Healthy", "False", "Workspace bare has no backend")

	// These are the marks of a check that passed just before that run began.
	p.patch(t, provider, `{metadata: {annotations: {crossplane.io/paused: "true"}}}`)
	revision := p.patch(t, p.providerRevisions(t, provider.GetName())[0], `{metadata: {annotations: {crossplane.io/paused: "true"}}}`)
	p.waitCondition(t, revision, "Synced", "False", "Paused")
	for _, name := range []string{workspaces, configs} {
		p.patch(t, definitionRef(name), `{metadata: {annotations: {monoplane.dev/installed-digest: null, monoplane.dev/yielded-to: `+revision.GetName()+`}}}`)
	}
	p.waitLog(t, "gives way to a package")
	for _, paused := range []*unstructured.Unstructured{provider, revision} {
		p.patch(t, paused, `{metadata: {annotations: {crossplane.io/paused: null}}}`)
	}
	p.waitField(t, definitionRef(workspaces), "", "metadata", "annotations", "monoplane.dev/yielded-to")
	p.waitPackaged(t, workspaces, false)

	p.removeAll(t, bare)
	p.waitActiveRevision(t, provider.GetName())
	p.waitPackaged(t, workspaces, true)

	// The state of this one would be in the real provider's Pod.
	theirs := workspace("theirs", "")
	p.reportSynced(t, theirs)
	p.patch(t, provider, optIn)
	p.waitCondition(t, provider, "Moved", "False", "Refused", "Workspace theirs", "not going to be created")
	p.removeAll(t, theirs)
	p.waitCondition(t, provider, "Moved", "True")
	p.waitPackaged(t, workspaces, false)
	p.removeAll(t, backed)
	waitMade("backed\nbare\n")
	if left, err := os.ReadFile(filepath.Join(dir, "state")); err != nil || strings.Contains(string(left), "terraform_data") {
		t.Errorf("the moved Workspace did not destroy what it had made: %v\n%s", err, left)
	}
}
