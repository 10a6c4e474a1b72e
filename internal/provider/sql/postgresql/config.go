package postgresql

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
)

// readTarget reads a ProviderConfig and its Secret. Its errors quote nothing from the Secret.
func readTarget(config external.Config) (pool.Target, error) {
	var spec v1alpha1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return pool.Target{}, fmt.Errorf("cannot read spec: %w", err)
	}
	admin, err := login.Read(config, spec.Credentials.SecretKeyMapping, "5432")
	if err != nil {
		return pool.Target{}, err
	}
	target := pool.Target{
		Host: admin.Host, Port: admin.Port, User: admin.User, Password: admin.Password,
		CA:              string(config.Secrets[login.SecretField]["ca.crt"]),
		DefaultDatabase: cmp.Or(spec.DefaultDatabase, "postgres"),
		SSLMode:         cmp.Or(spec.SSLMode, "verify-full"),
	}
	if config.Tenant && target.IsSocket() {
		return target, errors.New("the Secret's endpoint is a unix socket, which a namespaced ProviderConfig may not use: give a host name, or use a ClusterProviderConfig")
	}
	return target, checkName("spec.defaultDatabase", target.DefaultDatabase)
}
