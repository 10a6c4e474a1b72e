// Package azure is the dialect of the Terraform provider for Azure. Hand [New] to the bridge.
package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/monoplane/monoplane/api/clouds/azure/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

type azure struct{ config external.ConfigKind }

// New returns the dialect.
func New() (dialect.Dialect, error) {
	config, err := credentials.ConfigKind(v1beta1.Schemas, credentials.Field)
	return azure{config}, err
}

func (d azure) Config() external.ConfigKind { return d.config }

func (azure) Kinds() []external.Kind { return nil }

// A principal is a service principal, as `az ad sp create-for-rbac --json-auth` prints it.
type principal struct {
	SubscriptionID      string `json:"subscriptionId"`
	TenantID            string `json:"tenantId"`
	ClientID            string `json:"clientId"`
	Secret              string `json:"clientSecret"`
	Certificate         string `json:"clientCertificate"`
	CertificatePassword string `json:"clientCertificatePassword"`
}

func (azure) Connect(ctx context.Context, config external.Config, _ dialect.Plugin) (dialect.Account, error) {
	var spec v1beta1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return nil, fmt.Errorf("cannot read spec: %w", err)
	}
	source := spec.Credentials.Source
	if err := credentials.CheckSource(config, source, credentials.Secret); err != nil {
		return nil, err
	}
	arguments, env := baseArguments(spec), credentials.Inherit(config, "ARM_METADATA_HOSTNAME", "ARM_PROVIDER_ENHANCED_VALIDATION")
	var who principal
	switch source {
	case v1beta1.SourceSystemAssigned, v1beta1.SourceUserAssigned:
		arguments["use_msi"], arguments["msi_endpoint"] = true, spec.MSIEndpoint
		env["ARM_MSI_ENDPOINT"] = os.Getenv("ARM_MSI_ENDPOINT") // The bridge would point it nowhere.
	case v1beta1.SourceOIDCTokenFile:
		arguments["use_oidc"], arguments["oidc_token_file_path"] = true, cmp.Or(spec.OIDCTokenFilePath, os.Getenv("AZURE_FEDERATED_TOKEN_FILE"), credentials.AzureProjectedToken)
		if config.Account != nil && (spec.OIDCTokenFilePath == "" || spec.OIDCTokenFilePath == credentials.AzureProjectedToken) {
			token, err := credentials.AzureToken(ctx, config.Account)
			if err != nil {
				return nil, err
			}
			arguments["oidc_token_file_path"], who.ClientID = token, config.Account.Annotations[credentials.AzureClientAnnotation]
		}
	default:
		var err error
		if who, err = readPrincipal(config, spec.Credentials); err != nil {
			return nil, err
		}
	}
	who.SubscriptionID, who.TenantID = cmp.Or(spec.SubscriptionID, who.SubscriptionID), cmp.Or(spec.TenantID, who.TenantID)
	who.ClientID = cmp.Or(spec.ClientID, who.ClientID)
	if err := who.check(source); err != nil {
		return nil, err
	}
	settings := dialect.Settings{Arguments: arguments, Env: env}
	arguments["subscription_id"], arguments["tenant_id"], arguments["client_id"] = who.SubscriptionID, who.TenantID, who.ClientID
	for _, secret := range [][2]string{{"client_secret", who.Secret}, {"client_certificate", who.Certificate}, {"client_certificate_password", who.CertificatePassword}} {
		if secret[1] != "" {
			arguments[secret[0]], settings.Secrets = secret[1], append(settings.Secrets, secret[1])
		}
	}
	credentials.Given(arguments)
	subscription := strings.ToLower(who.SubscriptionID)
	return dialect.Fixed{Name: "Azure subscription " + subscription, Plugin: settings, IDs: map[string]string{"subscription_id": subscription}}, nil
}

// baseArguments turn off each way of signing in that the provider would try by itself.
func baseArguments(spec v1beta1.ProviderConfigSpec) tfschema.Values {
	features := tfschema.Values{}
	if spec.Features != nil && spec.Features.PostgreSQLFlexibleServer != nil {
		if restart := spec.Features.PostgreSQLFlexibleServer.RestartServerOnConfigurationValueChange; restart != nil {
			features["postgresql_flexible_server"] = []any{tfschema.Values{"restart_server_on_configuration_value_change": *restart}}
		}
	}
	arguments := tfschema.Values{
		"use_cli": false, "use_msi": false, "use_oidc": false,
		"resource_provider_registrations": "none", "environment": spec.Environment, "features": []any{features},
	}
	if spec.StorageUseAzureAD != nil {
		arguments["storage_use_azuread"] = *spec.StorageUseAzureAD
	}
	return arguments
}

// readPrincipal takes the first of a list, so that a config is always the same identity.
func readPrincipal(config external.Config, from v1beta1.Credentials) (principal, error) {
	text, err := credentials.Read(config, credentials.Place{Field: credentials.Field, Source: from.Source, FS: from.FS})
	if err != nil {
		return principal{}, err
	}
	if !strings.HasPrefix(text, "[") {
		text = "[" + text + "]"
	}
	var all []principal
	if json.Unmarshal([]byte(text), &all) != nil || len(all) == 0 || all[0].Secret == "" && all[0].Certificate == "" {
		return principal{}, errors.New("spec.credentials does not lead to a service principal: give JSON with subscriptionId, tenantId, clientId, " +
			"and clientSecret or clientCertificate")
	}
	return all[0], nil
}

func (p principal) check(source string) error {
	var missing string
	switch {
	case p.SubscriptionID == "":
		missing = "subscriptionID"
	case p.TenantID == "":
		missing = "tenantID"
	case p.ClientID == "" && source != v1beta1.SourceSystemAssigned && source != v1beta1.SourceUserAssigned:
		missing = "clientID"
	default:
		return nil
	}
	return fmt.Errorf("spec.%s is not set, and the source %s does not give it: set it", missing, source)
}
