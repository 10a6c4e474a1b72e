// Package driver takes managed resources through their life cycle with a Terraform plugin.
//
// A Program connects configs, and a Handler works on one resource type or data source through such a
// connection. What Terraform would keep in its state file is the handler's private state.
package driver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	// idleTimeout is several polls long, so that a plugin in use stays up.
	idleTimeout = 5 * time.Minute
	// briefTimeout lets the resources that wait for each other share one start of a plugin.
	briefTimeout = 20 * time.Second
)

// A Program is one version of a provider's binary.
type Program struct {
	Path, Version string
	Schema        *tfschema.Cache
	Dialect       dialect.Dialect
	// Verify, if set, is asked before each start whether the file is still the one that was installed.
	Verify func() error
	// Tenants limits the processes of namespaced configs.
	Tenants *plugin.Quota

	applying atomic.Int32
	creating turns
}

// Changing reports whether a create, update or delete is running.
func (p *Program) Changing() bool { return p.applying.Load() > 0 }

// Connect implements external.Provider.Connect. No plugin runs until one is needed.
func (p *Program) Connect(ctx context.Context, config external.Config) (external.Connection, error) {
	c := &connection{
		program: p, tenant: config.Tenant, layout: layout.New(p.Schema.Provider, layout.Options{}),
		secrets: append(slices.Collect(maps.Values(config.Values)), string(config.Credentials)),
	}
	newPool := plugin.NewPool
	if config.Tenant {
		newPool = func(idle time.Duration) *plugin.Pool { return p.Tenants.NewPool(idle, config.Namespace) }
	}
	c.plugins, c.brief = newPool(idleTimeout), newPool(briefTimeout)
	var err error
	if c.account, err = p.Dialect.Connect(ctx, config, c); err != nil {
		c.Close()
		return nil, c.secrets.hideIn(err)
	}
	return c, nil
}

// A connection has the plugins of one config, so none is shared between credentials.
type connection struct {
	program        *Program
	account        dialect.Account
	tenant         bool
	plugins, brief *plugin.Pool
	layout         *layout.Layout
	secrets        secrets

	mu     sync.Mutex
	values map[string]string
}

func (c *connection) Account() dialect.Account      { return c.account }
func (c *connection) ConfigSchema() *tfschema.Block { return c.program.Schema.Provider }

func (c *connection) Close() {
	c.plugins.Close()
	c.brief.Close()
}

func (c *connection) Server(ctx context.Context) (string, error) {
	server, err := c.account.Server(ctx)
	if err != nil {
		return "", c.secrets.hideIn(err)
	}
	values, err := c.account.Values(ctx)
	if err != nil {
		return "", c.secrets.hideIn(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = values
	return server, nil
}

// Qualify fills in what the account gives for arguments that are not set.
func (c *connection) Qualify(identity string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, value := range c.values {
		identity = strings.ReplaceAll(identity, fromProvider(name), value)
	}
	return identity
}

// use returns a configured plugin, and the secrets that it has been given.
func (c *connection) use(ctx context.Context, settings dialect.Settings) (client *plugin.Client, given secrets, done func(), err error) {
	if settings.Ambient && c.tenant {
		return nil, nil, nil, errors.New("a namespaced config may not use the identity or environment of the control plane")
	}
	given = slices.Concat(c.secrets, settings.Secrets).with(c.layout, settings.Arguments)
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, nil, nil, given.hideIn(err)
	}
	key := sha256.Sum256(encoded)
	pool := c.plugins
	if settings.Brief {
		pool = c.brief
	}
	client, done, err = pool.Use(ctx, string(key[:]), func(ctx context.Context) (*plugin.Client, error) { return c.start(ctx, settings) })
	return client, given, done, given.hideIn(err)
}

func (c *connection) start(ctx context.Context, settings dialect.Settings) (*plugin.Client, error) {
	config, err := c.ConfigSchema().Value(settings.Arguments)
	if err != nil {
		return nil, fmt.Errorf("the provider's argument %w", err)
	}
	if c.program.Verify != nil {
		if err := c.program.Verify(); err != nil {
			return nil, err
		}
	}
	client, err := plugin.Start(ctx, c.program.Path, plugin.Environment{Ambient: settings.Ambient, Extra: settings.Env})
	if err != nil {
		return nil, err
	}
	if !c.program.Schema.SchemaOptional {
		err = client.Prime(ctx)
	}
	if err == nil {
		err = client.Configure(ctx, c.ConfigSchema(), config)
	}
	if err != nil {
		client.Stop()
		return nil, fmt.Errorf("the provider does not accept its config: %w", err)
	}
	return client, nil
}

func (c *connection) ReadData(ctx context.Context, settings dialect.Settings, dataSource string, arguments tfschema.Values) (tfschema.Values, error) {
	name := tfschema.Type{Name: dataSource, Data: true}
	schema, err := c.program.Schema.Load(name)
	if err != nil {
		return nil, err
	}
	config, err := schema.Block.Value(arguments)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dataSource, err)
	}
	client, given, done, err := c.use(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer done()
	state, err := client.ReadData(ctx, plugin.NewType(name, schema), config)
	return tfschema.PlainObject(state), given.hideIn(err)
}
