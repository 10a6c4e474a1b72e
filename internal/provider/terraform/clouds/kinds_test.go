package clouds_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func adjusted(t *testing.T, typeName string) *dialect.Kind {
	t.Helper()
	provider, _, _ := strings.Cut(typeName, "_")
	d, err := clouds.Dialect(provider)
	if err != nil {
		t.Fatal(err)
	}
	kind := &dialect.Kind{Type: tfschema.Type{Name: typeName}, Schema: &tfschema.Block{}, Extra: map[string]extv1.JSONSchemaProps{}, Generate: map[string]string{}}
	d.Adjust(kind)
	return kind
}

func values(t *testing.T, text string) (parsed tfschema.Values) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestConnectionKeys(t *testing.T) {
	kubeconfig := func(cluster string) string {
		return "apiVersion: v1\nclusters:\n- cluster:\n" + cluster + "  name: apps\ncontexts:\n- context:\n    cluster: apps\n    user: apps\n  name: apps\n" +
			"current-context: apps\nkind: Config\nusers:\n- name: apps\n  user:\n    client-certificate-data: Y2VydA==\n    client-key-data: a2V5\n"
	}
	const gke = "name: apps, master_auth: [{cluster_ca_certificate: Y2E=, client_certificate: Y2VydA==, client_key: a2V5}], " +
		"control_plane_endpoints_config: [{dns_endpoint_config: [{endpoint: gke.example.org}]}]"
	for _, c := range []struct {
		typeName, state string
		want            map[string]string
	}{
		{"google_container_cluster", "{endpoint: 192.0.2.1, " + gke + "}", map[string]string{"kubeconfig": kubeconfig("    certificate-authority-data: Y2E=\n    server: https://192.0.2.1\n")}},
		{"google_container_cluster", "{endpoint: gke.example.org, " + gke + "}", map[string]string{"kubeconfig": kubeconfig("    server: https://gke.example.org\n")}},
		{"google_container_cluster", "{name: still-being-made}", map[string]string{}},
		{"google_sql_database_instance", "{server_ca_cert: [{cert: PEM, common_name: CN}]}", map[string]string{"serverCACertificateCert": "PEM", "serverCACertificateCommonName": "CN"}},
		{"google_redis_instance", "{host: h, port: 6379}", map[string]string{"host": "h", "port": "6379"}},
		{"azurerm_kubernetes_cluster", "{kube_config_raw: text}", map[string]string{"kubeconfig": "text"}},
		{
			"azurerm_postgresql_flexible_server", "{name: db, fqdn: h, administrator_login: owner, administrator_password: p}",
			map[string]string{"endpoint": "h", "port": "5432", "username": "owner@db", "password": "p"},
		},
		{"azurerm_mssql_server", "{name: db, fully_qualified_domain_name: h}", map[string]string{"endpoint": "h"}},
		{"aws_memorydb_cluster", "{cluster_endpoint: [{address: h, port: 6379}]}", map[string]string{"cluster_endpoint_0_address": "h", "cluster_endpoint_0_port": "6379"}},
	} {
		details, got := map[string][]byte{}, map[string]string{}
		if err := adjusted(t, c.typeName).Connection(t.Context(), dialect.Call{}, values(t, c.state), details); err != nil {
			t.Fatal(err)
		}
		for key, value := range details {
			got[key] = string(value)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", c.typeName, c.state, diff)
		}
	}
}

func TestAWSResourcesAreImportedByTheirArguments(t *testing.T) {
	const rule = "security_group_id: sg-1, type: ingress, protocol: tcp, from_port: 0, to_port: 80"
	for _, c := range [][3]string{
		{"aws_route", "{route_table_id: rtb-1, destination_ipv6_cidr_block: '::/0'}", "rtb-1_::/0"},
		{"aws_route", "{route_table_id: rtb-1}", "as-given"},
		{"aws_route_table_association", "{route_table_id: rtb-1, gateway_id: igw-1}", "igw-1/rtb-1"},
		{"aws_security_group_rule", "{" + rule + ", cidr_blocks: [10.0.0.0/8, 192.0.2.0/24], self: true}", "sg-1_ingress_tcp_0_80_10.0.0.0/8_192.0.2.0/24_self"},
		{"aws_security_group_rule", "{" + rule + "}", "as-given"},
		{"aws_iam_role_policy_attachment", "{role: r, policy_arn: 'arn:p'}", "r/arn:p"},
	} {
		if got := adjusted(t, c[0]).ImportID(dialect.Call{Arguments: values(t, c[1])}, "as-given"); got != c[2] {
			t.Errorf("%s %s is imported by %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
