// Package managed is the life cycle that all managed resources share.
//
// Run serves one provider. Each pass over an object is a look: it recalls what package state knows,
// resolves references and secrets, connects, observes, and closes the difference through the one gate
// that every external create, update and delete passes. docs/safety.md gives the rules that it keeps.
package managed

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/pool"
	"github.com/monoplane/monoplane/internal/managed/reference"
)

// defaultRate lets 5,000 resources of one config be polled each minute.
const defaultRate = 100

// fieldManager owns the fields that the life cycle fills in, so a Composition's apply leaves them be.
const fieldManager = "managed.crossplane.io"

// Options tune the life cycle. Only Rate, CreationGrace, Activate and Approvals may be left out.
type Options struct {
	// Namespace is where state is kept. It must exist.
	Namespace    string
	PollInterval time.Duration
	// Rate is how many resources of one config are polled in a second. As many again may be new or changed.
	Rate int
	// CreationGrace is how long an external system may take to show what it was asked to create.
	CreationGrace time.Duration
	// Changes is told of each external change while it runs.
	Changes *Changes
	// Approvals holds the changes that need a person.
	Approvals *approval.Gate
	// Activate asks for a kind that a resource refers to and that is not served. It names who will serve it, if anyone.
	Activate func(kind schema.GroupKind) (provider string)
}

// An engine is what the looks at one provider's resources share.
type engine struct {
	Options
	provider *external.Provider
	graph    *reference.Graph
	pool     *pool.Pool
	wakers   *wakers
	matched  *lastMatched
}

// Run reconciles a provider's kinds, in both scopes, until the context ends. It returns once the
// external changes that were running by then have ended and are recorded.
func Run(ctx context.Context, client *kube.Client, log *slog.Logger, provider *external.Provider, options Options) {
	e := &engine{
		Options: options, provider: provider, graph: &reference.Graph{},
		pool: pool.New(provider.Connect, cmp.Or(options.Rate, defaultRate)), wakers: newWakers(), matched: &lastMatched{},
	}
	defer e.pool.Close()
	defer options.Changes.join(provider)()

	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { e.serveKinds(ctx, client, log) })
	for _, kind := range config.Kinds(provider.Config) {
		running.Go(func() { client.Listen(ctx, kind, e.configChanged) })
	}
	if provider.Watch == nil {
		return
	}
	if err := provider.Watch(ctx, func(identity string) { e.wakers.wake(topic{identity: identity}) }); err != nil {
		log.Warn("cannot watch for changes, so they are found only by polling", "provider", provider.Name, "error", err)
	}
}

func (e *engine) serve(ctx context.Context, client *kube.Client, log *slog.Logger, kind external.Kind, namespaced bool) {
	served := kind.GroupVersionKind(namespaced)
	running := loop.Start(ctx, client, log, loop.Spec{
		Name:         "managed/" + strings.ToLower(served.GroupKind().String()),
		Kind:         served,
		FieldManager: fieldManager,
		Synced:       true,
		Finalizer:    resource.FinalizerManaged,
		Reconcile: func(ctx context.Context, pass *loop.Pass) error {
			return e.activateMissing(e.with(ctx, pass, kind, (*look).reconcile))
		},
		Finalize: func(ctx context.Context, pass *loop.Pass) (done bool, err error) {
			err = e.with(ctx, pass, kind, func(l *look, ctx context.Context) error {
				done, err = l.finalize(ctx)
				return err
			})
			return done, err
		},
		Gone: func(ref kube.Ref) {
			e.wakers.forget(ref)
			e.matched.forget(ref)
		},
	})
	e.wakers.serve(served, running)
	<-ctx.Done()
	running.Stop()
}

// configChanged stands in for read tracking, which would wake every user of a config whenever their
// number in its status changed.
func (e *engine) configChanged(before, after *unstructured.Unstructured) {
	if before != nil && after != nil && !edited(before, after) {
		return
	}
	ref := kube.RefOf(cmp.Or(after, before))
	if after == nil {
		go e.pool.Drop(poolName(ref))
	}
	e.wakers.wake(topic{config: ref})
}

func poolName(ref kube.Ref) string { return ref.Kind.Group + " " + ref.String() }
