// Package aws is the dialect of the Terraform provider for AWS. Hand [New] to the bridge.
//
// The plugin does all signing in, and renews temporary credentials by itself. It is given exactly the identity that a
// config names and never the control plane's whole environment, so it has nothing else to fall back on.
package aws

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	eks "github.com/monoplane/monoplane/api/clouds/aws/eks/v1beta1"
	"github.com/monoplane/monoplane/api/clouds/aws/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
)

type aws struct {
	config      external.ConfigKind
	clusterAuth external.Shape
}

// New returns the dialect.
func New() (dialect.Dialect, error) {
	config, err := credentials.ConfigKind(v1beta1.Schemas, credentials.Field, tokenField)
	if err != nil {
		return nil, err
	}
	shapes, err := external.ReadShapes(eks.Schemas)
	return aws{config: config, clusterAuth: shapes["ClusterAuth"]}, err
}

func (d aws) Config() external.ConfigKind { return d.config }

func (d aws) Kinds() []external.Kind {
	return []external.Kind{{
		Shape: d.clusterAuth,
		References: []external.Reference{{
			Field: "clusterName", To: schema.GroupKind{Group: d.clusterAuth.Group, Kind: "Cluster"}, ToVersion: "v1beta2", ToTwinVersion: "v1beta1",
			// A cluster has its name long before it can be reached, and an ID only then.
			From: "status.atProvider.id",
		}},
		ObserveOnly:    true,
		AlwaysRequired: []string{regionField},
		Handler:        external.Typed(clusterAuths{}),
	}}
}

func (aws) Connect(ctx context.Context, config external.Config, plugin dialect.Plugin) (dialect.Account, error) {
	var spec v1beta1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return nil, fmt.Errorf("cannot read spec: %w", err)
	}
	a := &account{plugin: plugin, settings: baseSettings(spec), tokens: map[cluster]token{}}
	hints, err := a.signIn(ctx, config, spec.Credentials)
	if err != nil {
		return nil, err
	}
	if err := a.useEndpoint(spec); err != nil {
		return nil, err
	}
	a.assume(spec.AssumeRoleChain)
	return a, a.chooseRegion(config, spec, hints)
}
