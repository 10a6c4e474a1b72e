// Package v1beta1 holds the kinds that steer how packages are pulled and run, and serves Functions under their older version.
//
// +groupName=pkg.crossplane.io
package v1beta1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "pkg.crossplane.io", Version: "v1beta1"}

// The kinds that have this version only.
var (
	LockGroupVersionKind                    = GroupVersion.WithKind("Lock")
	ImageConfigGroupVersionKind             = GroupVersion.WithKind("ImageConfig")
	DeploymentRuntimeConfigGroupVersionKind = GroupVersion.WithKind("DeploymentRuntimeConfig")
)
