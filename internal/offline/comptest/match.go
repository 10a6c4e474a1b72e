package comptest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

type difference struct {
	field       string
	wanted, got any
}

// differences returns where a value falls short of a partial one. An object may have more fields than are wanted,
// and null wants a field to be absent. Lists match item by item, but for conditions, which match by type.
func differences(field string, wanted, got any) []difference {
	var all []difference
	switch wanted := wanted.(type) {
	case function.Object:
		fields, isObject := got.(function.Object)
		if !isObject && (got != nil || len(wanted) == 0) {
			return []difference{{field, wanted, got}}
		}
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			all = append(all, differences(field+step(key), wanted[key], fields[key])...)
		}
	case []any:
		items, isList := got.([]any)
		if strings.HasSuffix(field, ".status.conditions") && len(wanted) > 0 {
			items, isList = conditionsLike(wanted, items), true
		}
		if !isList || len(items) != len(wanted) {
			return []difference{{field, wanted, got}}
		}
		for i := range wanted {
			all = append(all, differences(fmt.Sprintf("%s[%d]", field, i), wanted[i], items[i])...)
		}
	default:
		if function.Copy(wanted) != function.Copy(got) {
			return []difference{{field, wanted, got}}
		}
	}
	return all
}

// conditionsLike returns, for each wanted condition, the one of its type or nil.
func conditionsLike(wanted, conditions []any) []any {
	typeOf := func(condition any) string {
		fields, _ := condition.(function.Object)
		return function.Field[string](fields, "type")
	}
	like := make([]any, len(wanted))
	for i := range wanted {
		if found := slices.IndexFunc(conditions, func(condition any) bool { return typeOf(condition) == typeOf(wanted[i]) }); found >= 0 {
			like[i] = conditions[found]
		}
	}
	return like
}

// step spells a key as a part of a path.
func step(key string) string {
	if strings.Contains(key, ".") {
		return "[" + key + "]"
	}
	return "." + key
}

func show(value any) string {
	if value == nil {
		return "nothing"
	}
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return strings.TrimSpace(shown.String())
}
