package function

import "math"

// CopyObject returns a deep copy that is never nil, with its numbers as Copy leaves them.
func CopyObject(object Object) Object {
	copied := make(Object, len(object))
	for key, value := range object {
		copied[key] = Copy(value)
	}
	return copied
}

// Copy returns a deep copy of unstructured content. Whole numbers become int64, as when Kubernetes reads JSON.
func Copy(value any) any {
	switch typed := value.(type) {
	case Object:
		return CopyObject(typed)
	case []any:
		copied := make([]any, len(typed))
		for i, element := range typed {
			copied[i] = Copy(element)
		}
		return copied
	case float64:
		if whole, ok := WholeNumber(typed); ok {
			return whole
		}
	}
	return value
}

// WithFloats copies a value with its numbers as float64, which is how they cross the function protocol.
// Compositions depend on that: they format with %.0f. Integers that would lose digits stay as they are.
func WithFloats(value any) any {
	const largestExact = 1 << 53
	switch typed := value.(type) {
	case int64:
		if -largestExact <= typed && typed <= largestExact {
			return float64(typed)
		}
	case Object:
		copied := make(Object, len(typed))
		for key, element := range typed {
			copied[key] = WithFloats(element)
		}
		return copied
	case []any:
		copied := make([]any, len(typed))
		for i, element := range typed {
			copied[i] = WithFloats(element)
		}
		return copied
	}
	return value
}

// WholeNumber returns the number as an int64, if that loses nothing.
func WholeNumber(number float64) (int64, bool) {
	if number != math.Trunc(number) || number < math.MinInt64 || number >= math.MaxInt64 {
		return 0, false
	}
	return int64(number), true
}

// Overlay merges a copy of source into target. Objects merge key by key; any other value replaces the target's.
func Overlay(target, source Object) {
	for key, value := range source {
		inner, sourceIsObject := value.(Object)
		existing, _ := target[key].(Object)
		if sourceIsObject && existing != nil {
			Overlay(existing, inner)
		} else {
			target[key] = Copy(value)
		}
	}
}

// Field returns the value under the nested keys, or the zero value if it is missing or is not a T.
func Field[T any](object Object, keys ...string) T {
	var value any = object
	for _, key := range keys {
		parent, _ := value.(Object)
		value = parent[key]
	}
	typed, _ := value.(T)
	return typed
}

// StatusOf returns the status of an object's condition, which is unknown if the object does not have it.
func StatusOf(object Object, conditionType string) ConditionStatus {
	for _, element := range Field[[]any](object, "status", "conditions") {
		if condition, _ := element.(Object); Field[string](condition, "type") == conditionType {
			return ConditionStatus(Field[string](condition, "status"))
		}
	}
	return ConditionUnknown
}
