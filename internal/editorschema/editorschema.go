// Package editorschema turns the OpenAPI schemas of kinds into JSON Schema, draft 7, which editors and linters read.
//
// Of gives the schema of one kind, and Any one for manifests of many. They accept what the API server does, but for
// unknown fields and nulls, which it would drop, and CEL rules, which JSON Schema cannot say.
package editorschema

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const draft7 = "http://json-schema.org/draft-07/schema#"

// A Schema is JSON Schema, or the OpenAPI schema of a kind with no references in it.
type Schema = map[string]any

// sameInBoth are the keywords that need no translation.
var sameInBoth = []string{
	"title", "description", "default", "enum", "pattern", "minLength", "maxLength", "multipleOf",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
}

// sharedFormats are those that Kubernetes and JSON Schema mean the same by.
var sharedFormats = []string{"date", "date-time", "email", "ipv4", "ipv6", "uuid"}

// Of returns the JSON Schema of one version of a kind.
func Of(kind schema.GroupVersionKind, openAPI Schema) Schema {
	root := manifestOf(kind, openAPI)
	root["$schema"] = draft7
	return root
}

// Any returns a JSON Schema that picks one of the kinds by a manifest's apiVersion and kind, and lets other kinds pass.
func Any(kinds map[schema.GroupVersionKind]Schema) Schema {
	var choices []any
	var apiVersions, names []string
	byName := map[string]schema.GroupVersionKind{}
	for kind := range kinds {
		byName[kind.String()] = kind
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		kind := byName[name]
		apiVersions, names = append(apiVersions, kind.GroupVersion().String()), append(names, kind.Kind)
		choices = append(choices, Schema{
			"if":   Schema{"type": "object", "required": []string{"apiVersion", "kind"}, "properties": identity(kind)},
			"then": manifestOf(kind, kinds[kind]),
		})
	}
	slices.Sort(names)
	return Schema{"$schema": draft7, "allOf": choices, "properties": Schema{
		"apiVersion": Schema{"type": "string", "examples": slices.Compact(apiVersions)},
		"kind":       Schema{"type": "string", "examples": slices.Compact(names)},
	}}
}

func identity(kind schema.GroupVersionKind) Schema {
	return Schema{"apiVersion": Schema{"const": kind.GroupVersion().String()}, "kind": Schema{"const": kind.Kind}}
}

func manifestOf(kind schema.GroupVersionKind, openAPI Schema) Schema {
	root := translate(openAPI, true)
	fields := propertiesOf(root)
	maps.Copy(fields, identity(kind))
	texts := Schema{"type": "object", "additionalProperties": Schema{"type": "string"}}
	fields["metadata"] = Schema{"type": "object", "properties": Schema{
		"name": Schema{"type": "string"}, "namespace": Schema{"type": "string"}, "labels": texts, "annotations": texts,
	}}
	required, _ := root["required"].([]any)
	required = slices.DeleteFunc(required, func(name any) bool { return name == "apiVersion" || name == "kind" })
	root["required"] = append([]any{"apiVersion", "kind"}, required...)
	return root
}

func propertiesOf(node Schema) Schema {
	fields, found := node["properties"].(Schema)
	if !found {
		fields = Schema{}
		node["properties"] = fields
	}
	return fields
}

// translate leaves an object open inside oneOf and its like, which name only the fields that they speak of.
func translate(from Schema, closed bool) Schema {
	to := Schema{}
	for _, keyword := range sameInBoth {
		if value, found := from[keyword]; found {
			to[keyword] = value
		}
	}
	if format, _ := from["format"].(string); slices.Contains(sharedFormats, format) {
		to["format"] = format
	}
	if example, found := from["example"]; found {
		to["examples"] = []any{example}
	}
	translateType(from, to)
	for bound, exclusive := range map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"} {
		if value, found := from[bound]; found && from[exclusive] == true {
			to[exclusive] = value
		} else if found {
			to[bound] = value
		}
	}
	if from["x-kubernetes-list-type"] == "set" {
		to["uniqueItems"] = true
	}
	for keyword, closed := range map[string]bool{"items": closed, "additionalProperties": closed, "not": false} {
		if inner, found := from[keyword].(Schema); found {
			to[keyword] = translate(inner, closed)
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		choices, _ := from[keyword].([]any)
		for _, choice := range choices {
			inner, _ := choice.(Schema)
			translated, _ := to[keyword].([]any)
			to[keyword] = append(translated, translate(inner, false))
		}
	}
	translateFields(from, to, closed)
	return to
}

func translateType(from, to Schema) {
	var types []any
	if from["x-kubernetes-int-or-string"] == true {
		types = []any{"integer", "string"}
	} else if name, _ := from["type"].(string); name != "" {
		types = []any{name}
	}
	if from["nullable"] == true {
		if types != nil {
			types = append(types, "null")
		}
		if values, found := from["enum"].([]any); found && !slices.Contains(values, nil) {
			to["enum"] = append(slices.Clip(values), nil)
		}
	}
	if len(types) == 1 {
		to["type"] = types[0]
	} else if types != nil {
		to["type"] = types
	}
}

func translateFields(from, to Schema, closed bool) {
	fields, _ := from["properties"].(Schema)
	for name, field := range fields {
		inner, _ := field.(Schema)
		propertiesOf(to)[name] = translate(inner, closed)
	}
	// The server fills in defaults before it looks for what is required.
	required, _ := from["required"].([]any)
	required = slices.DeleteFunc(slices.Clone(required), func(name any) bool {
		text, _ := name.(string)
		field, _ := fields[text].(Schema)
		return field["default"] != nil
	})
	if len(required) > 0 {
		to["required"] = required
	}
	open := from["x-kubernetes-preserve-unknown-fields"] == true || from["x-kubernetes-embedded-resource"] == true
	if allowed, given := from["additionalProperties"]; closed && !open && from["type"] == "object" && (!given || allowed == false) {
		to["additionalProperties"] = false
	}
}
