package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/monoplane/monoplane/internal/kube"
)

// Write implements kube.DraftServer. Only applies keep track of who manages a field.
func (w *World) Write(ctx context.Context, write kube.Write) (*unstructured.Unstructured, error) {
	given, ref := &unstructured.Unstructured{Object: write.Content}, write.Ref
	if write.Verb == kube.VerbCreate {
		ref.Name = given.GetName()
	}
	resource := schema.GroupResource{Group: ref.Kind.Group, Resource: ref.Kind.Kind}
	conflict := func() error {
		return apierrors.NewConflict(resource, ref.Name, errors.New("the object has been modified"))
	}
	if ctx.Value(frozenKey{}) != nil {
		return nil, conflict()
	}
	defer w.lock(ref)()
	before, err := w.Client.Get(ctx, ref)
	switch version := given.GetResourceVersion(); {
	case err != nil:
		return nil, err
	case before != nil && write.Verb == kube.VerbCreate:
		return nil, apierrors.NewAlreadyExists(resource, ref.Name)
	case before != nil && version != "" && version != before.GetResourceVersion():
		return nil, conflict()
	case before == nil && write.Verb != kube.VerbCreate && write.Verb != kube.VerbApply:
		return nil, apierrors.NewNotFound(resource, ref.Name)
	case before == nil:
		if err := w.CheckNamespace(ctx, ref.Namespace); err != nil {
			return nil, err
		}
	}
	after, err := w.outcome(ctx, write, before, given)
	if err != nil {
		return nil, err
	}
	return w.commit(ctx, write.Verb, before, after), nil
}

// CheckNamespace fails if a namespace is named and does not exist.
func (w *World) CheckNamespace(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	namespace, err := w.Client.Get(ctx, kube.Ref{Kind: kube.NamespaceKind, Name: name})
	if namespace == nil && err == nil {
		return apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, name)
	}
	return err
}

func (w *World) outcome(ctx context.Context, write kube.Write, before, given *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	switch write.Verb {
	case kube.VerbCreate:
		return given, nil
	case kube.VerbApply:
		return w.Applied(ctx, write.Manager, before, given)
	case kube.VerbUpdate:
		if _, has := metadataOf(given)["managedFields"]; !has {
			keep(metadataOf(given), metadataOf(before), "managedFields")
		}
		keep(given.Object, before.Object, "status")
		return given, nil
	case kube.VerbUpdateStatus:
		after := shallow(before)
		keep(after.Object, given.Object, "status")
		return after, nil
	case kube.VerbPatch:
		return patched(before, given)
	case kube.VerbDelete:
		after := shallow(before)
		after.SetDeletionTimestamp(new(metav1.Now()))
		if !w.options.Finalized(before.GroupVersionKind().GroupKind()) {
			after.SetFinalizers(nil)
		}
		return after, nil
	}
	return nil, fmt.Errorf("a preview cannot %s %s", write.Verb, write.Ref)
}

func keep(into, from map[string]any, field string) {
	if into[field] = from[field]; into[field] == nil {
		delete(into, field)
	}
}

// shallow returns a copy whose own fields, and those of its metadata, may be set.
func shallow(object *unstructured.Unstructured) *unstructured.Unstructured {
	content := maps.Clone(object.Object)
	content["metadata"] = maps.Clone(metadataOf(object))
	return &unstructured.Unstructured{Object: content}
}

func patched(before, patch *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	original, err := json.Marshal(before.Object)
	if err != nil {
		return nil, err
	}
	changes, err := json.Marshal(patch.Object)
	if err != nil {
		return nil, err
	}
	merged, err := jsonpatch.MergePatch(original, changes)
	if err != nil {
		return nil, err
	}
	after := &unstructured.Unstructured{}
	return after, json.Unmarshal(merged, &after.Object)
}
