// Package generic is the dialect of a provider that has none of its own: its ProviderConfig is its provider block.
package generic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/host"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	inheritEnvironment = "inheritEnvironment"
	schemaBudget       = 200_000
)

// addressing matches the arguments that say which server or account is meant. Servers are stored, so it must never change.
var addressing = regexp.MustCompile(`^((api|base|server)_)?(host|hostname|port|endpoint|url|uri|address|server)$|` +
	`^(owner|org|organization|account|project|tenant|subscription|region)(_id|_name)?$`)

// userAndPassword matches the start of an address such as "user:password@host", which is no URL.
var userAndPassword = regexp.MustCompile(`^.*:.*@`)

// Serverless reports whether a provider block has no argument but nested settings. Such a provider talks
// to no server, and its resources exist only in their state or on the host.
func Serverless(provider *tfschema.Block) bool {
	return !slices.ContainsFunc(provider.Fields, func(f *tfschema.Field) bool { return !f.IsBlock || f.Name != "proxy" && f.Name != "experiments" })
}

// credential matches the arguments that are secret, even where a provider has not marked them so.
var credential = regexp.MustCompile(`(^|_)(token|password|secret|(api|secret|private)_key)$`)

// New returns the dialect for a provider block, whose credentials it marks as sensitive. The shape has the
// config's group and version.
func New(shape external.Shape, provider *tfschema.Block) dialect.Dialect {
	for _, f := range provider.Fields {
		f.Sensitive = f.Sensitive || credential.MatchString(f.Name) && f.ValueType() == cty.String
	}
	return generic{shape, provider, layout.New(provider, layout.Options{Extra: []string{inheritEnvironment}})}
}

type generic struct {
	shape    external.Shape
	provider *tfschema.Block
	layout   *layout.Layout
}

func (generic) Adjust(*dialect.Kind)   {}
func (generic) Kinds() []external.Kind { return nil }

func (g generic) Config() external.ConfigKind {
	shape := g.shape
	shape.Kind, shape.Plural, shape.Description = "ProviderConfig", "providerconfigs", "The arguments of a Terraform provider."
	shape.Spec = g.layout.Schemas(schemaBudget).Spec
	shape.Spec.Properties[inheritEnvironment] = extv1.JSONSchemaProps{
		Type: "boolean", Description: "Gives the provider the control plane's environment variables, home folder and identity. Not for a namespaced config.",
	}
	return external.ConfigKind{Shape: shape, Secrets: g.layout.SecretInputs(), Optional: Serverless(g.provider)}
}

func (g generic) Connect(_ context.Context, config external.Config, _ dialect.Plugin) (dialect.Account, error) {
	arguments, err := g.layout.Decode(config.Spec, config.Values)
	if err != nil {
		return nil, fmt.Errorf("spec.%w", err)
	}
	settings := dialect.Settings{Arguments: arguments, Ambient: config.Spec[inheritEnvironment] == true}
	var refused *tfschema.PathError
	switch {
	case !config.Tenant:
		settings.Env = map[string]string{"PATH": os.Getenv("PATH")}
	case settings.Ambient:
		return nil, errors.New("spec." + inheritEnvironment + ": the environment is the host's, and a namespaced config may not use it: remove the field")
	case errors.As(host.CheckConfig(arguments), &refused):
		return nil, fmt.Errorf("spec.%s: %s", g.layout.Name(refused.Path), refused.Problem)
	}
	return dialect.Fixed{Name: g.server(arguments), Plugin: settings}, nil
}

// server is all that can be known of where a config leads without knowing the provider.
func (g generic) server(arguments tfschema.Values) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !addressing.MatchString(name) || g.provider.Field(name).HoldsSecret() {
			continue
		}
		value := fmt.Sprint(arguments[name])
		if address, err := url.Parse(value); err == nil && address.Host != "" {
			value = address.Host + strings.TrimSuffix(address.Path, "/") // Without any password in it.
		} else {
			value = userAndPassword.ReplaceAllString(value, "")
		}
		parts = append(parts, name+"="+value)
	}
	if len(parts) == 0 {
		return "default"
	}
	return strings.Join(parts, " ")
}
