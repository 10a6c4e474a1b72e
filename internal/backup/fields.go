package backup

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func hasCategory(crd *unstructured.Unstructured, wanted ...string) bool {
	categories, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "categories")
	return slices.ContainsFunc(categories, func(category string) bool { return slices.Contains(wanted, category) })
}

// readableKind returns a CRD's kind in the version that is stored, which needs no conversion, or else in any that is served.
func readableKind(crd *unstructured.Unstructured) (readable kind, served bool) {
	readable.resource = schema.GroupVersionResource{Group: text(crd, "spec", "group"), Resource: text(crd, "spec", "names", "plural")}
	for _, version := range itemsOf(crd.Object, "spec", "versions") {
		if version["served"] == true && (!served || version["storage"] == true) {
			readable.resource.Version, served = version["name"].(string)
		}
	}
	return readable, served
}

// itemsOf returns the objects in a list, which are not copies.
func itemsOf(object map[string]any, path ...string) []map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	items, _ := field.([]any)
	var found []map[string]any
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}

func decode(item *item) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if object.UnmarshalJSON(item.JSON) != nil {
		return nil, errors.New("it cannot be decoded") // The decoder's own error could quote a Secret.
	}
	return object, nil
}
