package layout

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Status returns all of a state that is not secret.
func (l *Layout) Status(state tfschema.Values) external.Fields {
	return l.root.encode(state, func(n *node) bool { return !n.IsSecret() })
}

// Spec returns the part of a state that a spec could say.
func (l *Layout) Spec(state tfschema.Values) external.Fields {
	return l.root.encode(state, func(n *node) bool { return n.inSpec && !n.IsSecret() })
}

func (n *node) encode(object any, shown func(*node) bool) map[string]any {
	values, _ := object.(tfschema.Values)
	fields := map[string]any{}
	for name, value := range values {
		child := n.child(name)
		if child == nil || !shown(child) || value == nil {
			continue
		}
		items, _ := value.([]any)
		encode := func(item any) any { return child.encode(item, shown) }
		switch {
		case child.nesting == "" || value == external.Unknown:
			fields[child.name] = storable(value)
		case child.isList() && len(items) == 0:
		case child.singleton:
			fields[child.name] = encode(items[0])
		case child.isList() || child.nesting == tfschema.Map:
			fields[child.name] = tfschema.Each(value, encode)
		default:
			fields[child.name] = encode(value)
		}
	}
	return fields
}

// storable returns a value as the API server would give it back, so that an unchanged status compares equal.
func storable(value any) any {
	if number, is := value.(json.Number); is {
		nearest, _ := number.Float64()
		return nearest
	}
	return tfschema.Each(value, storable)
}

var notInSecretKeys = regexp.MustCompile(`[^-._a-zA-Z0-9]`)

// Secrets returns the secret parts of a value, keyed as in a connection Secret: "attribute.user.0.password".
func (l *Layout) Secrets(values tfschema.Values) map[string]string {
	found := map[string]string{}
	l.root.gather(values, "attribute", found)
	return found
}

func (n *node) gather(value any, key string, found map[string]string) {
	leaves := func(visit func(item any, key string)) {
		items, _ := value.([]any)
		for i, item := range items {
			visit(item, fmt.Sprintf("%s.%d", key, i))
		}
		entries, _ := value.(map[string]any)
		for name, entry := range entries {
			visit(entry, key+"."+notInSecretKeys.ReplaceAllString(name, "_"))
		}
	}
	children := func(object any, key string) {
		values, _ := object.(tfschema.Values)
		for name, value := range values {
			if child := n.child(name); child != nil && child.HoldsSecret() {
				child.gather(value, key+"."+name, found)
			}
		}
	}
	switch value.(type) {
	case nil:
	case []any, map[string]any:
		switch {
		case n.IsSecret():
			leaves(func(item any, key string) { n.gather(item, key, found) })
		case n.isList() || n.nesting == tfschema.Map:
			leaves(children)
		default:
			children(value, key)
		}
	default:
		if value != "" && value != external.Unknown {
			found[key] = fmt.Sprint(value)
		}
	}
}
