package seed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/monoplane/monoplane/internal/gather"
)

const fieldManager = "monoplane-up"

// A waitError names what is missing for now.
type waitError string

func (e waitError) Error() string { return string(e) }

// An applier talks to the API server directly: a cache would go on watching every kind that a manifest names.
type applier struct {
	client dynamic.Interface
	mapper *restmapper.DeferredDiscoveryRESTMapper
	record *record
	// activate is told of each kind that is waited for.
	activate gather.Activator
}

func newApplier(config *rest.Config, recordFile string, activate gather.Activator) (*applier, error) {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	record, err := takeRecord(recordFile)
	return &applier{client: client, mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kinds)), record: record, activate: activate}, err
}

// apply makes the stored object match the manifest, and reports whether that changed it.
func (a *applier) apply(ctx context.Context, object *unstructured.Unstructured) (bool, error) {
	resource, err := a.locate(ctx, object)
	if err != nil {
		return false, err
	}
	if err := Normalise(object); err != nil {
		return false, err
	}
	body, err := object.MarshalJSON()
	if err != nil {
		return false, err
	}
	live, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		live = &unstructured.Unstructured{}
	case err != nil:
		return false, passing(err)
	case live.GetDeletionTimestamp() != nil:
		return false, waitError("the earlier object of that name to be deleted")
	case a.record.has(live.GetUID(), body) && holds(live.Object, object.Object):
		a.record.add(live.GetUID(), body)
		return false, nil
	}
	applied, err := resource.Patch(ctx, object.GetName(), types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: fieldManager, Force: new(true), FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return false, passing(err)
	}
	a.record.add(applied.GetUID(), body)
	return applied.GetResourceVersion() != live.GetResourceVersion(), nil
}

// locate finds where an object is served, and gives it the namespace that its kind calls for.
func (a *applier) locate(ctx context.Context, object *unstructured.Unstructured) (dynamic.ResourceInterface, error) {
	kind := object.GroupVersionKind()
	mapping, err := a.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return nil, waitError(fmt.Sprintf("kind %s in %s: %s", kind.Kind, kind.GroupVersion(), a.adviceFor(kind.GroupKind())))
	} else if err != nil {
		return nil, passing(err)
	}
	Place(object, mapping.Scope.Name() == meta.RESTScopeNameNamespace, "")
	name := object.GetNamespace()
	if name == "" {
		return a.client.Resource(mapping.Resource), nil
	}
	namespace, err := a.client.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && namespace.GetDeletionTimestamp() != nil {
		return nil, waitError(fmt.Sprintf("namespace %s to be created", name))
	}
	return a.client.Resource(mapping.Resource).Namespace(name), passing(err)
}

// serves reports whether a client would find all of the kinds.
func (a *applier) serves(kinds []schema.GroupKind) bool {
	return !slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool {
		_, err := a.mapper.RESTMapping(kind)
		return err != nil
	})
}

// adviceFor says what to do about a kind that is not served, and does it if a provider has the kind.
func (a *applier) adviceFor(kind schema.GroupKind) string {
	if served, err := a.mapper.RESTMapping(kind); err == nil {
		return "use apiVersion " + served.GroupVersionKind.GroupVersion().String()
	}
	if provider := a.activate(kind); provider != "" {
		return "it is being activated by " + provider
	}
	return "apply the XRD or CRD that defines it, or the TerraformProvider or package that brings it"
}

// passing turns an error that time may cure into a wait. Not every internal error is one: a field of the wrong type causes one too.
func passing(err error) error {
	if err == nil {
		return nil
	}
	if apierrors.IsServiceUnavailable(err) || apierrors.IsTooManyRequests(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) ||
		strings.Contains(err.Error(), "status unknown for quota") || strings.Contains(err.Error(), "failed calling webhook") {
		return waitError("the API server to take it: " + err.Error())
	}
	return err
}

// holds reports whether a stored value has all that a manifest asks for. The API server adds defaults and drops what is empty.
func holds(stored, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := stored.(map[string]any)
		for name, value := range wanted {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := stored.([]any)
		if len(items) != len(wanted) {
			return false
		}
		for i := range wanted {
			if !holds(items[i], wanted[i]) {
				return false
			}
		}
		return true
	}
	return wanted == nil || wanted == stored
}
