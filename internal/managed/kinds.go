package managed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// serveKinds keeps the loops of the provider's current kinds running until the context ends, and then waits for them.
func (e *engine) serveKinds(ctx context.Context, client *kube.Client, log *slog.Logger) {
	served := map[schema.GroupKind]bool{}
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		kinds, changed := e.provider.CurrentKinds()
		e.graph.Follow(kinds)
		for _, kind := range kinds {
			if !served[kind.GroupKind()] {
				served[kind.GroupKind()] = true
				running.Go(func() { e.serveKind(ctx, client, log, kind) })
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (e *engine) serveKind(ctx context.Context, client *kube.Client, log *slog.Logger, kind external.Kind) {
	var running sync.WaitGroup
	for _, namespaced := range kind.Scopes() {
		running.Go(func() { e.serve(ctx, client, log, kind, namespaced) })
		running.Go(func() { measure(ctx, client, kind.GroupVersionKind(namespaced)) })
	}
	running.Wait()
}

// activateMissing asks for the kind that a look failed for want of. The look is run again once that is served.
func (e *engine) activateMissing(err error) error {
	if missing, found := errors.AsType[*kube.NotServedError](err); found && e.Activate != nil {
		if provider := e.Activate(missing.Kind.GroupKind()); provider != "" {
			return fmt.Errorf("%w; it is being activated by %s", err, provider)
		}
	}
	return err
}
