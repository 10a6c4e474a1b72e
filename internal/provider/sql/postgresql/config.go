package postgresql

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/monoplane/monoplane/api/sql/postgresql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/postgresql/pool"
)

// readTarget reads a ProviderConfig and its Secret. Its errors quote nothing from the Secret.
func readTarget(config external.Config) (pool.Target, error) {
	var spec v1alpha1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return pool.Target{}, fmt.Errorf("cannot read spec: %w", err)
	}
	secret, found := config.Secrets[credentialsField]
	if !found {
		return pool.Target{}, errors.New("spec." + credentialsField + " is not set: name a Secret with the keys endpoint, port, username and password")
	}
	var problems []error
	read := func(usual, mapped string, required bool) string {
		key := cmp.Or(mapped, usual)
		value := string(secret[key])
		if strings.TrimSpace(value) == "" && (required || mapped != "") {
			problems = append(problems, fmt.Errorf("the Secret has no key %q: add it, or set spec.credentials.secretKeyMapping.%s", key, usual))
		}
		if strings.ContainsRune(value, 0) {
			problems = append(problems, fmt.Errorf("the Secret's key %q holds a NUL character", key))
		}
		return value
	}
	keys := spec.Credentials.SecretKeyMapping
	target := pool.Target{
		Host:            strings.Trim(read("endpoint", keys.Endpoint, true), " \t\r\n[]"),
		User:            read("username", keys.Username, true),
		Password:        read("password", keys.Password, false),
		CA:              string(secret["ca.crt"]),
		DefaultDatabase: cmp.Or(spec.DefaultDatabase, "postgres"),
		SSLMode:         cmp.Or(spec.SSLMode, "verify-full"),
	}
	port, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(read("port", keys.Port, false)), "5432"), 10, 16)
	if err != nil || port == 0 {
		problems = append(problems, errors.New("the Secret's port is not a number from 1 to 65535"))
	}
	target.Port = uint16(port)
	if config.Tenant && target.IsSocket() {
		problems = append(problems, errors.New("the Secret's endpoint is a unix socket, which a namespaced ProviderConfig may not use: give a host name, or use a ClusterProviderConfig"))
	}
	return target, cmp.Or(append(problems, checkName("spec.defaultDatabase", target.DefaultDatabase))...)
}
