// Package v1 holds the kinds that install packages.
//
// +groupName=pkg.crossplane.io
package v1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "pkg.crossplane.io", Version: "v1"}

// FunctionGroupVersionKind is the kind of a Function.
var FunctionGroupVersionKind = GroupVersion.WithKind("Function")
