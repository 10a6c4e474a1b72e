// Package dialect is what the bridge lets one Terraform provider do in its own way: the shape of its
// ProviderConfig, how that leads to an account, and adjustments to single kinds.
//
// A provider needs no dialect. Groups, kinds, versions, field shapes, external names, references and
// plain connection keys of the three big clouds come from package upbound, with or without one.
package dialect

import (
	"context"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Dialect adapts one provider.
type Dialect interface {
	// Config describes the ProviderConfig, its group and version included. A field listed in its Secrets
	// that the shape already has keeps that schema.
	Config() external.ConfigKind
	// Connect is called once for a config, and again when its spec or credentials change. For a
	// tenant's config it must refuse all that belongs to the host.
	Connect(ctx context.Context, config external.Config, plugin Plugin) (Account, error)
	// Adjust edits a resource type or data source before its kind is built.
	Adjust(kind *Kind)
	// Kinds returns the kinds that are written by hand. Their handlers are given a Connection.
	Kinds() []external.Kind
}

// An Account is where one config leads. Its methods are called for every look at a resource, also at
// once, so they should remember their answers. Their errors must hold no secret.
type Account interface {
	// Server is external.Connection.Server.
	Server(ctx context.Context) (string, error)
	// Settings says how to run the plugin for a resource, given its spec.forProvider. Equal settings
	// share a process, so different ones should be few. Each process stops once it is idle.
	Settings(ctx context.Context, parameters external.Fields) (Settings, error)
	// Values fills the {provider.NAME} parts of ids, such as account_id or project, for a resource that
	// has no argument NAME set.
	Values(ctx context.Context) (map[string]string, error)
}

// Settings configure one plugin process.
type Settings struct {
	// Arguments is the provider block, in Terraform's names. Lists must be []any, and objects map[string]any.
	Arguments tfschema.Values
	// Env is added to the plugin's environment. That otherwise has only an empty home folder, the plane's
	// proxy and certificate variables, and variables that turn the clouds' metadata services off.
	Env map[string]string
	// Ambient gives the plugin the plane's whole environment instead. It is refused for a tenant.
	Ambient bool
	// Brief says that the plugin is needed only now and then, so that it stops soon after its use.
	Brief bool
	// Secrets are kept out of the plugin's messages, as are the sensitive Arguments.
	Secrets []string
}

// A Plugin is the provider's program, as far as a dialect may use it.
type Plugin interface {
	// ConfigSchema describes Settings.Arguments in the installed version.
	ConfigSchema() *tfschema.Block
	// ReadData reads a data source, such as aws_caller_identity.
	ReadData(ctx context.Context, settings Settings, dataSource string, arguments tfschema.Values) (tfschema.Values, error)
}

// A Connection is what the handler of a kind with no Terraform type is given.
type Connection interface {
	external.Connection
	Plugin
	// Account is what Dialect.Connect returned.
	Account() Account
}
