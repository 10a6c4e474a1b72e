package kube

import (
	"context"
	"maps"
	"math"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
)

// FirstDraftVersion is above the resourceVersion of every real object.
const FirstDraftVersion = 1 << 62

// A Draft is a copy in memory of what a client sees, with a Client of its own. That one has no way to the API server:
// its writes go to a DraftServer, and its events nowhere. Each kind is copied when it is first read.
type Draft struct {
	Client *Client
	base   *Client
	server DraftServer

	mu sync.Mutex
	// written is keyed without versions, and holds nil for what was removed.
	written map[Ref]*unstructured.Unstructured
}

// A DraftServer does for a Draft what the API server would.
type DraftServer interface {
	// Write stores the outcome by Put or Remove, and returns it.
	Write(ctx context.Context, write Write) (*unstructured.Unstructured, error)
	// Convert returns an object in another version of its kind.
	Convert(object *unstructured.Unstructured, kind schema.GroupVersionKind) *unstructured.Unstructured
}

// NewDraft returns a draft, whose Client must be closed.
func (c *Client) NewDraft(server DraftServer) (*Draft, error) {
	d := &Draft{base: c.Untracked(), server: server, written: map[Ref]*unstructured.Unstructured{}}
	client, err := New(&rest.Config{Host: "http://draft.invalid", Transport: draftTransport{d}})
	if err != nil {
		return nil, err
	}
	client.events.Shutdown()
	client.events = record.NewBroadcaster(record.WithContext(client.lifetime))
	client.discovery, client.draft, d.Client = c.discovery, d, client
	return d, nil
}

// IsDraft reports whether the client's writes stay in memory.
func (c *Client) IsDraft() bool { return c.draft != nil }

// Unversioned returns the name that an object has in every version of its kind.
func (r Ref) Unversioned() Ref {
	r.Kind.Version = ""
	return r
}

// Put stores an object as it is. Its resourceVersion must be higher than any before.
func (d *Draft) Put(object *unstructured.Unstructured) { d.set(RefOf(object), object) }

// Remove takes an object away.
func (d *Draft) Remove(ref Ref) { d.set(ref, nil) }

func (d *Draft) set(ref Ref, object *unstructured.Unstructured) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written[ref.Unversioned()] = object
	for _, store := range d.stores(func(s *store) bool { return s.kind.GroupKind() == ref.Kind.GroupKind() }) {
		d.show(store, ref, object)
	}
}

func (d *Draft) stores(wanted func(*store) bool) (found []*store) {
	d.Client.mu.RLock()
	defer d.Client.mu.RUnlock()
	for _, store := range d.Client.stores {
		if wanted(store) {
			found = append(found, store)
		}
	}
	return found
}

func (d *Draft) show(store *store, ref Ref, object *unstructured.Unstructured) {
	if object != nil && object.GroupVersionKind() != store.kind {
		object = d.server.Convert(object, store.kind)
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	if object == nil {
		store.removeUpTo(store.keyOf(ref.Namespace, ref.Name), math.MaxUint64)
	} else {
		store.put(object)
	}
}

// fill takes the place of a watch.
func (d *Draft) fill(ctx context.Context, store *store) {
	entries, err := d.copyOf(ctx, store.kind)
	if err != nil {
		store.startup.fail(err)
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	store.mu.Lock()
	// No answer to a request is ever ahead of the draft.
	store.entries, store.watched = entries, math.MaxUint64
	store.mu.Unlock()
	for ref, object := range d.written {
		if ref.Kind.GroupKind() == store.kind.GroupKind() {
			d.show(store, ref, object)
		}
	}
	store.startup.succeed()
}

func (d *Draft) copyOf(ctx context.Context, kind schema.GroupVersionKind) (map[objectKey]entry, error) {
	served, err := d.base.AnyVersion(ctx, kind)
	if IsNotServed(err) {
		return map[objectKey]entry{}, nil
	} else if err != nil {
		return nil, err
	}
	source, err := d.base.syncedStore(ctx, served)
	if err != nil {
		return nil, err
	}
	source.mu.RLock()
	entries := maps.Clone(source.entries)
	source.mu.RUnlock()
	for key, copied := range entries {
		if copied.gone {
			delete(entries, key)
		} else if served != kind {
			entries[key] = entry{object: d.server.Convert(copied.object, kind), version: copied.version}
		}
	}
	return entries, nil
}

// Followed returns the objects of a kind that the last run read.
func (t *Tracker) Followed(kind schema.GroupVersionKind) []*unstructured.Unstructured {
	var topics []topic
	t.mu.Lock()
	for topic := range t.following {
		if topic.kind == kind {
			topics = append(topics, topic)
		}
	}
	t.mu.Unlock()
	store := t.client.existingStore(kind)
	if store == nil {
		return nil
	}
	var objects []*unstructured.Unstructured
	for _, topic := range topics {
		if topic.index != nil {
			objects = append(objects, store.lookUp(topic.index, topic.key.name, topic.key.namespace)...)
		} else if object := store.get(topic.key); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}
