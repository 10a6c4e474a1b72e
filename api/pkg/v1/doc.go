// Package v1 holds the kinds that install packages.
//
// +groupName=pkg.crossplane.io
package v1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "pkg.crossplane.io", Version: "v1"}

// The kinds of package, and of their revisions.
var (
	ProviderGroupVersionKind      = GroupVersion.WithKind("Provider")
	ConfigurationGroupVersionKind = GroupVersion.WithKind("Configuration")
	FunctionGroupVersionKind      = GroupVersion.WithKind("Function")

	ProviderRevisionGroupVersionKind      = RevisionKindOf(ProviderGroupVersionKind)
	ConfigurationRevisionGroupVersionKind = RevisionKindOf(ConfigurationGroupVersionKind)
	FunctionRevisionGroupVersionKind      = RevisionKindOf(FunctionGroupVersionKind)
)

// Kinds returns the three kinds of package.
func Kinds() []schema.GroupVersionKind {
	return []schema.GroupVersionKind{ProviderGroupVersionKind, ConfigurationGroupVersionKind, FunctionGroupVersionKind}
}

// RevisionKindOf returns the kind of the revisions of a kind of package.
func RevisionKindOf(kind schema.GroupVersionKind) schema.GroupVersionKind {
	return GroupVersion.WithKind(kind.Kind + "Revision")
}
