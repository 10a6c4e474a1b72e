// Package feed keeps a small digest of every object of one kind, by list and watch.
//
// Unlike the controllers' cache it keeps no objects, works within one namespace, and outlasts being refused.
package feed

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

const (
	pageSize = 500
	// The pause before listing again doubles while the caller is refused. The first is short, since the right to
	// list a new kind comes a moment after the kind.
	firstPause   = 2 * time.Second
	longestPause = time.Minute
)

// A Feed is the digests of one kind's objects. Set the exported fields, and call Run.
type Feed[T comparable] struct {
	Resource dynamic.NamespaceableResourceInterface
	// Namespaces are tried in order, until one may be listed. The empty one means all.
	Namespaces []string
	Selector   string
	Digest     func(*unstructured.Unstructured) T
	// Changed is called after any change to the digests or the state.
	Changed func()
	// Turns, which feeds may share, bounds how many list at once. It may be nil.
	Turns chan struct{}

	mu      sync.RWMutex
	digests map[types.NamespacedName]T
	state   State
}

// State is the outcome of the latest list.
type State struct {
	Tried bool
	// Namespace is the one that was listed, or empty for all.
	Namespace string
	Err       error
}

// State says whether the digests can be relied on.
func (f *Feed[T]) State() State {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.state
}

// AppendTo adds the digests to a list, in no order.
func (f *Feed[T]) AppendTo(list []T) []T {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for _, digest := range f.digests {
		list = append(list, digest)
	}
	return list
}

// Run keeps the feed up to date until the context ends. For a caller who may list but not watch, it polls.
func (f *Feed[T]) Run(ctx context.Context) {
	for refusals := 0; ; {
		pause := firstPause
		state, version := f.refresh(ctx)
		if apierrors.IsForbidden(state.Err) {
			pause, refusals = min(firstPause<<refusals, longestPause), min(refusals+1, 5)
		} else if state.Err == nil {
			f.follow(ctx, state.Namespace, version)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (f *Feed[T]) refresh(ctx context.Context) (state State, version string) {
	if f.Turns != nil {
		f.Turns <- struct{}{}
		defer func() { <-f.Turns }()
	}
	var digests map[types.NamespacedName]T
	state.Tried = true
	for _, state.Namespace = range f.Namespaces {
		if digests, version, state.Err = f.list(ctx, state.Namespace); !apierrors.IsForbidden(state.Err) {
			break
		}
	}
	f.mu.Lock()
	// What was last seen stays while the server cannot be reached, but not once the right to see it has gone.
	if f.state = state; state.Err == nil || apierrors.IsForbidden(state.Err) || apierrors.IsNotFound(state.Err) {
		f.digests = digests
	}
	f.mu.Unlock()
	f.Changed()
	return state, version
}

func (f *Feed[T]) list(ctx context.Context, namespace string) (map[types.NamespacedName]T, string, error) {
	digests := map[types.NamespacedName]T{}
	for options := (metav1.ListOptions{LabelSelector: f.Selector, Limit: pageSize}); ; {
		page, err := f.Resource.Namespace(namespace).List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		for i := range page.Items {
			digests[keyOf(&page.Items[i])] = f.Digest(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return digests, page.GetResourceVersion(), nil
		}
	}
}

// follow returns once it cannot go on without a new list.
func (f *Feed[T]) follow(ctx context.Context, namespace, version string) {
	for ctx.Err() == nil {
		began := time.Now()
		events, err := f.Resource.Namespace(namespace).Watch(ctx, metav1.ListOptions{LabelSelector: f.Selector, ResourceVersion: version, AllowWatchBookmarks: true})
		if err != nil {
			return
		}
		for event := range events.ResultChan() {
			object, isObject := event.Object.(*unstructured.Unstructured)
			if !isObject || event.Type == watch.Error {
				events.Stop()
				return
			}
			if version = object.GetResourceVersion(); event.Type != watch.Bookmark && f.take(event.Type, object) {
				f.Changed()
			}
		}
		if events.Stop(); time.Since(began) < firstPause {
			return
		}
	}
}

func (f *Feed[T]) take(change watch.EventType, object *unstructured.Unstructured) (changed bool) {
	key, digest := keyOf(object), f.Digest(object)
	f.mu.Lock()
	defer f.mu.Unlock()
	before, had := f.digests[key]
	if change == watch.Deleted {
		delete(f.digests, key)
		return had
	}
	f.digests[key] = digest
	return !had || before != digest
}

func keyOf(object *unstructured.Unstructured) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
