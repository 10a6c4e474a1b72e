// Package openapi answers questions about a kind's OpenAPI v3 schema, as functions are given it.
//
// Start from Resource, and descend with Field and Items. The nil Schema stands for content of which nothing is known,
// and allows everything.
package openapi

import (
	"maps"
	"slices"

	"github.com/monoplane/monoplane/internal/function"
)

// A Schema describes one value. It has no references in it, and is never modified.
type Schema function.Object

// Resource returns the schema of a whole object, with the fields that a CRD leaves unsaid. It is nil for an empty one.
func Resource(root function.Object) Schema {
	if len(root) == 0 {
		return nil
	}
	properties := function.Object{}
	maps.Copy(properties, Schema(root).properties())
	maps.Copy(properties, resourceFields)
	whole := maps.Clone(root)
	whole["type"], whole["properties"] = "object", properties
	return whole
}

// Type returns object, array, string, integer, number or boolean, or "" if the value may be of several types.
func (s Schema) Type() string {
	if s["x-kubernetes-int-or-string"] == true || s.Format() == "int-or-string" {
		return ""
	}
	return function.Field[string](s, "type")
}

// Format returns what kind of string or number the value is, such as date-time.
func (s Schema) Format() string { return function.Field[string](s, "format") }

// Names returns the declared fields of an object, sorted.
func (s Schema) Names() []string { return slices.Sorted(maps.Keys(s.properties())) }

// HasNames reports whether the value is an object with declared fields.
func (s Schema) HasNames() bool { return len(s.properties()) > 0 }

// Items returns the schema of an array's elements.
func (s Schema) Items() Schema { return child(s["items"]) }

// Values returns the schema of a map's values.
func (s Schema) Values() Schema { return child(s["additionalProperties"]) }

// Field returns the schema of an object's field or a map's key, and whether the value may have it.
func (s Schema) Field(name string) (Schema, bool) {
	if declared, found := s.properties()[name]; found {
		return child(declared), true
	}
	if kind := s.Type(); kind != "" && kind != "object" {
		return nil, false
	}
	// Kubernetes describes its own free-form fields as objects with no properties.
	open := !s.HasNames() || s["x-kubernetes-preserve-unknown-fields"] == true || s["additionalProperties"] == true
	return s.Values(), open || s.Values() != nil
}

func (s Schema) properties() function.Object { return function.Field[function.Object](s, "properties") }

func child(node any) Schema {
	schema, _ := node.(function.Object)
	if schema["x-kubernetes-embedded-resource"] != true {
		return schema
	}
	return Resource(schema)
}
