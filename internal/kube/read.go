package kube

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Get returns the cached object, or nil if the cache has none. Another writer's object may not have arrived yet:
// where absence matters, use GetConfirmed. The namespace of a cluster-scoped kind is ignored.
// An object that a watch brought soon after its kind's schema changed is read from the API server once more.
func (c *Client) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	key := store.keyOf(ref.Namespace, ref.Name)
	c.tracker.follow(topic{kind: ref.Kind, key: key})
	if cached := store.entry(key); !cached.doubtful {
		return cached.present(), nil
	}
	live, err := c.GetLive(ctx, ref)
	if live != nil {
		store.confirm(live)
	}
	return live, err
}

// GetConfirmed is Get, but returns nil only if the API server itself says that there is no such object.
func (c *Client) GetConfirmed(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	if object, err := c.Get(ctx, ref); object != nil || err != nil {
		return object, err
	}
	return c.GetLive(ctx, ref)
}

// GetLive asks the API server, and returns nil if there is no such object.
func (c *Client) GetLive(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	c.tracker.follow(topic{kind: ref.Kind, key: store.keyOf(ref.Namespace, ref.Name)})
	// What is news wakes the reader too, who may have acted on the cached object before.
	object, err := c.Untracked().send(ctx, store, c.request(http.MethodGet, store.mapping, ref.Namespace).Name(ref.Name))
	if isObjectNotFound(err) {
		return nil, nil
	}
	return object, err
}

// isObjectNotFound tells a missing object from a 404 for the whole path, which says nothing about the object.
func isObjectNotFound(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

// List returns the cached objects that have all the labels, sorted by namespace and name.
// An empty namespace means all of them.
func (c *Client) List(ctx context.Context, kind schema.GroupVersionKind, namespace string, labels map[string]string) ([]*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, kind)
	if err != nil {
		return nil, err
	}
	if !store.mapping.Namespaced {
		namespace = ""
	}
	index, value := everything, ""
	if len(labels) > 0 {
		index, value = byLabel, store.rarestLabel(labels)
	}
	return slices.DeleteFunc(c.lookUp(store, index, value, namespace), func(object *unstructured.Unstructured) bool {
		return !hasLabels(object, labels)
	}), nil
}

// ListByIndex returns the cached objects for which the index gives the value, sorted by namespace and name.
func (c *Client) ListByIndex(ctx context.Context, kind schema.GroupVersionKind, index *Index, value string) ([]*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, kind)
	if err != nil {
		return nil, err
	}
	return c.lookUp(store, index, value, ""), nil
}

func (c *Client) lookUp(store *store, index *Index, value, namespace string) []*unstructured.Unstructured {
	c.tracker.follow(topic{kind: store.kind, index: index, key: objectKey{namespace: namespace, name: value}})
	return store.lookUp(index, value, namespace)
}

// ListConfirmed is List for all objects of a kind, but returns none only if the API server itself says so.
func (c *Client) ListConfirmed(ctx context.Context, kind schema.GroupVersionKind) ([]*unstructured.Unstructured, error) {
	if objects, err := c.List(ctx, kind, "", nil); len(objects) > 0 || err != nil {
		return objects, err
	}
	return c.CatchUp(ctx, kind, "")
}

// CatchUp asks the API server for the objects that match a selector, so that the cache has them before the watch brings them.
func (c *Client) CatchUp(ctx context.Context, kind schema.GroupVersionKind, labelSelector string) ([]*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, kind)
	if err != nil {
		return nil, err
	}
	objects, err := c.ListLive(ctx, kind, labelSelector, 0)
	for _, object := range objects {
		store.putAhead(object)
	}
	return objects, err
}

// ListLive asks the API server for at most limit objects of a kind, in every namespace; zero means no limit.
// It is not tracked, so nobody may wait for what it returns to go.
func (c *Client) ListLive(ctx context.Context, kind schema.GroupVersionKind, labelSelector string, limit int64) ([]*unstructured.Unstructured, error) {
	mapping, err := c.Mapping(ctx, kind)
	if err != nil {
		return nil, err
	}
	list, err := c.list(ctx, kind, mapping, metav1.ListOptions{LabelSelector: labelSelector, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", mapping.Resource.GroupResource(), err)
	}
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return sorted(objects), nil
}

// SecretData returns the decoded data of a Secret, and nothing for a nil one.
func SecretData(secret *unstructured.Unstructured) map[string][]byte {
	if secret == nil {
		return nil
	}
	encoded, _ := secret.Object["data"].(map[string]any)
	data := make(map[string][]byte, len(encoded))
	for key, value := range encoded {
		text, _ := value.(string)
		data[key], _ = base64.StdEncoding.DecodeString(text) // The API server encoded it.
	}
	return data
}

func hasLabels(object *unstructured.Unstructured, want map[string]string) bool {
	labels := labelsOf(object)
	for key, value := range want {
		if labels[key] != value {
			return false
		}
	}
	return true
}

func labelsOf(object *unstructured.Unstructured) map[string]any {
	metadata, _ := object.Object["metadata"].(map[string]any)
	labels, _ := metadata["labels"].(map[string]any)
	return labels
}

func sorted(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}
