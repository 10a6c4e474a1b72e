package reference

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
)

// itemsAt returns the field at a dotted path as a list, whether it is one or a single value.
func itemsAt(object map[string]any, path string) []any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, strings.Split(path, ".")...)
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

// decodeAt skips nothing in practice, since the API server has checked the items against T's schema.
func decodeAt[T any](object map[string]any, path string) []T {
	var all []T
	for _, item := range itemsAt(object, path) {
		var decoded T
		if fields, ok := item.(map[string]any); ok && external.Fields(fields).Decode(&decoded) == nil {
			all = append(all, decoded)
		}
	}
	return all
}

func refsIn(parameters map[string]any, reference external.Reference) []resource.NamespacedReference {
	return decodeAt[resource.NamespacedReference](parameters, reference.RefField())
}

func selectorIn(parameters map[string]any, reference external.Reference) *resource.NamespacedSelector {
	if found := decodeAt[resource.NamespacedSelector](parameters, reference.SelectorField()); len(found) > 0 {
		return &found[0]
	}
	return nil
}

func valuesIn(parameters map[string]any, reference external.Reference) []string {
	var values []string
	for _, item := range itemsAt(parameters, reference.Field) {
		if value, _ := item.(string); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// holdersOf returns the objects that may have a reference's field, and the reference as they see it.
func holdersOf(parameters external.Fields, reference external.Reference) (holders []external.Holder, local external.Reference) {
	holders, reference.Field = parameters.Holders(reference.Field)
	return holders, reference
}

// valueOf returns what a reference takes from its target.
func valueOf(target *unstructured.Unstructured, reference external.Reference) string {
	at := func(path string) string {
		value, _, _ := unstructured.NestedFieldNoCopy(target.Object, strings.Split(path, ".")...)
		if number, is := value.(int64); is {
			return strconv.FormatInt(number, 10)
		}
		text, _ := value.(string)
		return text
	}
	value := target.GetAnnotations()[crossplane.AnnotationExternalName]
	if reference.From != "" {
		value = cmp.Or(at(reference.From), at(reference.OrFrom))
	}
	if value != "" && reference.Transform != nil {
		return reference.Transform(value)
	}
	return value
}

// Claims reports whether a reference or selector is to fill the field, so that nothing else should.
func Claims(parameters map[string]any, reference external.Reference) bool {
	return len(itemsAt(parameters, reference.RefField())) > 0 || len(itemsAt(parameters, reference.SelectorField())) > 0
}
