// Package gcp is the dialect of the Terraform provider for Google Cloud. Hand [New] to the bridge.
package gcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/monoplane/monoplane/api/clouds/gcp/v1beta1"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

type gcp struct{ config external.ConfigKind }

// New returns the dialect.
func New() (dialect.Dialect, error) {
	config, err := credentials.ConfigKind(v1beta1.Schemas, credentials.Field)
	return gcp{config}, err
}

func (d gcp) Config() external.ConfigKind { return d.config }

func (gcp) Kinds() []external.Kind { return nil }

func (gcp) Connect(ctx context.Context, config external.Config, _ dialect.Plugin) (dialect.Account, error) {
	var spec v1beta1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return nil, fmt.Errorf("cannot read spec: %w", err)
	}
	settings := dialect.Settings{
		Arguments: tfschema.Values{"project": spec.ProjectID, "billing_project": spec.BillingProject},
		Env:       credentials.Inherit(config, "GOOGLE_*_CUSTOM_ENDPOINT"),
	}
	if spec.UserProjectOverride != nil {
		settings.Arguments["user_project_override"] = *spec.UserProjectOverride
	}
	if err := signIn(ctx, config, spec.Credentials, &settings); err != nil {
		return nil, err
	}
	credentials.Given(settings.Arguments)
	return dialect.Fixed{Name: "Google Cloud project " + spec.ProjectID, Plugin: settings, IDs: map[string]string{"project": spec.ProjectID}}, nil
}

func signIn(ctx context.Context, config external.Config, from v1beta1.Credentials, settings *dialect.Settings) error {
	if err := credentials.CheckSource(config, from.Source, credentials.Secret, v1beta1.SourceAccessToken); err != nil {
		return err
	}
	switch from.Source {
	case string(resource.SourceInjectedIdentity):
		return useWorkloadIdentity(ctx, config.Account, settings)
	case v1beta1.SourceImpersonate:
		if from.ImpersonateServiceAccount == nil || from.ImpersonateServiceAccount.Name == "" {
			return errors.New("spec.credentials.impersonateServiceAccount.name is not set: give the account's email address")
		}
		settings.Arguments["impersonate_service_account"] = from.ImpersonateServiceAccount.Name
		return useWorkloadIdentity(ctx, config.Account, settings)
	case v1beta1.SourceAccessToken:
		return useToken(config, settings)
	default:
		return useKey(config, from, settings)
	}
}

func useToken(config external.Config, settings *dialect.Settings) error {
	token, err := credentials.Read(config, credentials.Place{Field: credentials.Field, Source: credentials.Secret})
	if err != nil {
		return err
	}
	// The provider would read a file of that name, and send its content.
	if _, err := os.Stat(token); err == nil || strings.ContainsAny(token, `/\~`) {
		return errors.New("spec.credentials.secretRef leads to a path: put the access token itself in the Secret")
	}
	settings.Arguments["access_token"], settings.Secrets = token, []string{token}
	return nil
}

// A key is the part of a JSON key that stands on its own: it names no file, program or metadata service.
type key struct {
	Type           string `json:"type"`
	UniverseDomain string `json:"universe_domain,omitempty"`
	ProjectID      string `json:"project_id,omitempty"`
	QuotaProjectID string `json:"quota_project_id,omitempty"`
	TokenURI       string `json:"token_uri,omitempty"`
	ClientEmail    string `json:"client_email,omitempty"`
	PrivateKeyID   string `json:"private_key_id,omitempty"`
	PrivateKey     string `json:"private_key,omitempty"`
	ClientID       string `json:"client_id,omitempty"`
	ClientSecret   string `json:"client_secret,omitempty"`
	RefreshToken   string `json:"refresh_token,omitempty"`
}

func useKey(config external.Config, from v1beta1.Credentials, settings *dialect.Settings) error {
	text, err := credentials.Read(config, credentials.Place{Field: credentials.Field, Source: from.Source, Env: from.Env, FS: from.FS})
	if err != nil {
		return err
	}
	var parsed key
	if json.Unmarshal([]byte(text), &parsed) != nil || parsed.Type == "" {
		return errors.New("spec.credentials does not lead to a JSON key: give the file that `gcloud iam service-accounts keys create` writes")
	}
	switch {
	case parsed.Type == "service_account" || parsed.Type == "authorized_user":
		own, err := json.Marshal(parsed)
		if err != nil {
			return err
		}
		text = string(own)
	case config.Tenant:
		return errors.New("spec.credentials.secretRef: a namespaced ProviderConfig may hold only a key of the type service_account or authorized_user, " +
			"since the others use the control plane's files, programs or identity: use a ClusterProviderConfig")
	default:
		settings.Ambient = true
	}
	settings.Arguments["credentials"], settings.Arguments["universe_domain"] = text, parsed.UniverseDomain
	for _, secret := range []string{text, parsed.PrivateKey, parsed.ClientSecret, parsed.RefreshToken} {
		if secret != "" {
			settings.Secrets = append(settings.Secrets, secret)
		}
	}
	return nil
}
