package aws

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/monoplane/monoplane/api/clouds/aws/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// emulatedAccount is the ID of an account that is not asked for its own.
const emulatedAccount = "000000000000"

// An account is where one config leads. All its regions share a plugin.
type account struct {
	plugin    dialect.Plugin
	settings  dialect.Settings
	partition partition
	// temporary is set if the plugin works with credentials that it has to renew.
	temporary bool

	asking sync.Mutex
	known  atomic.Pointer[identity]

	renewing sync.Mutex
	tokens   map[cluster]token
}

type identity struct{ id, server string }

func baseSettings(spec v1beta1.ProviderConfigSpec) dialect.Settings {
	return dialect.Settings{Env: map[string]string{}, Arguments: tfschema.Values{
		"skip_metadata_api_check":     "true",
		"skip_credentials_validation": spec.SkipCredentialsValidation,
		"skip_region_validation":      spec.SkipRegionValidation,
		"skip_requesting_account_id":  spec.SkipRequestingAccountID,
		"s3_use_path_style":           spec.S3UsePathStyle || spec.Endpoint != nil && spec.Endpoint.HostnameImmutable,
	}}
}

// useEndpoint sends requests to the config's URL, if it has one.
func (a *account) useEndpoint(spec v1beta1.ProviderConfigSpec) error {
	if spec.Endpoint == nil || spec.Endpoint.URL.Type != v1beta1.URLStatic {
		if spec.Endpoint != nil && len(spec.Endpoint.Services) > 0 {
			return errors.New("spec.endpoint.services needs a URL of the type Static: remove the list, or give one")
		}
		return nil
	}
	url, known := spec.Endpoint.URL.Static, a.plugin.ConfigSchema().Field("endpoints").Nested
	endpoints := tfschema.Values{"sts": url}
	for i, service := range spec.Endpoint.Services {
		if known.Field(service) == nil {
			return fmt.Errorf("spec.endpoint.services[%d]: the provider knows no service %q: use its name in Terraform, such as s3 or ec2", i, service)
		}
		endpoints[service] = url
	}
	a.settings.Arguments["endpoints"] = []any{endpoints}
	if len(spec.Endpoint.Services) == 0 {
		a.settings.Env["AWS_ENDPOINT_URL"] = url
	}
	if spec.SkipRequestingAccountID {
		a.known.Store(&identity{id: emulatedAccount, server: "AWS endpoint " + url})
	}
	return nil
}

// identify asks STS once, since a connection ends when its credentials change.
func (a *account) identify(ctx context.Context) (identity, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	if known := a.known.Load(); known != nil {
		return *known, nil
	}
	caller, err := a.plugin.ReadData(ctx, a.settings, "aws_caller_identity", tfschema.Values{})
	if err != nil {
		return identity{}, fmt.Errorf("cannot find out which AWS account the credentials belong to: %w", err)
	}
	id := adjust.Text(caller, "account_id")
	if id == "" {
		return identity{}, errors.New("STS names no account for the credentials")
	}
	found := identity{id: id, server: "AWS account " + id}
	if a.partition != commercial {
		found.server += " in " + a.partition.id
	}
	a.known.Store(&found)
	return found, nil
}

func (a *account) Server(ctx context.Context) (string, error) {
	found, err := a.identify(ctx)
	return found.server, err
}

func (a *account) Values(ctx context.Context) (map[string]string, error) {
	found, err := a.identify(ctx)
	return map[string]string{"account_id": found.id, "partition": a.partition.id, "region": adjust.Text(a.settings.Arguments, "region")}, err
}

func (a *account) Settings(_ context.Context, parameters external.Fields) (dialect.Settings, error) {
	region, _ := parameters[regionField].(string)
	if region != "" && region != external.Unknown && partitionOf(region) != a.partition {
		return dialect.Settings{}, fmt.Errorf("spec.forProvider.region %s is in the partition %s, and the ProviderConfig is for %s: "+
			"use one whose spec.endpoint.partitionId is %[2]s", region, partitionOf(region).id, a.partition.id)
	}
	return a.settings, nil
}
