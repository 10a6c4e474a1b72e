package apply

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// Needed reports whether Object would write.
func Needed(manager string, desired, live *unstructured.Unstructured) bool {
	stamped, err := stamp(desired)
	return live == nil || err != nil || !isCurrent(stamped, live, manager)
}

// Replaced returns the part of a live object that applying would take the place of: the fields that are desired, and
// those that the manager has set before.
func Replaced(manager string, desired, live *unstructured.Unstructured) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: within(live.Object, desired.Object, fieldsOf(live, manager))}
}

func within(live, desired, held map[string]any) map[string]any {
	part := map[string]any{}
	for name, value := range live {
		wanted, isWanted := desired[name]
		node, isHeld := held["f:"+name].(map[string]any)
		fields, isObject := value.(map[string]any)
		switch {
		case isObject && (len(node) > 0 || isWanted && !isHeld):
			inner, _ := wanted.(map[string]any)
			part[name] = within(fields, inner, node)
		case isWanted || isHeld:
			part[name] = value
		}
	}
	return part
}
