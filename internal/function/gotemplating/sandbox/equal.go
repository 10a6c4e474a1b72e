package sandbox

import (
	"errors"
	"fmt"
	"reflect"
)

// equalsAny answers as text/template's eq does. That one prints the values it cannot compare, which may be secret or endless.
func equalsAny(value any, candidates ...any) (bool, error) {
	if len(candidates) == 0 {
		return false, errors.New("missing argument for comparison")
	}
	for _, candidate := range candidates {
		if same, err := equals(reflect.ValueOf(value), reflect.ValueOf(candidate)); same || err != nil {
			return same, err
		}
	}
	return false, nil
}

func differs(a, b any) (bool, error) {
	same, err := equalsAny(a, b)
	return !same, err
}

func equals(a, b reflect.Value) (bool, error) {
	switch {
	case !a.IsValid() || !b.IsValid():
		return isNil(a) && isNil(b), nil
	case a.CanInt() && b.CanInt():
		return a.Int() == b.Int(), nil
	case a.CanUint() && b.CanUint():
		return a.Uint() == b.Uint(), nil
	case a.CanInt() && b.CanUint():
		return a.Int() >= 0 && uint64(a.Int()) == b.Uint(), nil
	case a.CanUint() && b.CanInt():
		return equals(b, a)
	case a.Kind() != b.Kind():
		return false, fmt.Errorf("incompatible types for comparison: %s and %s", a.Type(), b.Type())
	case isNil(a) || isNil(b):
		return isNil(a) && isNil(b), nil
	case !b.Comparable():
		return false, fmt.Errorf("values of type %s cannot be compared; use deepEqual", b.Type())
	}
	return a.Equal(b), nil
}

func isNil(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Map, reflect.Slice, reflect.Pointer:
		return value.IsNil()
	default:
		return !value.IsValid()
	}
}
