package reference

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

const valuesFrom = "spec.valuesFrom"

// bySource files an object under each resource that its spec.valuesFrom names.
var bySource = &kube.Index{Values: func(object *unstructured.Unstructured) []string {
	var keys []string
	for _, from := range decodeAt[resource.ValueFrom](object.Object, valuesFrom) {
		keys = append(keys, sourceKey(sourceOf(from, object)))
	}
	return keys
}}

func sourceOf(from resource.ValueFrom, object *unstructured.Unstructured) kube.Ref {
	return kube.Ref{Kind: schema.FromAPIVersionAndKind(from.APIVersion, from.Kind), Namespace: object.GetNamespace(), Name: from.Name}
}

func sourceKey(ref kube.Ref) string { return ref.Kind.Group + " " + ref.String() }

// takeValues follows the sources at every look, so a field keeps up with them.
func takeValues(ctx context.Context, client *kube.Client, object *unstructured.Unstructured, parameters map[string]any) error {
	for i, from := range decodeAt[resource.ValueFrom](object.Object, valuesFrom) {
		to, err := fieldpath.Parse(from.ToField)
		if err != nil {
			return fmt.Errorf("%s[%d].toField: %w", valuesFrom, i, err)
		}
		value, err := valueFrom(ctx, client, sourceOf(from, object), from.FieldPath)
		if current, _ := to.Get(parameters); current != nil && errors.As(err, new(unresolvedError)) {
			continue // What cannot be looked up for now is not thereby removed.
		}
		if err == nil {
			err = to.Set(parameters, runtime.DeepCopyJSONValue(value))
		}
		if err != nil {
			return fmt.Errorf("%s[%d]: %w", valuesFrom, i, err)
		}
	}
	return nil
}

func valueFrom(ctx context.Context, client *kube.Client, source kube.Ref, path string) (any, error) {
	if err := checkManaged(ctx, client, source); err != nil {
		return nil, err
	}
	target, err := client.Get(ctx, source)
	switch {
	case err != nil:
		return nil, err
	case target == nil:
		return nil, missing(source)
	case !exists(target):
		return nil, notCreated(source)
	case path == "":
		return valueOf(target, external.Reference{}), nil
	}
	parsed, err := fieldpath.Parse(path)
	if err != nil {
		return nil, fmt.Errorf("fieldPath: %w", err)
	}
	value, err := parsed.Get(target.Object)
	if errors.Is(err, fieldpath.ErrNotFound) {
		return nil, unresolved(cause.ReferenceNotReady, source, fmt.Errorf("%s: %w", source, err))
	}
	return value, err
}

// checkManaged keeps the plane's own rights from serving to read Secrets, or anything outside a namespace.
func checkManaged(ctx context.Context, client *kube.Client, source kube.Ref) error {
	definitions, err := client.CRDsOf(ctx, source.Kind.GroupKind())
	if err != nil {
		return err
	}
	for _, definition := range definitions {
		categories, _, _ := unstructured.NestedStringSlice(definition.Object, "spec", "names", "categories")
		scope, _, _ := unstructured.NestedString(definition.Object, "spec", "scope")
		if slices.Contains(categories, "managed") && (scope == "Namespaced") == (source.Namespace != "") {
			return nil
		}
	}
	return fmt.Errorf("%s of %s is not a served kind of managed resource with the same scope as this one: name one that is", source.Kind.Kind, source.Kind.GroupVersion())
}
