package apply

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// isCurrent reports whether live was last given this very state by the manager, and nobody has touched it since.
//
// Whoever changes or removes a field takes it from its manager. So a field that the manager still holds is as it
// was applied, however the API server wrote it down, and only one that it has lost needs its value compared.
func isCurrent(stamped, live *unstructured.Unstructured, manager string) bool {
	want, _, _ := unstructured.NestedString(stamped.Object, "metadata", "annotations", AnnotationApplied)
	got, _, _ := unstructured.NestedString(live.Object, "metadata", "annotations", AnnotationApplied)
	held := fieldsOf(live, manager)
	if want != got || held == nil {
		return false
	}
	for field, value := range stamped.Object {
		// Most kinds ignore an applied status, which would then differ for ever.
		if field != "status" && !intact(value, live.Object[field], held["f:"+field]) {
			return false
		}
	}
	return true
}

// fieldsOf returns the tree of the fields that a manager has applied, in the FieldsV1 format.
func fieldsOf(live *unstructured.Unstructured, manager string) map[string]any {
	metadata, _ := live.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	for _, item := range entries {
		if entry, _ := item.(map[string]any); entry["manager"] == manager && entry["operation"] == "Apply" && entry["subresource"] == nil {
			fields, _ := entry["fieldsV1"].(map[string]any)
			return fields
		}
	}
	return nil
}

// intact compares one desired value; held is its node in the manager's tree, or nil.
func intact(desired, live, held any) bool {
	node, isHeld := held.(map[string]any)
	switch desired := desired.(type) {
	case nil:
		return true
	case map[string]any:
		liveFields, isMap := live.(map[string]any)
		if len(desired) == 0 {
			return isMap || isHeld
		}
		// A held leaf is an atomic map, or one whose fields were all taken away; only the values can tell which.
		for field, value := range desired {
			if !intact(value, liveFields[field], node["f:"+field]) {
				return false
			}
		}
		return true
	case []any:
		liveItems, _ := live.([]any)
		return listIntact(desired, liveItems, node, isHeld)
	default:
		return isHeld || sameScalar(desired, live)
	}
}

func listIntact(desired, live []any, node map[string]any, isHeld bool) bool {
	if isHeld && len(node) == 0 {
		// A held leaf is an atomic list, unless it has lost its items.
		return len(live) == len(desired)
	}
	for i, item := range desired {
		key, itemNode := itemKey(item, node)
		switch {
		case itemNode != nil:
			match := slices.IndexFunc(live, func(candidate any) bool { return hasKey(candidate, key, false) })
			if match < 0 || !intact(item, live[match], itemNode) && !isLeaf(itemNode) {
				return false
			}
		case isHeld:
			if !slices.ContainsFunc(live, func(candidate any) bool { return intact(item, candidate, nil) }) {
				return false
			}
		default:
			if len(live) != len(desired) || !intact(item, live[i], nil) {
				return false
			}
		}
	}
	return true
}

func isLeaf(node any) bool {
	fields, _ := node.(map[string]any)
	return len(fields) == 0
}

// itemKey finds the node of an item of a keyed list.
func itemKey(item any, node map[string]any) (key map[string]any, itemNode any) {
	for name, candidate := range node {
		encoded, isKey := strings.CutPrefix(name, "k:")
		key = nil
		if isKey && json.Unmarshal([]byte(encoded), &key) == nil && hasKey(item, key, true) {
			return key, candidate
		}
	}
	return nil, nil
}

// hasKey can pass over absent fields, since part of a key, such as a port's protocol, may be a default.
func hasKey(item any, key map[string]any, mayBeAbsent bool) bool {
	fields, _ := item.(map[string]any)
	for name, want := range key {
		if got, present := fields[name]; !sameScalar(want, got) && (present || !mayBeAbsent) {
			return false
		}
	}
	return fields != nil
}

func sameScalar(a, b any) bool {
	if whole, ok := a.(int64); ok {
		if fractional, ok := b.(float64); ok {
			return float64(whole) == fractional
		}
	} else if _, ok := b.(int64); ok {
		return sameScalar(b, a)
	}
	return reflect.DeepEqual(a, b)
}
