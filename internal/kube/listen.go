package kube

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// listenRetry paces the tries at a kind that cannot be looked up, or that is served by something other than a CRD.
const listenRetry = 5 * time.Second

type listener struct {
	changed func(before, after *unstructured.Unstructured)
	dropped func()
}

// Listen calls changed for each object of a kind that exists, and then for each change, until the context ends.
// Before is nil for an object not reported yet, and after for one that is gone. The kind may come and go.
// Changed must not block or use a Client.
func (c *Client) Listen(ctx context.Context, kind schema.GroupVersionKind, changed func(before, after *unstructured.Unstructured)) {
	again := make(chan struct{}, 1)
	signal := func() {
		select {
		case again <- struct{}{}:
		default:
		}
	}
	tracker := c.NewTracker(func(Ref) { signal() })
	defer tracker.Stop()
	for ctx.Err() == nil {
		store, err := tracker.Begin().store(ctx, kind)
		tracker.End()
		if err == nil {
			tracker.Stop()
			c.listenUntilDropped(ctx, store, changed)
			continue
		}
		select {
		case <-again:
		case <-time.After(listenRetry):
		case <-ctx.Done():
		}
	}
}

func (c *Client) listenUntilDropped(ctx context.Context, store *store, changed func(before, after *unstructured.Unstructured)) {
	ctx, dropped := context.WithCancel(ctx)
	defer dropped()
	listener := &listener{changed: changed, dropped: dropped}

	store.mu.Lock()
	store.listeners[listener] = struct{}{}
	for _, entry := range store.entries {
		if !entry.gone {
			changed(nil, entry.object)
		}
	}
	store.mu.Unlock()

	if c.existingStore(store.kind) == store {
		<-ctx.Done()
	}
	store.mu.Lock()
	delete(store.listeners, listener)
	store.mu.Unlock()
}
