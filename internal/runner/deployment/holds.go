package deployment

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// holds reports whether a live spec has all that is set in a desired one. It has more, from defaults and from others.
func holds(live, desired appsv1.DeploymentSpec) bool {
	have, haveErr := runtime.DefaultUnstructuredConverter.ToUnstructured(&live)
	want, wantErr := runtime.DefaultUnstructuredConverter.ToUnstructured(&desired)
	return haveErr == nil && wantErr == nil && contains(have, want)
}

func contains(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := have.(map[string]any)
		for name, value := range want {
			if !contains(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		return !slices.ContainsFunc(want, func(wanted any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return contains(item, wanted) })
		})
	default:
		return have == want
	}
}
