// Package v1 holds the kinds that define an API and say how it is fulfilled.
//
// Convert an unstructured object to these types with runtime.DefaultUnstructuredConverter.
//
// +groupName=apiextensions.crossplane.io
package v1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "apiextensions.crossplane.io", Version: "v1"}

// The kinds of this package.
var (
	CompositeResourceDefinitionGroupVersionKind = GroupVersion.WithKind("CompositeResourceDefinition")
	CompositionGroupVersionKind                 = GroupVersion.WithKind("Composition")
	CompositionRevisionGroupVersionKind         = GroupVersion.WithKind("CompositionRevision")
)
