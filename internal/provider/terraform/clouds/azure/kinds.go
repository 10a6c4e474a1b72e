package azure

import (
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const postgreSQLPort = "5432"

func (azure) Adjust(kind *dialect.Kind) {
	if kind.Type.Data {
		return
	}
	switch kind.Type.Name {
	case "azurerm_kubernetes_cluster":
		adjust.Publish(kind, func(state tfschema.Values) (adjust.Keys, error) {
			return adjust.Keys{"kubeconfig": adjust.Text(state, "kube_config_raw")}, nil
		})
	case "azurerm_postgresql_flexible_server":
		adjust.Generate(kind, "administrator_password", "autoGeneratePassword")
		publishLogin(kind, "fqdn", "administrator_password", postgreSQLPort)
	case "azurerm_postgresql_server":
		publishLogin(kind, "fqdn", "administrator_login_password", postgreSQLPort)
	case "azurerm_mssql_server":
		publishLogin(kind, "fully_qualified_domain_name", "administrator_login_password", "")
	}
}

// publishLogin takes the names of the attributes that hold a database server's host and password.
func publishLogin(kind *dialect.Kind, host, password, port string) {
	adjust.Publish(kind, func(state tfschema.Values) (adjust.Keys, error) {
		keys := adjust.Keys{"endpoint": adjust.Text(state, host), "password": adjust.Text(state, password), "port": port}
		if login := adjust.Text(state, "administrator_login"); login != "" {
			keys["username"] = login + "@" + adjust.Text(state, "name")
		}
		return keys, nil
	})
}
