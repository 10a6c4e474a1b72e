package external

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Subject is a managed resource as [Kind.Prepare] sees it, with a way to read the control plane's other objects.
type Subject struct {
	// Object must not be changed.
	Object *unstructured.Unstructured
	// Read returns nil if there is no such object. For a namespaced subject it reads only that namespace, which may
	// be left out. The subject is looked at again when what it read changes.
	Read func(ctx context.Context, name ObjectName) (*unstructured.Unstructured, error)

	// Needs is filled by Prepare with the objects whose deletion must wait for the subject's.
	Needs []*unstructured.Unstructured
	// Sensitive is filled with the values that messages must not quote.
	Sensitive []string
}

// An ObjectName names an object of the control plane.
type ObjectName struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

// A KeyName names one value of a Secret or, unless Secret is set, of a ConfigMap.
type KeyName struct {
	Secret               bool
	Namespace, Name, Key string
	// Optional reads a missing value as empty.
	Optional bool
}

// Spec decodes the subject's spec.
func (s *Subject) Spec(into any) error {
	if err := convert(s.Object.Object["spec"], into); err != nil {
		return fmt.Errorf("cannot read spec: %w", err)
	}
	return nil
}

// Value reads a value, and notes a Secret's as sensitive.
func (s *Subject) Value(ctx context.Context, name KeyName) (string, error) {
	kind := schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	if name.Secret {
		kind.Kind = "Secret"
	}
	object, err := s.Read(ctx, ObjectName{Kind: kind, Namespace: name.Namespace, Name: name.Name})
	if err != nil {
		return "", err
	}
	var value string
	var found bool
	if object != nil {
		value, found, _ = unstructured.NestedString(object.Object, "data", name.Key)
	}
	if !found && !name.Optional {
		return "", fmt.Errorf("%s %s/%s does not exist or has no key %q: add it", kind.Kind, cmp.Or(name.Namespace, s.Object.GetNamespace()), name.Name, name.Key)
	}
	if !name.Secret {
		return value, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	s.Sensitive = append(s.Sensitive, string(decoded))
	return string(decoded), err
}

// Preparing makes a [Kind.Prepare] of a function that returns the handler's own type of parameters.
func Preparing[P any](prepare func(context.Context, *Subject) (P, error)) func(context.Context, *Subject) (Fields, error) {
	return func(ctx context.Context, subject *Subject) (Fields, error) {
		parameters, err := prepare(ctx, subject)
		if err != nil {
			return nil, err
		}
		var fields map[string]any
		err = convert(parameters, &fields)
		return fields, err
	}
}
