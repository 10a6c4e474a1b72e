package patchandtransform

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// A merge says how a value joins the one that is already there. A nil merge replaces it.
type merge struct {
	keepValues   bool
	appendArrays bool
	// idempotent keeps nested arrays, too, from gaining elements that they have.
	idempotent bool
}

var mergePolicies = map[string]*merge{
	"Replace":                       nil,
	"MergeObjects":                  {keepValues: true},
	"MergeObjectsAppendArrays":      {keepValues: true, appendArrays: true},
	"ForceMergeObjects":             {},
	"ForceMergeObjectsAppendArrays": {appendArrays: true},
	"MergeObject":                   {keepValues: true},
	"AppendArray":                   {appendArrays: true},
}

// set merges a copy of the value into the object.
func (m *merge) set(object function.Object, path fieldpath.Path, value any) error {
	value = function.Copy(value)
	if m != nil {
		existing, err := path.Get(object)
		if err != nil && !errors.Is(err, fieldpath.ErrNotFound) {
			return err
		}
		if value != nil {
			value = m.join(existing, value, true)
		}
	}
	return path.Set(object, value)
}

// join returns source merged into target, and may use up both.
func (m *merge) join(target, source any, skipPresent bool) any {
	switch target := target.(type) {
	case function.Object:
		if source, ok := source.(function.Object); ok {
			for key, value := range source {
				if value != nil || !m.keepValues {
					target[key] = m.join(target[key], value, m.idempotent)
				}
			}
			return target
		}
	case []any:
		if source, ok := source.([]any); ok && m.appendArrays {
			if skipPresent {
				source = without(source, target)
			}
			return append(target, source...)
		}
	}
	if m.keepValues && !isEmpty(target) {
		return target
	}
	return source
}

// without removes from an array the elements that another has.
func without(array, other []any) []any {
	key := func(element any) string {
		encoded, _ := json.Marshal(element) // It holds nothing that JSON cannot.
		return string(encoded)
	}
	present := make(map[string]bool, len(other))
	for _, element := range other {
		present[key(element)] = true
	}
	return slices.DeleteFunc(array, func(element any) bool { return present[key(element)] })
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case function.Object:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return reflect.ValueOf(value).IsZero()
}
