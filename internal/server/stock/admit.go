package stock

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// Admit gives an object its defaults and usual spellings in place, and refuses one that could not be created.
// It leaves alone an object of a kind that it does not have.
func Admit(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	typed, err := scheme.Scheme.New(kind)
	if runtime.IsNotRegisteredError(err) {
		return nil
	} else if err != nil {
		return err
	}
	// The metadata has no defaults, and its managed fields are slow to convert.
	metadata := object.Object["metadata"]
	object.Object["metadata"] = map[string]any{"name": object.GetName(), "namespace": object.GetNamespace(), "labels": fieldOf(metadata, "labels")}
	defer func() { object.Object["metadata"] = metadata }()
	_, problems := Decode(object.Object, typed)
	if problems == nil {
		legacyscheme.Scheme.Default(typed)
		if object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed); err != nil {
			return err
		}
		if strategy, has := strategies[kind.GroupKind().String()]; has && kind.Kind != "Job" {
			// A stored Job has a selector that a new one may not have.
			problems, err = checkRules(ctx, strategy, kind, typed)
		}
	}
	if len(problems) > 0 {
		return apierrors.NewInvalid(kind.GroupKind(), object.GetName(), problems)
	}
	return err
}

func fieldOf(object any, name string) any {
	fields, _ := object.(map[string]any)
	return fields[name]
}
