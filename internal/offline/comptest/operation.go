package comptest

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/render"
)

// The fields that only one kind of case has.
var (
	compositeOnly = []string{"xr", "composition", "observed", "connectionDetails", "expect.xr", "expect.connectionDetails"}
	operationOnly = []string{"watched"}
)

// operationInput is what a case of an Operation, a CronOperation or a WatchOperation runs.
type operationInput struct {
	document manifest.Document
	watched  *unstructured.Unstructured
}

func (r *reader) operation() *operationInput {
	input := &operationInput{document: r.One(r.path(r.text("operation")), "an Operation, a CronOperation or a WatchOperation")}
	if r.fields["watched"] != nil {
		input.watched = r.object("watched", "the watched resource")
	}
	return input
}

// operate also fails where a plane would drop a field of the Operation.
func (t *trial) operate(ctx context.Context, world *render.World, input *operationInput) (*outcome, error) {
	if input.watched != nil {
		t.secrets.learn([]*unstructured.Unstructured{input.watched})
	}
	output, err := render.Operation(ctx, world, input.document, input.watched)
	if err != nil {
		return nil, err
	}
	documents := output.Documents(render.Include{Results: true})
	t.secrets.learn(documents)
	resources := function.Object{}
	for name, resource := range output.Applied() {
		resources[name] = resource.Object
	}
	for _, warning := range output.Warnings {
		err = errors.Join(err, errors.New(warning))
	}
	return &outcome{documents: documents, variables: function.Object{
		"resources": resources, "results": byStep(output.Run.Results), "context": function.CopyObject(output.Run.Context),
	}}, err
}
