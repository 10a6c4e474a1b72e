package e2e

import (
	"testing"

	"github.com/monoplane/monoplane/test/mysql"
)

func TestImportFromMySQL(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), mysql.MariaDB.Get(t)
	ns := p.namespace(t)
	server.SQL(t, `CREATE DATABASE archive CHARACTER SET latin1; CREATE TABLE archive.letters (id INT); INSERT INTO archive.letters VALUES (7);
		CREATE USER archivist IDENTIFIED BY 'from before' WITH MAX_USER_CONNECTIONS 5; GRANT SELECT, INSERT ON archive.* TO archivist`)
	p.apply(t, ns, mysqlSecret(server, server.User, server.Password)+`
---
{apiVersion: mysql.sql.m.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: main},
  spec: {credentials: {source: MySQLConnectionSecret, connectionSecretRef: {name: server}}}}`)
	imported := func(status int, kind string, args ...string) (manifests, advice string) {
		t.Helper()
		return p.imported(t, status, "", append([]string{kind + ".mysql.sql.m.crossplane.io", "--manage", "-n", ns, "--provider-config", "ProviderConfig/main"}, args...)...)
	}
	const config = "providerConfigRef: {kind: ProviderConfig, name: main}, "

	database, advice := imported(1, "database", "archive", "typo")
	wantText(t, advice, "1 of 2", "typo: it was not found")
	wantSpec(t, parseObjects(t, database), "Database/archive", config+"forProvider: {defaultCharacterSet: latin1, defaultCollation: latin1_swedish_ci}")
	user, _ := imported(0, "user", "archivist")
	wantSpec(t, parseObjects(t, user), "User/archivist", config+"forProvider: {resourceOptions: {maxUserConnections: 5}}")
	grant, _ := imported(0, "grant", "letters", "--set", "user=archivist", "--set", "database=archive")
	wantSpec(t, parseObjects(t, grant), "Grant/letters", config+"forProvider: {user: archivist, database: archive, privileges: [INSERT, SELECT]}")

	all := database + "\n---\n" + user + "\n---\n" + grant
	p.rollOut(t, all)
	wantChanges(t, p.cleanPlan(t, all))
	if rows, err := server.As("archivist", "from before", "SELECT id FROM archive.letters"); err != nil || rows != "7" {
		t.Errorf("the former password reads %q: %v", rows, err)
	}
	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
}
