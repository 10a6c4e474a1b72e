// Package terraformprovider installs what each TerraformProvider names, and serves the kinds of it that are needed.
//
// Make a Controller with New, hand its Activate to whatever may meet a kind that is not served, and Start it once.
// Which kinds are active is stored nowhere but in their CRDs.
package terraformprovider

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/provider/terraform"
	"github.com/monoplane/monoplane/internal/provider/terraform/install"
)

const finalizer = "pkg.monoplane.dev/kinds"

// Options are what the controller needs of the plane.
type Options struct {
	Installer install.Installer
	// InstallCRDs writes those that differ, and returns once all are served.
	InstallCRDs func(ctx context.Context, definitions []*extv1.CustomResourceDefinition) error
	// Run reconciles a provider's kinds until the context ends and their external changes are recorded.
	Run func(ctx context.Context, provider *external.Provider)
}

// A Controller runs all Terraform providers.
type Controller struct {
	options  Options
	log      *slog.Logger
	lifetime context.Context
	demands  demands

	mu        sync.Mutex
	loop      *loop.Loop
	providers map[string]*provider
}

// A provider is what is kept in memory for a TerraformProvider that has won its kinds.
// Others than its own passes read only its names, current and standby.
type provider struct {
	name, providerType string
	uid                types.UID
	current            atomic.Pointer[release]
	// standby is the release that was last loaded, whether or not it may run.
	standby atomic.Pointer[release]

	load *load
	// cannotResume is set if the pinned version failed to load while the spec asked for another.
	cannotResume bool
}

// New returns a controller that runs nothing yet.
func New(log *slog.Logger, options Options) *Controller {
	return &Controller{options: options, log: log, providers: map[string]*provider{}}
}

// Start runs the controller until the context ends. Stop then waits for the providers' external changes.
func (c *Controller) Start(ctx context.Context, client *kube.Client) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lifetime = ctx
	c.loop = loop.Start(ctx, client, c.log, loop.Spec{
		Name: "terraformprovider", Kind: v1alpha1.TerraformProviderGroupVersionKind,
		Reconcile: c.reconcile, Finalizer: finalizer, Finalize: c.finalize,
		Gone: func(ref kube.Ref) { c.forget(ref.Name) },
	})
	return func() {
		c.loop.Stop()
		for _, p := range c.all() {
			p.halt()
		}
	}
}

// Activate asks for a kind that is not served, and names the provider that has it, if one is installed.
func (c *Controller) Activate(kind schema.GroupKind) string {
	c.demands.add(kind)
	for _, p := range c.all() {
		if current := p.current.Load(); current != nil {
			if _, found := current.Find(kind); found {
				c.wake(p.name)
				return refOf(p.name).String()
			}
		}
	}
	return ""
}

// Dormant returns what Activate would bring to life, and activates nothing. The provider is nil if none has the kind.
func (c *Controller) Dormant(kind schema.GroupKind) (*external.Provider, external.Kind, error) {
	for _, p := range c.all() {
		if current := p.current.Load(); current != nil {
			if described, err := current.Describe(kind); described != nil {
				return current.Provider(), *described, err
			}
		}
	}
	return nil, external.Kind{}, nil
}

// Runs reports whether anything of the provider of a type may be running.
func (c *Controller) Runs(providerType string) bool {
	return slices.ContainsFunc(c.all(), func(p *provider) bool { return p.providerType == providerType && p.current.Load() != nil })
}

// Loaded returns the provider of a type, even while a package has its kinds, or nil if it is not loaded.
func (c *Controller) Loaded(providerType string) *terraform.Release {
	for _, p := range c.all() {
		if standby := p.standby.Load(); standby != nil && p.providerType == providerType {
			return standby.Release
		}
	}
	return nil
}

// Kinds implements kindlist.Source.
func (c *Controller) Kinds() []kindlist.Kind {
	var all []kindlist.Kind
	for _, p := range c.all() {
		if current := p.current.Load(); current != nil {
			all = append(all, current.list(p.name)...)
		}
	}
	return all
}

// Example implements kindlist.Source.
func (c *Controller) Example(kind kindlist.Kind) (string, error) {
	if p := c.named(kind.Provider); p != nil {
		if current := p.current.Load(); current != nil {
			return current.example(kind)
		}
	}
	return "", fmt.Errorf("%s has stopped", refOf(kind.Provider))
}

func (c *Controller) all() []*provider {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.providers))
}

func (c *Controller) named(name string) *provider {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.providers[name]
}

func (c *Controller) wake(name string) {
	c.mu.Lock()
	running := c.loop
	c.mu.Unlock()
	running.Wake("", name)
}

// forget stops a provider, and only then frees its kinds for another. Its CRDs are left as they are.
func (c *Controller) forget(name string) {
	if p := c.named(name); p != nil {
		p.halt()
	}
	if err := c.options.Installer.Prune(name, nil); err != nil {
		c.log.Warn("cannot remove the files of a deleted provider", "object", refOf(name).String(), "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.providers, name)
}

// halt returns once nothing of the provider runs.
func (p *provider) halt() {
	p.abandonLoad()
	if current := p.current.Load(); current != nil && current.stop != nil {
		current.stop()
	}
	p.current.Store(nil)
}

func refOf(name string) kube.Ref {
	return kube.Ref{Kind: v1alpha1.TerraformProviderGroupVersionKind, Name: name}
}
