package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A field is a row of a kind's table.
type field struct{ path, shape, meaning string }

func fieldsOf(root extv1.JSONSchemaProps) []field {
	root.Properties = maps.Clone(root.Properties)
	maps.DeleteFunc(root.Properties, func(name string, _ extv1.JSONSchemaProps) bool {
		return name == "apiVersion" || name == "kind" || name == "metadata"
	})
	return fieldsBelow("", root)
}

func fieldsBelow(path string, schema extv1.JSONSchemaProps) []field {
	switch {
	case schema.Items != nil && schema.Items.Schema != nil:
		return fieldsBelow(path+"[]", *schema.Items.Schema)
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		return fieldsBelow(path+".KEY", *schema.AdditionalProperties.Schema)
	}
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		inner := schema.Properties[name]
		next := field{path: strings.TrimPrefix(path+"."+name, "."), shape: typeOf(inner), meaning: prose(inner.Description)}
		if inner.Default != nil {
			next.shape += ", default " + code(inner.Default.Raw)
		} else if slices.Contains(schema.Required, name) {
			next.shape += ", required"
		}
		if page := explainedAt(next.path, inner); page != "" {
			next.meaning = strings.TrimSpace(next.meaning + " " + page)
			fields = append(fields, next)
			continue
		}
		fields = append(append(fields, next), fieldsBelow(next.path, inner)...)
	}
	return fields
}

// explainedAt stands in for the inner fields of what many kinds share.
func explainedAt(path string, schema extv1.JSONSchemaProps) string {
	_, hasPolicy := schema.Properties["policy"].Properties["resolution"]
	switch {
	case path == "status.conditions":
		return "See [conditions](../concepts.md#conditions)."
	case path == "spec.initProvider":
		return "See [settings](../managed-resources.md#settings)."
	case hasPolicy && strings.HasPrefix(path, "spec.forProvider."):
		return "See [references](../managed-resources.md#references)."
	}
	return ""
}

func typeOf(schema extv1.JSONSchemaProps) string {
	switch {
	case len(schema.Enum) > 0:
		var values []string
		for _, value := range schema.Enum {
			values = append(values, code(value.Raw))
		}
		return strings.Join(values, " or ")
	case schema.XIntOrString:
		return "integer or string"
	case schema.Items != nil && schema.Items.Schema != nil:
		return "list of " + typeOf(*schema.Items.Schema)
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(*schema.AdditionalProperties.Schema)
	}
	return cmp.Or(schema.Type, "anything")
}

func code(json []byte) string {
	return "`" + strings.ReplaceAll(cmp.Or(strings.Trim(string(json), `"`), `""`), "|", `\|`) + "`"
}

func prose(description string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(strings.Join(strings.Fields(description), " "))
}

func table(fields []field) string {
	if len(fields) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n| Field | Type | Meaning |\n|---|---|---|\n")
	for _, f := range fields {
		fmt.Fprintf(&text, "| `%s` | %s | %s |\n", f.path, f.shape, f.meaning)
	}
	return text.String()
}
