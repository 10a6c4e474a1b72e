package scaffold

import (
	"regexp"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// fieldName is what the name of a field looks like, and the key of a map of labels or tags need not.
var fieldName = regexp.MustCompile(`^[a-z][A-Za-z0-9_]*$`)

// inferSection is infer for a spec or a status, whose keys are always fields.
func inferSection(section map[string]any) extv1.JSONSchemaProps {
	return fieldsOf(valuesByKey([]any{section}))
}

// infer returns the narrowest schema that all the values fit, and that loses no part of them.
func infer(values []any) extv1.JSONSchemaProps {
	var types []string
	for _, value := range values {
		types = append(types, typeOf(value))
	}
	nullable := slices.Contains(types, "")
	types = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(types))), func(name string) bool { return name == "" })
	var inferred extv1.JSONSchemaProps
	switch {
	case slices.Equal(types, []string{"integer", "number"}):
		inferred.Type = "number"
	case slices.Equal(types, []string{"integer", "string"}):
		inferred.XIntOrString = true
	case len(types) != 1:
		inferred.XPreserveUnknownFields = new(true)
	case types[0] == "object":
		inferred = inferObject(values)
	case types[0] == "array":
		var items []any
		for _, value := range values {
			list, _ := value.([]any)
			items = append(items, list...)
		}
		inferred = extv1.JSONSchemaProps{Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: new(infer(items))}}
	default:
		inferred.Type = types[0]
	}
	inferred.Nullable = nullable
	return inferred
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		return "number"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return ""
}

func inferObject(objects []any) extv1.JSONSchemaProps {
	byKey := valuesByKey(objects)
	var all []any
	isMap := false
	for key, values := range byKey {
		all, isMap = append(all, values...), isMap || !fieldName.MatchString(key)
	}
	switch {
	case len(byKey) == 0:
		return extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	case isMap:
		return extv1.JSONSchemaProps{Type: "object", AdditionalProperties: &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(infer(all))}}
	}
	return fieldsOf(byKey)
}

func valuesByKey(objects []any) map[string][]any {
	byKey := map[string][]any{}
	for _, object := range objects {
		fields, _ := object.(map[string]any)
		for key, value := range fields {
			byKey[key] = append(byKey[key], value)
		}
	}
	return byKey
}

func fieldsOf(byKey map[string][]any) extv1.JSONSchemaProps {
	object := extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{}}
	for key, values := range byKey {
		object.Properties[key] = infer(values)
	}
	return object
}
