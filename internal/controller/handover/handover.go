// Package handover runs each built-in provider for as long as no package has its kinds, so that no kind ever has two controllers.
//
// Pass what is to be installed at the start through Installable, and Start the controller once. Whoever installs
// a package's CRDs asks Yield first. Package move is the way back.
package handover

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

const retryPause = 2 * time.Second

// Options are what the controller needs of the plane.
type Options struct {
	Client    *kube.Client
	Log       *slog.Logger
	Namespace string
	Providers []*external.Provider
	// InstallCRDs writes those that differ, and returns once all are served.
	InstallCRDs func(ctx context.Context, definitions []*extv1.CustomResourceDefinition) error
	// Run reconciles a provider's kinds until the context ends and their external changes are recorded.
	Run func(ctx context.Context, provider *external.Provider)
	// BridgeRuns reports whether anything of the Terraform provider of a type may be running.
	BridgeRuns func(providerType string) bool
}

// A Controller holds the built-in providers.
type Controller struct {
	Options
	builtIns []*builtIn
}

// A builtIn is a provider, whose kinds share their configs and so change hands together.
type builtIn struct {
	provider *external.Provider
	// names are those of its CRDs.
	names func() []string
	// installed says that its CRDs were as it defines them when it last had them.
	installed bool
	// busy is set from before its CRDs are looked at until it is known not to run.
	busy atomic.Bool
	stop func()
}

// New returns a controller that runs nothing yet.
func New(options Options) *Controller {
	c := &Controller{Options: options}
	for _, provider := range options.Providers {
		c.builtIns = append(c.builtIns, &builtIn{provider: provider, names: sync.OnceValue(func() (names []string) {
			for _, definition := range crd.All(provider) {
				names = append(names, definition.Name)
			}
			return names
		})})
	}
	return c
}

// Installable leaves out of the CRDs those of each provider whose kinds a package has. The rest must then be installed.
func (c *Controller) Installable(ctx context.Context, definitions []*extv1.CustomResourceDefinition) ([]*extv1.CustomResourceDefinition, error) {
	for _, b := range c.builtIns {
		stored, err := b.stored(ctx, c.Client)
		if err != nil {
			return nil, err
		}
		if b.installed = !slices.ContainsFunc(stored, custody.Taken); !b.installed {
			definitions = slices.DeleteFunc(definitions, func(definition *extv1.CustomResourceDefinition) bool {
				return slices.Contains(b.names(), definition.Name)
			})
		}
	}
	return definitions, nil
}

// Start runs the providers until the context ends. Wait then waits for their external changes.
func (c *Controller) Start(ctx context.Context) (wait func()) {
	var running sync.WaitGroup
	for _, b := range c.builtIns {
		running.Go(func() {
			defer b.halt()
			c.Client.Follow(ctx, retryPause, func(client *kube.Client) error {
				err := c.supervise(ctx, client, b)
				if err != nil && ctx.Err() == nil {
					c.Log.Warn("cannot start a built-in provider", "group", b.provider.Config.Group, "error", err)
				}
				return err
			})
		})
	}
	return running.Wait
}

func (c *Controller) supervise(ctx context.Context, client *kube.Client, b *builtIn) error {
	b.busy.Store(true)
	defer func() { b.busy.Store(b.stop != nil) }()
	stored, err := b.stored(ctx, client)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(stored, custody.Taken); i >= 0 {
		if b.installed {
			c.Log.Info("a built-in provider gives way to a package", "crd", stored[i].GetName())
		}
		b.installed = false
		b.halt()
		return nil
	}
	if !b.installed {
		if err := c.InstallCRDs(ctx, crd.All(b.provider)); err != nil {
			return err
		}
		b.installed = true
	}
	if b.stop == nil {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { c.Run(ctx, b.provider) })
		b.stop = func() {
			cancel()
			running.Wait()
		}
	}
	return nil
}

func (b *builtIn) halt() {
	if b.stop != nil {
		b.stop()
		b.stop = nil
	}
}

func (b *builtIn) stored(ctx context.Context, client *kube.Client) ([]*unstructured.Unstructured, error) {
	return existing(ctx, client, b.names())
}

func existing(ctx context.Context, client *kube.Client, names []string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, name := range names {
		stored, err := client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})
		if err != nil {
			return nil, err
		}
		if stored != nil {
			all = append(all, stored)
		}
	}
	return all, nil
}
