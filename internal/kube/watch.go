package kube

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

const (
	// newKindGrace is how long a kind may answer "not found" or "forbidden" after its CRD says that it is established.
	newKindGrace = 5 * time.Second
	rightsPause  = 200 * time.Millisecond
	// oldSchemaGrace is how long the API server may keep up a watch that began just before it took up a new schema.
	oldSchemaGrace = 15 * time.Second
)

// startup is the outcome of a store's first list. Readers wait for it, since a cold cache must not read as empty.
type startup struct {
	settled chan struct{}
	once    sync.Once
	mu      sync.RWMutex
	synced  bool
	err     error
}

// succeed reports whether readers have been turned away before.
func (s *startup) succeed() (recovered bool) {
	s.mu.Lock()
	recovered, s.synced, s.err = s.err != nil, true, nil
	s.mu.Unlock()
	s.once.Do(func() { close(s.settled) })
	return recovered
}

func (s *startup) fail(err error) {
	s.mu.Lock()
	if !s.synced {
		s.err = err
	}
	s.mu.Unlock()
	s.once.Do(func() { close(s.settled) })
}

func (s *startup) wait(ctx context.Context) error {
	select {
	case <-s.settled:
	default:
		select {
		case <-s.settled:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.err
}

func (c *Client) syncedStore(ctx context.Context, kind schema.GroupVersionKind) (*store, error) {
	store, err := c.store(ctx, kind)
	if err != nil {
		return nil, err
	}
	if err := store.startup.wait(ctx); err != nil {
		// The right to list a new kind may come a moment after the kind. The reader is woken once it has.
		if c.tracker.follow(topic{kind: kind}); store.startup.wait(ctx) == nil {
			return store, nil
		}
		return nil, fmt.Errorf("cannot list %s: %w", store.mapping.Resource.GroupResource(), err)
	}
	return store, nil
}

func (c *connection) existingStore(kind schema.GroupVersionKind) *store {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.stores[kind]
}

func (c *Client) store(ctx context.Context, kind schema.GroupVersionKind) (*store, error) {
	if store := c.existingStore(kind); store != nil {
		return store, nil
	}
	mapping, err := c.Mapping(ctx, kind)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	store, found := c.stores[kind]
	if !found {
		store = newStore(kind, mapping, &c.topics)
		if kind == CRDKind {
			store.listeners[&listener{changed: c.crdChanged}] = struct{}{}
		}
		c.stores[kind] = store
		c.startWatching(store)
	}
	c.mu.Unlock()
	if !found && mapping.crd != "" {
		// The CRD may have gone since it was read, when there was no store yet to be dropped with it.
		if _, served := servedBy(c.existingStore(CRDKind).get(objectKey{name: mapping.crd}), kind); !served {
			c.dropStore(store)
		}
	}
	return store, nil
}

func (c *connection) startWatching(store *store) {
	ctx, cancel := context.WithCancel(c.lifetime)
	store.stop = cancel
	if c.draft != nil {
		go c.draft.fill(ctx, store)
		return
	}
	go func() {
		for ctx.Err() == nil {
			var reflecting sync.WaitGroup
			sameSchema, schemaChanged := context.WithCancel(ctx)
			reflecting.Go(func() { c.reflector(store).RunWithContext(sameSchema) })
			select {
			case <-store.relist:
			case <-ctx.Done():
			}
			schemaChanged()
			reflecting.Wait()
		}
		store.startup.fail(context.Canceled)
	}()
}

func (c *connection) reflector(store *store) *cache.Reflector {
	started := time.Now()
	var watches atomic.Int64
	var firstExpires atomic.Pointer[time.Time]
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Never an older view than the last one, as "0" would allow.
			options.ResourceVersion = ""
			list, err := c.list(ctx, store.kind, store.mapping, options)
			// In a cluster, the role for a new kind follows the kind. That is nothing to warn of.
			for apierrors.IsForbidden(err) && store.mapping.crd != "" && time.Since(started) < newKindGrace {
				time.Sleep(rightsPause)
				list, err = c.list(ctx, store.kind, store.mapping, options)
			}
			if err != nil && ctx.Err() == nil && (!apierrors.IsNotFound(err) || time.Since(started) > newKindGrace) {
				store.startup.fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			// The first watch may have begun just before the API server took up a new schema, and been ended for that.
			// One that ran its full time was not, and listing a large kind again would hold up its events for seconds.
			switch count := watches.Add(1); {
			case count == 1:
				firstExpires.Store(new(time.Now().Add(time.Duration(ptr.Deref(options.TimeoutSeconds, math.MaxInt32)) * time.Second)))
			case count == 2 && store.mapping.crd != "" && time.Now().Before(*firstExpires.Load()):
				return nil, apierrors.NewResourceExpired("the kind's schema may have changed")
			}
			return c.watch(ctx, store.mapping, options)
		},
	}
	return cache.NewReflectorWithOptions(listThenWatch{source}, &unstructured.Unstructured{}, store, cache.ReflectorOptions{
		Name:    store.kind.String(),
		Backoff: &wait.Backoff{Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 2 * time.Second},
	})
}

// listThenWatch opts out of streamed lists, which wait a second for a new kind's watch cache and hide their errors.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// crdChanged drops the stores of the versions that a CRD no longer serves. The others list again if its spec changed:
// an open watch goes on pruning by the old schema, and an object written back from it would lose the added fields.
func (c *connection) crdChanged(before, after *unstructured.Unstructured) {
	if before == nil {
		return
	}
	var dropped []*store
	c.mu.RLock()
	for kind, store := range c.stores {
		if store.mapping.crd != before.GetName() {
			continue
		}
		if _, served := servedBy(after, kind); !served || after.GetUID() != before.GetUID() {
			dropped = append(dropped, store)
		} else if after.GetGeneration() != before.GetGeneration() {
			store.doubtUntil.Store(time.Now().Add(oldSchemaGrace).UnixNano())
			select {
			case store.relist <- struct{}{}:
			default:
			}
		}
	}
	c.mu.RUnlock()
	for _, store := range dropped {
		c.dropStore(store)
	}
}

func (c *connection) dropStore(store *store) {
	c.mu.Lock()
	current := c.stores[store.kind] == store
	if current {
		delete(c.stores, store.kind)
	}
	c.mu.Unlock()
	if !current {
		return
	}
	store.startup.fail(&NotServedError{Kind: store.kind})
	store.stop()
	c.topics.publishKind(store.kind)
	store.mu.RLock()
	defer store.mu.RUnlock()
	for listener := range store.listeners {
		listener.dropped()
	}
}
