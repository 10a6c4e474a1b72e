package admission

import (
	"context"
	"errors"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// OwnNamespace refuses the deletion of the plane's namespace.
type OwnNamespace struct {
	Name string
}

// Concerns implements Reviewer.
func (OwnNamespace) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return kind == schema.GroupKind{Kind: "Namespace"} && operation == admissionv1.Delete
}

// Review implements Reviewer.
func (o OwnNamespace) Review(_ context.Context, request Request) ([]string, error) {
	if request.Old.GetName() == o.Name {
		return nil, errors.New("it holds the state of every managed resource, generated passwords included")
	}
	return nil, nil
}
