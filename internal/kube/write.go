package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/jsontree"
)

// Create stores a new object.
func (c *Client) Create(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.write(ctx, http.MethodPost, RefOf(object), onOneLine(object.Object), func(r *rest.Request) *rest.Request { return r })
}

// Update replaces an object, but for its status. It fails with a conflict if the object changed since it was read.
func (c *Client) Update(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.update(ctx, object)
}

// UpdateStatus replaces an object's status. It fails with a conflict if the object changed since it was read.
func (c *Client) UpdateStatus(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.update(ctx, object, "status")
}

func (c *Client) update(ctx context.Context, object *unstructured.Unstructured, subresource ...string) (*unstructured.Unstructured, error) {
	updated, err := c.write(ctx, http.MethodPut, RefOf(object), onOneLine(object.Object), func(r *rest.Request) *rest.Request {
		return r.Name(object.GetName()).SubResource(subresource...)
	})
	if apierrors.IsConflict(err) {
		// Refreshed now, the cache spares the caller's next try the same conflict. If this fails, the watch catches up.
		_, _ = c.GetLive(ctx, RefOf(object))
	}
	return updated, err
}

// Apply is a forced server-side apply. A UID or resourceVersion in the object is a precondition.
func (c *Client) Apply(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.write(ctx, http.MethodPatch, RefOf(object), onManyLines(object.Object), func(r *rest.Request) *rest.Request {
		return r.Name(object.GetName()).SetHeader("Content-Type", string(types.ApplyYAMLPatchType)).Param("force", "true")
	})
}

// Patch applies a JSON merge patch. A metadata.uid or metadata.resourceVersion in it is a precondition.
func (c *Client) Patch(ctx context.Context, ref Ref, patch map[string]any) (*unstructured.Unstructured, error) {
	return c.write(ctx, http.MethodPatch, ref, onOneLine(patch), func(r *rest.Request) *rest.Request {
		return r.Name(ref.Name).SetHeader("Content-Type", string(types.MergePatchType))
	})
}

// Delete deletes this very object, never a later one of the same name. It returns the object if finalizers keep it
// for now, and nil if it is gone.
func (c *Client) Delete(ctx context.Context, object *unstructured.Unstructured, propagation metav1.DeletionPropagation) (*unstructured.Unstructured, error) {
	return c.delete(ctx, object, propagation, nil)
}

// DeleteUnchanged is Delete for a decision that rests on the object's content: it fails with a conflict if the
// object changed since it was read.
func (c *Client) DeleteUnchanged(ctx context.Context, object *unstructured.Unstructured, propagation metav1.DeletionPropagation) (*unstructured.Unstructured, error) {
	return c.delete(ctx, object, propagation, new(object.GetResourceVersion()))
}

func (c *Client) delete(ctx context.Context, object *unstructured.Unstructured, propagation metav1.DeletionPropagation, version *string) (*unstructured.Unstructured, error) {
	ref, uid := RefOf(object), object.GetUID()
	store, err := c.syncedStore(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	options, err := json.Marshal(metav1.DeleteOptions{
		TypeMeta:      metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"},
		Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: version}, PropagationPolicy: &propagation,
	})
	if err != nil {
		return nil, err
	}
	end, err := c.beginWrite(ctx, store, ref)
	if err != nil {
		return nil, err
	}
	defer end()
	answer, err := decodeResult(c.request(http.MethodDelete, store.mapping, ref.Namespace).Name(ref.Name).Body(options).Do(ctx))
	switch {
	case err != nil && !isObjectNotFound(err) && !isOtherUID(err):
		return nil, err
	case err == nil && answer.GetDeletionTimestamp() != nil && !IsGone(answer):
		c.remember(store, answer)
		return answer, nil
	}
	c.forget(store, object)
	return nil, nil
}

// IsLostRace reports whether a write failed its precondition. Admission's refusals may be conflicts too, but they
// name no object.
func IsLostRace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsConflict(status) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Name != ""
}

func isOtherUID(err error) bool {
	return IsLostRace(err) && strings.Contains(strings.ToLower(err.Error()), "uid in ")
}

type encoder func() ([]byte, error)

func onOneLine(content map[string]any) encoder {
	return func() ([]byte, error) { return json.Marshal(content) }
}

// onManyLines is for an apply, which the server parses as YAML. That parser holds all the tokens of a line at once.
func onManyLines(content map[string]any) encoder {
	return func() ([]byte, error) { return json.MarshalIndent(content, "", "") }
}

func (c *Client) write(ctx context.Context, verb string, ref Ref, encode encoder, shape func(*rest.Request) *rest.Request) (*unstructured.Unstructured, error) {
	store, err := c.syncedStore(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	body, err := encode()
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", ref, err)
	}
	if ref.Name != "" {
		c.tracker.follow(topic{kind: ref.Kind, key: store.keyOf(ref.Namespace, ref.Name)})
	}
	end, err := c.beginWrite(ctx, store, ref)
	if err != nil {
		return nil, err
	}
	defer end()
	// By default the server parses the body once more, for warnings that nobody here reads.
	request := c.request(verb, store.mapping, ref.Namespace).Param("fieldManager", c.manager).Param("fieldValidation", metav1.FieldValidationIgnore)
	return c.send(ctx, store, shape(request.Body(body)))
}

func (c *connection) request(verb string, mapping Mapping, namespace string) *rest.Request {
	return c.rest.Verb(verb).AbsPath(pathOf(mapping.Resource.GroupVersion())).
		NamespaceIfScoped(namespace, mapping.Namespaced).Resource(mapping.Resource.Resource).
		SetHeader("Accept", "application/json").SetHeader("Content-Type", "application/json")
}

// send makes a request that is answered with an object, which counts as observed from then on.
func (c *Client) send(ctx context.Context, store *store, request *rest.Request) (*unstructured.Unstructured, error) {
	do := func() (*unstructured.Unstructured, error) { return decodeResult(request.Do(ctx)) }
	if c.IsDraft() {
		do = func() (*unstructured.Unstructured, error) { return doOnDraft(ctx, request) }
	}
	object, err := do()
	if err != nil {
		return nil, err
	}
	if IsGone(object) {
		c.forget(store, object)
	} else {
		c.remember(store, object)
	}
	return object, nil
}

func (c *Client) remember(store *store, object *unstructured.Unstructured) {
	c.tracker.saw(change{ref: RefOf(object), version: versionOf(object)})
	store.putAhead(object)
}

func (c *Client) forget(store *store, object *unstructured.Unstructured) {
	c.tracker.saw(change{ref: RefOf(object), gone: true})
	store.removeAhead(object)
}

func decodeResult(result rest.Result) (*unstructured.Unstructured, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	content, err := jsontree.Unmarshal(body)
	if err != nil {
		return nil, fmt.Errorf("cannot decode the API server's answer: %w", err)
	}
	return &unstructured.Unstructured{Object: content}, nil
}

// IsGone reports whether the API server removes an object in this state at once.
func IsGone(object *unstructured.Unstructured) bool {
	if object.GetDeletionTimestamp() == nil || len(object.GetFinalizers()) > 0 || object.GroupVersionKind() == NamespaceKind {
		return false
	}
	grace := object.GetDeletionGracePeriodSeconds()
	return grace == nil || *grace == 0
}
