package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/mysql"
)

func mysqlSecret(server *mysql.Server, user, password string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: server}, stringData: {endpoint: %q, port: '%d', username: %q, password: %q}}",
		mysql.Host, server.Port, user, password)
}

func TestMySQLExample(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), mysql.MariaDB.Get(t)
	ns := p.namespace(t)
	server.SQL(t, `CREATE USER limited IDENTIFIED BY 'secret'; GRANT CREATE USER ON *.* TO limited;
		GRANT SELECT ON mysql.* TO limited; GRANT ALL ON shop.* TO limited WITH GRANT OPTION`)
	p.apply(t, ns, mysqlSecret(server, "limited", "secret"))
	resources := p.apply(t, ns, providerExample(t, "mysql.md"))[1:]
	for _, resource := range resources {
		p.waitCondition(t, resource, "Ready", "True")
		p.patch(t, resource, pollEachSecond)
	}
	password := p.waitSecretKey(t, ns, "shop-login", "password")
	works := func() error {
		_, err := server.As("shop", password, "CREATE TABLE IF NOT EXISTS shop.orders (id INT)")
		return err
	}
	noError(t, works())

	server.SQL(t, "ALTER USER shop IDENTIFIED BY 'by hand'; REVOKE CREATE ON shop.* FROM shop")
	eventually(t, works)
	p.waitEvent(t, resources[2], "drift", "privileges")
	p.wantHidden(t, resources[1], password)

	p.patch(t, resources[0], "metadata: {annotations: {crossplane.io/external-name: shop2}}")
	p.waitCondition(t, resources[0], "Synced", "False")
	server.SQL(t, "SELECT id FROM shop.orders")

	p.removeAll(t, objectRef("v1", "Namespace", "", ns))
	if left := server.SQL(t, "SELECT user FROM mysql.user WHERE user = 'shop' UNION SELECT schema_name FROM information_schema.schemata WHERE schema_name = 'shop'"); left != "" {
		t.Errorf("left over: %s", left)
	}
}

func TestMySQLClusterKindsWithAClientCertificate(t *testing.T) {
	t.Parallel()
	p, server := sharedPlane(t), mysql.MySQL.Get(t)
	ns := p.namespace(t)
	server.SQL(t, "CREATE USER certified IDENTIFIED BY 'secret' REQUIRE X509; GRANT ALL ON *.* TO certified WITH GRANT OPTION")
	p.apply(t, ns, mysqlSecret(server, "certified", "secret"))
	for _, name := range []string{"client-cert", "client-key"} {
		text, err := os.ReadFile(filepath.Join(server.Data, name+".pem"))
		noError(t, err)
		p.apply(t, ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {pem: %q}}", name, text))
	}
	objects := p.apply(t, ns, strings.ReplaceAll(`
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: NS}
spec:
  credentials: {source: MySQLConnectionSecret, connectionSecretRef: {namespace: NS, name: server}}
  tls: custom
  tlsConfig:
    insecureSkipVerify: true
    clientCert: {secretRef: {namespace: NS, name: client-cert, key: pem}}
    clientKey: {secretRef: {namespace: NS, name: client-key, key: pem}}
---
apiVersion: mysql.sql.crossplane.io/v1alpha1
kind: Database
metadata: {name: NS}
spec: {providerConfigRef: {name: NS}, forProvider: {}}
`, "NS", ns))
	p.waitCondition(t, objects[1], "Ready", "True")

	other := mysql.MariaDB.Get(t)
	p.apply(t, ns, mysqlSecret(other, other.User, other.Password))
	p.patch(t, objects[0], "spec: {tls: null, tlsConfig: null}")
	p.waitCondition(t, objects[1], "Synced", "False", "MySQL server", "MariaDB at", "moved-from")
	if made := other.SQL(t, "SHOW DATABASES"); strings.Contains(made, ns) {
		t.Error("the database was made again on the other server")
	}
	p.apply(t, ns, mysqlSecret(server, server.User, server.Password))
	p.removeAll(t, objects...)
}
