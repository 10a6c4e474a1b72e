package external

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Holder is an object that may have the last field of a path.
type Holder struct {
	Fields Fields
	// Prefix is its own path, with positions and a final dot, as in "user[0].". It is empty at the top.
	Prefix string
}

// Holders follows a path in the form of Reference.Field up to its last step, which it returns too.
func (f Fields) Holders(path string) (holders []Holder, name string) {
	steps := strings.Split(path, ".")
	last := len(steps) - 1
	var follow func(value any, at string, steps []string)
	follow = func(value any, at string, steps []string) {
		items, _ := value.([]any)
		for i, item := range items {
			follow(item, fmt.Sprintf("%s[%d]", at, i), steps)
		}
		switch fields, isObject := value.(map[string]any); {
		case !isObject:
		case len(steps) == 0:
			holders = append(holders, Holder{fields, strings.TrimPrefix(at+".", ".")})
		case steps[0] == "*":
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				follow(fields[key], at+"["+key+"]", steps[1:])
			}
		default:
			follow(fields[steps[0]], at+"."+steps[0], steps[1:])
		}
	}
	follow(map[string]any(f), "", steps[:last])
	return holders, steps[last]
}
