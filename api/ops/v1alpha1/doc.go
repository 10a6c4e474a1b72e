// Package v1alpha1 holds the kinds that run a pipeline once: on request, on a schedule, or when something changes.
//
// +groupName=ops.crossplane.io
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "ops.crossplane.io", Version: "v1alpha1"}

// The kinds of this package.
var (
	OperationGroupVersionKind      = GroupVersion.WithKind("Operation")
	CronOperationGroupVersionKind  = GroupVersion.WithKind("CronOperation")
	WatchOperationGroupVersionKind = GroupVersion.WithKind("WatchOperation")
)
