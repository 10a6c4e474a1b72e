package stock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
)

// Decode fills in a Go type as the API server does. It returns the paths of the fields that the type has no place
// for, or the one problem that stopped it.
func Decode(object map[string]any, into any) (unknown []string, problems field.ErrorList) {
	var strict []error
	encoded, err := json.Marshal(object)
	if err == nil {
		strict, err = strictjson.UnmarshalStrict(encoded, into, strictjson.DisallowUnknownFields)
	}
	for _, problem := range strict {
		if located, ok := errors.AsType[strictjson.FieldError](problem); ok {
			unknown = append(unknown, located.FieldPath())
		}
	}
	if err == nil {
		return unknown, nil
	}
	problem := &field.Error{Type: field.ErrorTypeTypeInvalid, BadValue: field.OmitValueType{}, Detail: err.Error()}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		given, _, _ := strings.Cut(mismatch.Value, " ")
		problem.Field = cmp.Or(strings.TrimPrefix(culprit(object, strings.Split(mismatch.Field, "."), given), "."), mismatch.Field)
		problem.Detail = fmt.Sprintf("must be of type %s, not %s", typeName(mismatch.Type), given)
	}
	return nil, field.ErrorList{problem}
}

// culprit returns the path of the first value of a JSON type at or below some fields, or nothing. The decoder names
// those fields without the indexes and keys on the way, and with the names of embedded Go types.
func culprit(value any, fields []string, jsonType string) string {
	if len(fields) == 0 && value != nil && typeName(reflect.TypeOf(value)) == jsonType {
		return "."
	}
	below := func(step string, inner any, rest []string) string {
		if found := culprit(inner, rest, jsonType); found != "" {
			return step + strings.TrimSuffix(found, ".")
		}
		return ""
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if found := below(fmt.Sprintf("[%d]", i), item, fields); found != "" {
				return found
			}
		}
	case map[string]any:
		if len(fields) > 0 && fields[0] != "" && fields[0][:1] != strings.ToLower(fields[0][:1]) {
			return culprit(value, fields[1:], jsonType)
		}
		if len(fields) > 0 {
			return below("."+fields[0], value[fields[0]], fields[1:])
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if found := below("."+key, value[key], nil); found != "" {
				return found
			}
		}
	}
	return ""
}

func typeName(goType reflect.Type) string {
	switch kind := goType.Kind(); {
	case kind == reflect.Map || kind == reflect.Struct:
		return "object"
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return "string"
	case kind == reflect.Slice:
		return "array"
	case kind == reflect.Int64 || kind == reflect.Float64:
		return "number"
	default:
		return kind.String()
	}
}
