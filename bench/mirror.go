package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/monoplane/monoplane/api/crossplane"
)

const byController = "controller"

// A seen is what a mirror keeps of an object.
type seen struct {
	metav1.ObjectMeta
	controller string
	ready      bool
	data       map[string]string
}

// A mirror follows the objects of one kind in one namespace, by watch.
type mirror struct {
	dynamic.ResourceInterface
	objects cache.Indexer
}

// changes wakes whoever waits for something to show in some mirrors.
type changes struct {
	mu   sync.Mutex
	next chan struct{}
}

func (c *changes) announce(any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}

func (c *changes) coming() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}

// await returns once done has held for each name.
func (c *changes) await(ctx context.Context, state string, done func(name string) bool, names ...string) error {
	for left := names; len(left) > 0; {
		changed := c.coming()
		if done(left[0]) {
			left = left[1:]
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("%d of %d are not %s, such as %s: %w", len(slices.DeleteFunc(slices.Clone(left), done)), len(names), state, left[0], ctx.Err())
		}
	}
	return nil
}

// mirror waits until a kind is served, and follows it until the context ends.
func (c *changes) mirror(ctx context.Context, resource dynamic.ResourceInterface) (*mirror, error) {
	for {
		_, err := resource.List(ctx, metav1.ListOptions{})
		if err == nil {
			break
		}
		if sleep(ctx, 20*time.Millisecond) != nil {
			return nil, err
		}
	}
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		},
		WatchFuncWithContext: resource.Watch,
	}, &object{}, 0, cache.Indexers{byController: func(item any) ([]string, error) { return []string{item.(*seen).controller}, nil }})
	if err := informer.SetTransform(summarize); err != nil {
		return nil, err
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: c.announce, UpdateFunc: func(_, item any) { c.announce(item) }, DeleteFunc: c.announce}
	if _, err := informer.AddEventHandler(handler); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, ctx.Err()
	}
	return &mirror{ResourceInterface: resource, objects: informer.GetIndexer()}, nil
}

func summarize(item any) (any, error) {
	o, whole := item.(*object)
	if !whole {
		return item, nil
	}
	summary := &seen{
		ObjectMeta: metav1.ObjectMeta{Name: o.GetName(), ResourceVersion: o.GetResourceVersion()},
		ready:      crossplane.ConditionOf(o.Object, crossplane.TypeReady).IsTrue(),
	}
	if controller := metav1.GetControllerOfNoCopy(o); controller != nil {
		summary.controller = controller.Name
	}
	summary.data, _, _ = unstructured.NestedStringMap(o.Object, "data")
	return summary, nil
}

// get returns nil for an object that does not exist.
func (m *mirror) get(name string) *seen {
	item, _, _ := m.objects.GetByKey(name) // It never fails.
	found, _ := item.(*seen)
	return found
}

func (m *mirror) ready(name string) bool {
	found := m.get(name)
	return found != nil && found.ready
}

func (m *mirror) controlledBy(name string) (children []*seen) {
	items, _ := m.objects.ByIndex(byController, name) // It fails only for an unknown index.
	for _, item := range items {
		children = append(children, item.(*seen))
	}
	return children
}
