// Package kro is the built-in function that composes resources from YAML with ${CEL} in it.
//
// Function serves a pipeline step whose input is a ResourceGraph. Package graph builds and checks that; this one runs
// it, and checks it again only when a schema changes.
package kro

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/graph"
)

// Function is kro as a pipeline step.
type Function struct{}

// Compile implements function.Function.
func (Function) Compile(input function.Object) (function.Runner, error) {
	built, err := graph.Build(input)
	if err != nil {
		return nil, err
	}
	return &runner{graph: built}, nil
}

type runner struct {
	graph *graph.Graph
	last  atomic.Pointer[verdict]
}

// A verdict is the outcome of checking the graph against one set of schemas.
type verdict struct {
	given   []function.Object
	schemas graph.Schemas
	err     error
}

// Lint implements function.Linter.
func (r *runner) Lint(composite function.SchemaSelector, schemas function.Schemas) ([]string, error) {
	return r.graph.Check(r.graph.Schemas(composite, schemas))
}

// Run implements function.Runner.
func (r *runner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	response := function.PassThrough(request)
	kinds := append([]function.SchemaSelector{function.KindOf(request.Observed.Composite.Object)}, r.graph.Kinds...)
	response.Requirements.Schemas = make(map[string]function.SchemaSelector, len(kinds))
	var given []function.Object
	for _, kind := range kinds {
		key := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).String()
		response.Requirements.Schemas[key] = kind
		if answer, answered := request.RequiredSchemas[key]; answered {
			given = append(given, answer)
		}
	}
	if len(given) < len(kinds) {
		return response, nil
	}
	checked := r.check(kinds, given)
	if checked.err != nil {
		return response.Fail(checked.err), nil
	}
	ctx, done := function.WithTurn(ctx)
	defer done()
	if err := newRun(ctx, checked.schemas, request, response).compose(r.graph); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return function.PassThrough(request).Fail(err), nil
	}
	return response, nil
}

// check takes the composite resource's kind first.
func (r *runner) check(kinds []function.SchemaSelector, given []function.Object) *verdict {
	// An unchanged schema is nearly always the very same map, which DeepEqual sees at once.
	if last := r.last.Load(); last != nil && reflect.DeepEqual(last.given, given) {
		r.last.CompareAndSwap(last, &verdict{given, last.schemas, last.err})
		return last
	}
	next := &verdict{given: given}
	next.schemas = r.graph.Schemas(kinds[0], func(kind function.SchemaSelector) function.Object { return given[slices.Index(kinds, kind)] })
	_, next.err = r.graph.Check(next.schemas)
	r.last.Store(next)
	return next
}
