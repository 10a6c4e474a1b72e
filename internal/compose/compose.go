// Package compose decides what a composite resource is made of. It writes nothing.
//
// Build a Pipeline once for each revision of a Composition, and Run it for each composite resource. The Outcome
// says of every child whether it is to be applied, held as it is, or removed. Everything that previews a change
// calls the same Run as the controller that makes it.
package compose

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// MaxChildren is how many resources one composite resource may compose.
const MaxChildren = 2000

// Functions finds the function that a step names. It returns equal values for as long as the same code answers.
type Functions interface {
	Function(ctx context.Context, name string, input function.Object) (function.Function, error)
}

// Sources answers what a pipeline asks about the world.
type Sources interface {
	Functions
	// Resources returns the matches in order of namespace and name.
	Resources(ctx context.Context, selector function.ResourceSelector) ([]function.Object, error)
	// Schema returns a kind's OpenAPI v3 schema, and nil for an unknown kind.
	Schema(ctx context.Context, selector function.SchemaSelector) (function.Object, error)
	// Credentials returns the data of a Secret.
	Credentials(ctx context.Context, namespace, name string) (map[string][]byte, error)
	// Namespaced tells the scope of a child's kind, or why it cannot be composed.
	Namespaced(ctx context.Context, child *unstructured.Unstructured) (bool, error)
}

// Input is a composite resource as it stands. Run changes none of it.
type Input struct {
	Composite         *unstructured.Unstructured
	ConnectionDetails map[string][]byte
	Children          []Observed
	// Context is what the first step starts from; usually nothing.
	Context function.Object
}

// Observed is a child that exists.
type Observed struct {
	Object            *unstructured.Unstructured
	ConnectionDetails map[string][]byte
}

// An Action is what is to be done with a child.
type Action int

// The actions.
const (
	// Apply creates or updates the child.
	Apply Action = iota
	// Hold leaves it as it is, or not yet made, until an input arrives.
	Hold
	// Refuse leaves it as it is, because what the pipeline wants of it cannot be done.
	Refuse
	// Remove deletes it.
	Remove
)

// A Child is one resource that a composite resource has, or is to have.
type Child struct {
	// Name is the resource's name in the Composition.
	Name   string
	Action Action
	// Reason explains Hold and Refuse.
	Reason string
	// Cause is set for Refuse, where one is known.
	Cause cause.Cause
	// Desired is set for Apply, and Observed if the child exists.
	Desired, Observed *unstructured.Unstructured
	// NamedByFunction says that Desired's name is not a generated one, so another object may have it.
	NamedByFunction bool
	Ready           bool
}

// A Result is a message from a step.
type Result struct {
	function.Result
	Step string
}

// Outcome is what a pipeline decided.
type Outcome struct {
	// Composite is the desired composite resource: its status, connection details and any explicit readiness.
	Composite function.Resource
	// Children are in order of name.
	Children   []Child
	Results    []Result
	Conditions []function.Condition
	Context    function.Object
	// TTL is the shortest that any step gave, or zero.
	TTL time.Duration
	// Templates are the pipeline's.
	Templates []Template
}

// Run composes one resource. With an error, the outcome has only the results and conditions up to the failure,
// and nothing may be applied or removed.
func Run(ctx context.Context, pipeline *Pipeline, input Input, sources Sources) (*Outcome, error) {
	observed := identify(input.Children)
	outcome, err := runOnce(ctx, pipeline, input, observed, sources)
	if err == nil && observed.rename(outcome.Children) {
		// The functions took for new what already exists, so they must see it before anything is applied.
		outcome, err = runOnce(ctx, pipeline, input, observed, sources)
	}
	return outcome, err
}

func runOnce(ctx context.Context, pipeline *Pipeline, input Input, observed *family, sources Sources) (*Outcome, error) {
	state := function.State{
		Composite: function.Resource{Object: asFirstSeen(input.Composite), ConnectionDetails: input.ConnectionDetails},
		Resources: observed.resources(),
	}
	run, err := pipeline.Run(ctx, &function.Request{Observed: state, Context: input.Context}, sources)
	outcome := &Outcome{Results: run.Results, Conditions: run.Conditions, Templates: pipeline.templates}
	if err != nil {
		return outcome, err
	}
	outcome.Composite, outcome.Context, outcome.TTL = run.Desired.Composite, run.Context, run.TTL
	outcome.Children, err = decide(ctx, input.Composite, run, observed, sources)
	return outcome, err
}

// identity is what makes two objects the same one, whatever their versions.
type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

func identityOf(object *unstructured.Unstructured) identity {
	return identity{object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
}
