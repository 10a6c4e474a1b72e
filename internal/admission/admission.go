// Package admission holds what is checked when an object is applied or deleted.
//
// The checks know nothing of how they are hooked into an API server: whoever runs one asks a Reviewer.
package admission

import (
	"context"
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Request is one write to an object itself, not to a subresource.
type Request struct {
	Operation admissionv1.Operation
	Kind      schema.GroupVersionKind
	// Object is nil for a deletion, and Old for a creation.
	Object, Old *unstructured.Unstructured
	// Propagation is set for a deletion that chose a policy.
	Propagation *metav1.DeletionPropagation
	DryRun      bool
	User        authenticationv1.UserInfo
}

// keepsSpec reports whether a write that is no deletion leaves a stored spec as it is.
func (r Request) keepsSpec() bool {
	return r.Old != nil && reflect.DeepEqual(r.Old.Object["spec"], r.Object.Object["spec"])
}

// A Reviewer accepts or refuses writes.
type Reviewer interface {
	// Concerns is asked of every write, and spares the others the cost of building a Request.
	// The labels are the stored object's, or the new one's for a creation.
	Concerns(kind schema.GroupKind, operation admissionv1.Operation, labels map[string]string) bool
	// Review refuses with an error. One that carries an API status keeps its code.
	Review(ctx context.Context, request Request) (warnings []string, err error)
}

// Reviewers accepts a write only if all that it concerns do.
type Reviewers []Reviewer

// Concerns implements Reviewer.
func (all Reviewers) Concerns(kind schema.GroupKind, operation admissionv1.Operation, labels map[string]string) bool {
	for _, reviewer := range all {
		if reviewer.Concerns(kind, operation, labels) {
			return true
		}
	}
	return false
}

// Review implements Reviewer.
func (all Reviewers) Review(ctx context.Context, request Request) ([]string, error) {
	subject := request.Old
	if subject == nil {
		subject = request.Object
	}
	var warnings []string
	for _, reviewer := range all {
		if !reviewer.Concerns(request.Kind.GroupKind(), request.Operation, subject.GetLabels()) {
			continue
		}
		more, err := reviewer.Review(ctx, request)
		warnings = append(warnings, more...)
		if err != nil {
			return warnings, err
		}
	}
	return warnings, nil
}

// Propagation returns the policy that a deletion chose, or nil.
func Propagation(options *metav1.DeleteOptions) *metav1.DeletionPropagation {
	if orphan := options.OrphanDependents; orphan != nil && *orphan { //nolint:staticcheck // Clients may still send it.
		return new(metav1.DeletePropagationOrphan)
	}
	return options.PropagationPolicy
}
