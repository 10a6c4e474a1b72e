package layout

import (
	"maps"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Example returns a spec with the required fields. Secret gives the content of a …SecretRef that names a key.
func (l *Layout) Example(secret map[string]any) map[string]any { return l.root.example(secret) }

func (n *node) example(secret map[string]any) map[string]any {
	fields := map[string]any{}
	for _, child := range n.children {
		if !child.inSpec || !child.Required {
			continue
		}
		var value any
		switch {
		case child.IsSecret():
			value = exampleSecret(child, secret)
		case child.nesting == "":
			value = ExampleOf(describeType(*child.Type))
		case child.nesting == tfschema.Map:
			value = map[string]any{"example": child.example(secret)}
		case child.isList() && !child.singleton:
			value = []any{child.example(secret)}
		default:
			value = child.example(secret)
		}
		fields[child.specName()] = value
	}
	return fields
}

func exampleSecret(n *node, key map[string]any) any {
	switch n.secretForm() {
	case external.ManyKeys:
		return []any{key}
	case external.WholeSecret:
		whole := maps.Clone(key)
		delete(whole, "key")
		return whole
	}
	return key
}

// ExampleOf returns a value that stands in for a field's.
func ExampleOf(field extv1.JSONSchemaProps) any {
	switch field.Type {
	case "number", "integer":
		return int64(1)
	case "boolean":
		return false
	case "array":
		return []any{ExampleOf(*field.Items.Schema)}
	case "object":
		return map[string]any{}
	}
	return "example"
}
