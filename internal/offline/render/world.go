package render

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/offline/kinds"
)

// A World is all that a pipeline can ask about.
type World struct {
	Kinds *kinds.Set
	*Functions
	// Required answer the steps' requirements, and Secrets their credentials.
	Required, Secrets []*unstructured.Unstructured
	// Context is what the first step starts from.
	Context function.Object
}

// Resources returns the matches in order of namespace and name. An object without a namespace is in every one.
func (w *World) Resources(_ context.Context, selector function.ResourceSelector) ([]function.Object, error) {
	kind := schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind)
	var matches []*unstructured.Unstructured
	for _, object := range w.Required {
		matched := object.GetName() == selector.MatchName
		if selector.MatchName == "" {
			matched = labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(object.GetLabels()))
		}
		if matched && object.GroupVersionKind().GroupKind() == kind.GroupKind() && isIn(object, selector.Namespace) {
			match := asStored(object)
			match.SetGroupVersionKind(kind)
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	objects := make([]function.Object, len(matches))
	for i, match := range matches {
		objects[i] = match.Object
	}
	return objects, nil
}

func isIn(object *unstructured.Unstructured, namespace string) bool {
	return namespace == "" || object.GetNamespace() == "" || object.GetNamespace() == namespace
}

// Schema returns a kind's OpenAPI v3 schema, and nil for an unknown kind.
func (w *World) Schema(_ context.Context, selector function.SchemaSelector) (function.Object, error) {
	return w.Kinds.Schema(schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind))
}

// Credentials returns the data of a Secret.
func (w *World) Credentials(_ context.Context, namespace, name string) (map[string][]byte, error) {
	for _, object := range w.Secrets {
		if object.GroupVersionKind() == kube.SecretKind && object.GetName() == name && isIn(object, namespace) {
			return secretData(object)
		}
	}
	return nil, fmt.Errorf("%s is not among the credentials given; add it, or correct the step's secretRef", kube.SecretRef(namespace, name))
}

// secretData returns the values of a Secret as it is written in a file.
func secretData(secret *unstructured.Unstructured) (map[string][]byte, error) {
	data := map[string][]byte{}
	for key, value := range function.Field[function.Object](asStored(secret).Object, "data") {
		text, isText := value.(string)
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil || !isText {
			return nil, fmt.Errorf("%s: %s must be base64 under data, or quoted text under stringData", kube.RefOf(secret), key)
		}
		data[key] = decoded
	}
	return data, nil
}

// asStored returns a copy, in which a Secret's stringData has gone into its data.
func asStored(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	if object.GroupVersionKind() != kube.SecretKind {
		return object
	}
	for key, value := range function.Field[function.Object](object.Object, "stringData") {
		if text, isText := value.(string); isText {
			value = base64.StdEncoding.EncodeToString([]byte(text))
		}
		function.Overlay(object.Object, function.Object{"data": function.Object{key: value}})
	}
	delete(object.Object, "stringData")
	return object
}

// sources is a World as one composite resource sees it.
type sources struct {
	*World
	namespace string
	// scopeUnknown says that a composite resource has no XRD here, and may get its namespace as it is applied.
	scopeUnknown bool
}

var _ compose.Sources = sources{}

// Namespaced takes a kind that is not known to have whichever scope lets it be composed.
func (s sources) Namespaced(_ context.Context, child *unstructured.Unstructured) (bool, error) {
	namespaced, known, err := s.Kinds.Namespaced(child.GroupVersionKind())
	if !known || (namespaced && s.scopeUnknown) {
		namespaced = s.namespace != "" || child.GetNamespace() != ""
	}
	return namespaced, err
}
