// Package credentials finds the login for a registry: in pull Secrets, in Docker's config and its credential helpers,
// or from the cloud identity of the machine or pod, in that order.
//
// Keep one Cloud, which holds tokens until they expire, and make a Keychain for each piece of work.
package credentials

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// FromSecret returns the Docker config in the data of a pull Secret of either type.
func FromSecret(data map[string][]byte) ([]byte, error) {
	for _, key := range []string{".dockerconfigjson", ".dockercfg"} {
		if config, ok := data[key]; ok {
			_, err := parseConfig(config)
			return config, err
		}
	}
	return nil, errors.New("it has neither .dockerconfigjson nor .dockercfg: make it with 'kubectl create secret docker-registry'")
}

// A login is for the registries, or the repositories in them, that a pattern matches.
type login struct {
	host, path string
	config     authn.AuthConfig
}

func parseConfig(config []byte) ([]login, error) {
	// The decoder's own errors quote the input, which is secret.
	malformed := errors.New("a pull Secret does not hold a valid Docker config: make it with 'kubectl create secret docker-registry'")
	var sections map[string]json.RawMessage
	if json.Unmarshal(config, &sections) != nil {
		return nil, malformed
	}
	if auths, ok := sections["auths"]; ok {
		config = auths
	}
	var entries map[string]authn.AuthConfig
	if json.Unmarshal(config, &entries) != nil {
		return nil, malformed
	}
	var logins []login
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		host, repository, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://"), "/")
		if repository = strings.Trim(repository, "/"); repository == "v1" || repository == "v2" {
			repository = ""
		}
		if host == "docker.io" {
			host = name.DefaultRegistry
		}
		logins = append(logins, login{host: strings.ToLower(host), path: repository, config: entries[key]})
	}
	return logins, nil
}

// matches follows the kubelet: a star stands for one label of the host, the port must agree, and a path narrows the login.
func (l login) matches(target authn.Resource) bool {
	labels := strings.NewReplacer(".", "/", ":", "/:")
	host := strings.ToLower(target.RegistryStr())
	fits, _ := path.Match(labels.Replace(l.host), labels.Replace(host)) // A malformed pattern matches nothing.
	_, repository, _ := strings.Cut(target.String(), "/")
	return (fits || l.host == host) && (l.path == "" || strings.HasPrefix(repository+"/", l.path+"/"))
}

// A Keychain gives each registry its own login, and no other's.
type Keychain struct {
	logins []login
	cloud  *Cloud
	last   atomic.Value
}

// NewKeychain returns a keychain that tries the given Docker configs first. The longest matching path wins, then the earliest.
func NewKeychain(configs [][]byte, cloud *Cloud) (*Keychain, error) {
	k := &Keychain{cloud: cloud}
	for _, config := range configs {
		logins, err := parseConfig(config)
		if err != nil {
			return nil, err
		}
		k.logins = append(k.logins, logins...)
	}
	slices.SortStableFunc(k.logins, func(a, b login) int { return len(b.path) - len(a.path) })
	return k, nil
}

// Resolve implements authn.Keychain.
func (k *Keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	return k.ResolveContext(context.Background(), target)
}

// ResolveContext implements authn.ContextKeychain. A source that fails is passed over, as a public package needs none.
func (k *Keychain) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	if i := slices.IndexFunc(k.logins, func(l login) bool { return l.matches(target) }); i >= 0 {
		k.last.Store("the login came from a pull Secret")
		return authn.FromConfig(k.logins[i].config), nil
	}
	docker, dockerErr := authn.Resolve(ctx, authn.DefaultKeychain, target)
	if dockerErr == nil && docker != authn.Anonymous {
		k.last.Store("the login came from Docker's config")
		return docker, nil
	}
	config, cloudErr := k.cloud.login(ctx, target.RegistryStr())
	if config != (authn.AuthConfig{}) {
		k.last.Store("the login came from this machine's cloud identity")
		return authn.FromConfig(config), nil
	}
	why := fmt.Sprintf("there is no login for %s: name a pull Secret, or run 'docker login'", target.RegistryStr())
	if dockerErr != nil {
		why += fmt.Sprintf("; Docker's config gave none: %v", dockerErr)
	}
	if cloudErr != nil {
		why += fmt.Sprintf("; the cloud identity gave none: %v", cloudErr)
	}
	k.last.Store(why)
	return authn.Anonymous, nil
}

// Explain says where the last login came from, or why there was none, for when a registry refuses.
func (k *Keychain) Explain() string {
	why, _ := k.last.Load().(string)
	return why
}
