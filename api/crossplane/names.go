// Package crossplane holds the labels, annotations and conditions that all of Crossplane's APIs share.
package crossplane

// Version is the version of Crossplane whose APIs are served.
const Version = "2.3.0"

// Labels that tie a resource to the composite resource and claim it was made for.
const (
	LabelComposite      = "crossplane.io/composite"
	LabelClaimName      = "crossplane.io/claim-name"
	LabelClaimNamespace = "crossplane.io/claim-namespace"
)

// Labels that tie a revision to its Composition.
const (
	LabelCompositionName = "crossplane.io/composition-name"
	LabelCompositionHash = "crossplane.io/composition-hash"
)

// Annotations that users and controllers set.
const (
	// AnnotationResourceName is a composed resource's identity within its Composition.
	AnnotationResourceName = "crossplane.io/composition-resource-name"
	// AnnotationExternalName is what the external system calls a resource.
	AnnotationExternalName = "crossplane.io/external-name"
	// AnnotationPaused stops all work on an object, its deletion too, while it is "true".
	AnnotationPaused = "crossplane.io/paused"
	// AnnotationPollInterval is a duration after which an object is looked at again.
	AnnotationPollInterval = "crossplane.io/poll-interval"
	// AnnotationReconcileRequestedAt is a token that is copied to status.lastHandledReconcileAt once acted on.
	AnnotationReconcileRequestedAt = "crossplane.io/reconcile-requested-at"
)

// SecretTypeConnection is the type of the Secrets that hold connection details.
const SecretTypeConnection = "connection.crossplane.io/v1alpha1"
