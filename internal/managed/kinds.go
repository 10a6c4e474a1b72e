package managed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// A service is the loops of one kind.
type service struct {
	// stop is nil once it has been called.
	stop    context.CancelFunc
	stopped chan struct{}
}

// serveKinds keeps the loops of the provider's current kinds running until the context ends, and then waits for them.
func (e *engine) serveKinds(ctx context.Context, client *kube.Client, log *slog.Logger) {
	services := map[schema.GroupKind]service{}
	var running sync.WaitGroup
	defer running.Wait()
	for ctx.Err() == nil {
		kinds, changed := e.provider.CurrentKinds()
		e.graph.Follow(kinds)
		for name, s := range services {
			if s.stop != nil && !slices.ContainsFunc(kinds, func(kind external.Kind) bool { return kind.GroupKind() == name }) {
				s.stop()
				services[name] = service{stopped: s.stopped}
			}
		}
		for _, kind := range kinds {
			former := services[kind.GroupKind()]
			if former.stop != nil {
				continue
			}
			ctx, stop := context.WithCancel(ctx)
			stopped := make(chan struct{})
			services[kind.GroupKind()] = service{stop, stopped}
			running.Go(func() {
				defer close(stopped)
				if former.stopped != nil {
					<-former.stopped // Looks at one resource must not overlap.
				}
				e.serveKind(ctx, client, log, kind)
			})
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
