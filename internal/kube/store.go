package kube

import (
	"context"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type objectKey struct{ namespace, name string }

// An entry that is gone stays until the watch reports the deletion, so that earlier events cannot bring it back.
type entry struct {
	object  *unstructured.Unstructured
	version uint64
	gone    bool
	// doubtful is set for what a watch brought soon after a change of schema. It may have pruned by the old one.
	doubtful bool
}

// A store caches one kind. A watch fills it, and the answers to our own requests may run ahead of that watch.
type store struct {
	kind    schema.GroupVersionKind
	mapping Mapping
	topics  *topics
	stop    context.CancelFunc
	relist  chan struct{}
	startup startup
	// doubtUntil is in Unix nanoseconds.
	doubtUntil atomic.Int64

	mu        sync.RWMutex
	entries   map[objectKey]entry
	indexes   map[*Index]indexed
	watched   uint64 // The watch has reported everything up to this version.
	listeners map[*listener]struct{}
}

func newStore(kind schema.GroupVersionKind, mapping Mapping, topics *topics) *store {
	return &store{
		kind: kind, mapping: mapping, topics: topics, relist: make(chan struct{}, 1), startup: startup{settled: make(chan struct{})},
		entries: map[objectKey]entry{}, indexes: map[*Index]indexed{}, listeners: map[*listener]struct{}{},
	}
}

func (s *store) keyOf(namespace, name string) objectKey {
	if !s.mapping.Namespaced {
		namespace = ""
	}
	return objectKey{namespace: namespace, name: name}
}

func (s *store) get(key objectKey) *unstructured.Unstructured { return s.entry(key).present() }

func (s *store) entry(key objectKey) entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.entries[key]
}

// confirm takes what the API server has just said of an object that the watch has brought already.
func (s *store) confirm(object *unstructured.Unstructured) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.correct(object)
}

// correct replaces an entry of the same version, which a new schema prunes and defaults differently.
func (s *store) correct(object *unstructured.Unstructured) {
	key := keyOfObject(object)
	old := s.entries[key]
	switch {
	case old.present() == nil || old.version != versionOf(object):
	case reflect.DeepEqual(old.object, object):
		s.entries[key] = entry{object: old.object, version: old.version}
	default:
		s.entries[key] = entry{object: object, version: old.version}
		s.changed(key, old.object, object)
	}
}

func (e entry) present() *unstructured.Unstructured {
	if e.gone {
		return nil
	}
	return e.object
}

// putAhead takes the answer to a request, unless the watch has passed it: the object may have been deleted since.
func (s *store) putAhead(object *unstructured.Unstructured) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if versionOf(object) > s.watched {
		s.put(object)
	}
}

// removeAhead hides an object that a request found to be gone.
func (s *store) removeAhead(object *unstructured.Unstructured) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOfObject(object)
	if old := s.entries[key]; old.present() != nil && old.object.GetUID() == object.GetUID() {
		s.entries[key] = entry{object: old.object, version: old.version, gone: true}
		s.changed(key, old.object, nil)
	}
}

func (s *store) put(object *unstructured.Unstructured) {
	key, version := keyOfObject(object), versionOf(object)
	old := s.entries[key]
	if old.object != nil && (old.version >= version || old.gone && old.object.GetUID() == object.GetUID()) {
		return
	}
	s.entries[key] = entry{object: object, version: version}
	s.changed(key, old.present(), object)
}

// removeUpTo drops an object that was absent at a version, unless it has been made again since.
func (s *store) removeUpTo(key objectKey, version uint64) {
	old, found := s.entries[key]
	if !found || old.version > version {
		return
	}
	delete(s.entries, key)
	if !old.gone {
		s.changed(key, old.object, nil)
	}
}

// changed updates the indexes and tells everyone who read the object, or a list that it was or is in.
func (s *store) changed(key objectKey, before, after *unstructured.Unstructured) {
	event := change{ref: Ref{Kind: s.kind, Namespace: key.namespace, Name: key.name}, gone: after == nil}
	if after != nil {
		event.version = versionOf(after)
	}
	affected := []topic{{kind: s.kind, key: key}}
	for index, values := range s.indexes {
		for _, value := range values.move(index, key, before, after) {
			affected = append(affected, topic{kind: s.kind, index: index, key: objectKey{name: value}})
			if key.namespace != "" {
				affected = append(affected, topic{kind: s.kind, index: index, key: objectKey{namespace: key.namespace, name: value}})
			}
		}
	}
	s.topics.publish(affected, event)
	for listener := range s.listeners {
		listener.changed(before, after)
	}
}

// Add implements cache.ReflectorStore.
func (s *store) Add(object any) error { return s.Update(object) }

// Update implements cache.ReflectorStore.
func (s *store) Update(item any) error {
	object := item.(*unstructured.Unstructured)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(object)
	if key := keyOfObject(object); s.entries[key].object == object && time.Now().UnixNano() < s.doubtUntil.Load() {
		s.entries[key] = entry{object: object, version: versionOf(object), doubtful: true}
	}
	s.watched = max(s.watched, versionOf(object))
	return nil
}

// Delete implements cache.ReflectorStore.
func (s *store) Delete(item any) error {
	object := item.(*unstructured.Unstructured)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeUpTo(keyOfObject(object), versionOf(object))
	s.watched = max(s.watched, versionOf(object))
	return nil
}

// Replace implements cache.ReflectorStore.
func (s *store) Replace(items []any, resourceVersion string) error {
	version := parseVersion(resourceVersion)
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := make(map[objectKey]bool, len(items))
	for _, item := range items {
		object := item.(*unstructured.Unstructured)
		key := keyOfObject(object)
		listed[key] = true
		s.correct(object)
		s.put(object)
	}
	for key := range s.entries {
		if !listed[key] {
			s.removeUpTo(key, version)
		}
	}
	s.watched = max(s.watched, version)
	if s.startup.succeed() {
		s.topics.publishKind(s.kind)
	}
	return nil
}

// Resync implements cache.ReflectorStore.
func (s *store) Resync() error { return nil }

func keyOfObject(object *unstructured.Unstructured) objectKey {
	return objectKey{namespace: object.GetNamespace(), name: object.GetName()}
}

func versionOf(object *unstructured.Unstructured) uint64 {
	return parseVersion(object.GetResourceVersion())
}

// Kubernetes promises that the versions of one resource are increasing integers.
func parseVersion(resourceVersion string) uint64 {
	version, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return version
}
