package graph

import (
	"maps"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// Schemas are what a graph is checked against and run with. What has none is dynamically typed.
type Schemas struct {
	// Composite has no status, which is the graph's output and must not feed back into it.
	Composite, Status openapi.Schema
	Kinds             map[function.SchemaSelector]openapi.Schema

	compositeKind string
}

// Schemas looks up the schemas of the composite resource and of the graph's kinds.
func (g *Graph) Schemas(composite function.SchemaSelector, lookUp function.Schemas) Schemas {
	s := Schemas{Composite: openapi.Resource(lookUp(composite)), Kinds: map[function.SchemaSelector]openapi.Schema{}, compositeKind: composite.Kind}
	if s.Composite != nil {
		s.Status, _ = s.Composite.Field("status")
		s.Composite["properties"] = WithoutStatus(function.Field[function.Object](s.Composite, "properties"))
	}
	for _, kind := range g.Kinds {
		root := lookUp(kind)
		if len(root) == 0 && kind == secretKind {
			root = secretSchema
		}
		s.Kinds[kind] = openapi.Resource(root)
	}
	return s
}

// WithoutStatus returns a shallow copy of an object that lacks its status.
func WithoutStatus(object function.Object) function.Object {
	copied := maps.Clone(object)
	delete(copied, "status")
	return copied
}

func mapOf(value function.Object) function.Object {
	return function.Object{"type": "object", "additionalProperties": value}
}

var (
	text       = function.Object{"type": "string"}
	secretKind = function.SchemaSelector{APIVersion: "v1", Kind: "Secret"}
	// secretSchema stands in where none is given: string(secret.data.key) must decode in a preview as it does on a plane.
	secretSchema = function.Object{
		"x-kubernetes-preserve-unknown-fields": true,
		"properties":                           function.Object{"data": mapOf(function.Object{"type": "string", "format": "byte"})},
	}
	// referenceSchema describes externalRef.metadata.
	referenceSchema = openapi.Schema{"type": "object", "properties": function.Object{
		"name": text, "namespace": text,
		"selector": function.Object{"type": "object", "properties": function.Object{
			"matchLabels": mapOf(text),
			"matchExpressions": function.Object{"type": "array", "items": function.Object{"type": "object", "properties": function.Object{
				"key": text, "operator": text, "values": function.Object{"type": "array", "items": text},
			}}},
		}},
	}}
)
