package openapi

import "github.com/monoplane/monoplane/internal/function"

var (
	text    = function.Object{"type": "string"}
	integer = function.Object{"type": "integer"}
	boolean = function.Object{"type": "boolean"}
	instant = function.Object{"type": "string", "format": "date-time"}
	textMap = function.Object{"type": "object", "additionalProperties": text}
)

// resourceFields are those that every object has.
var resourceFields = function.Object{
	"apiVersion": text,
	"kind":       text,
	"metadata": objectOf(function.Object{
		"name": text, "generateName": text, "namespace": text, "uid": text, "resourceVersion": text, "selfLink": text,
		"generation": integer, "deletionGracePeriodSeconds": integer,
		"creationTimestamp": instant, "deletionTimestamp": instant,
		"labels": textMap, "annotations": textMap,
		"finalizers":    listOf(text),
		"managedFields": listOf(function.Object{"type": "object"}),
		"ownerReferences": listOf(objectOf(function.Object{
			"apiVersion": text, "kind": text, "name": text, "uid": text, "controller": boolean, "blockOwnerDeletion": boolean,
		})),
	}),
}

func objectOf(properties function.Object) function.Object {
	return function.Object{"type": "object", "properties": properties}
}

func listOf(item function.Object) function.Object {
	return function.Object{"type": "array", "items": item}
}
