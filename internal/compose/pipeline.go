package compose

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
)

// legacyStep is what messages call the one step that mode Resources amounts to.
const legacyStep = "resources"

// A Pipeline is a list of steps whose inputs are compiled once. It is safe for concurrent use.
type Pipeline struct {
	steps  []*step
	legacy bool
	// templates are those of mode Resources.
	templates []Template
}

type step struct {
	v1.PipelineStep
	input function.Object

	mu       sync.Mutex
	function function.Function // What runner and err were compiled by.
	runner   function.Runner
	err      error
}

// NewPipeline reads a Composition of either mode.
func NewPipeline(spec *v1.CompositionSpec) (*Pipeline, error) {
	if spec.EffectiveMode() == v1.ModePipeline {
		return NewSteps(spec.Pipeline)
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	if err != nil {
		return nil, err
	}
	runner, err := patchandtransform.CompileLegacy(content)
	if err != nil {
		return nil, err
	}
	return &Pipeline{legacy: true, templates: templatesOf(content), steps: []*step{{PipelineStep: v1.PipelineStep{Step: legacyStep}, runner: runner}}}, nil
}

// NewSteps makes a pipeline of bare steps.
func NewSteps(steps []v1.PipelineStep) (*Pipeline, error) {
	pipeline := &Pipeline{}
	for _, declared := range steps {
		next := &step{PipelineStep: declared}
		if declared.Input != nil {
			if err := json.Unmarshal(declared.Input.Raw, &next.input); err != nil {
				return nil, fmt.Errorf("step %q: input must be an object: %w", declared.Step, err)
			}
		}
		pipeline.steps = append(pipeline.steps, next)
	}
	return pipeline, nil
}

// Legacy reports whether the Composition is of mode Resources, whose patches may write all of the composite resource.
func (p *Pipeline) Legacy() bool { return p.legacy }

// Check finds and compiles every step's function, without running any.
func (p *Pipeline) Check(ctx context.Context, functions Functions) error {
	for _, step := range p.steps {
		if _, err := step.compiled(ctx, functions); err != nil {
			return fmt.Errorf("step %q: %w", step.Step, err)
		}
	}
	return nil
}

func (s *step) compiled(ctx context.Context, functions Functions) (function.Runner, error) {
	if s.FunctionRef.Name == "" && s.runner != nil {
		return s.runner, nil
	}
	current, err := functions.Function(ctx, s.FunctionRef.Name, s.input)
	if err != nil {
		return nil, cause.Mark(cause.FunctionUnavailable, s.named(), err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.function != current {
		s.runner, s.err = current.Compile(s.input)
		s.function = current
	}
	if s.err != nil {
		return nil, &FatalError{s.err.Error()}
	}
	return s.runner, nil
}

// named returns the step's Function. Mode Resources has none.
func (s *step) named() cause.Object {
	if s.FunctionRef.Name == "" {
		return cause.Object{}
	}
	return cause.Named(pkg.FunctionGroupVersionKind, "", s.FunctionRef.Name)
}

// A FatalError is a step's own verdict that it cannot go on. It holds until the step is given something else.
type FatalError struct{ Message string }

func (e *FatalError) Error() string { return e.Message }

// A PipelineRun is what the steps returned between them.
type PipelineRun struct {
	Desired    function.State
	Context    function.Object
	Held       map[string]string
	Results    []Result
	Conditions []function.Condition
	// Outputs are by step name.
	Outputs map[string]function.Object
	TTL     time.Duration
}

// Run calls each step in turn. The first gets the request's context; all get its observed state and required
// resources. The run is never nil: after an error, it has what the steps returned up to there.
func (p *Pipeline) Run(ctx context.Context, start *function.Request, sources Sources) (*PipelineRun, error) {
	run := &PipelineRun{Context: start.Context, Held: map[string]string{}, Outputs: map[string]function.Object{}}
	// The first step gets an empty desired state and context, not absent ones: a template can index only the former.
	run.Desired.Resources = map[string]function.Resource{}
	if run.Context == nil {
		run.Context = function.Object{}
	}
	for _, step := range p.steps {
		request := &function.Request{Observed: start.Observed, Desired: run.Desired, Context: run.Context, RequiredResources: start.RequiredResources}
		response, err := step.run(ctx, request, sources)
		if err == nil {
			err = run.record(step.Step, response)
		}
		err = cause.Fallback(cause.FunctionFailed, step.named(), err)
		if err != nil && p.legacy {
			return run, err
		} else if err != nil {
			return run, fmt.Errorf("step %q: %w", step.Step, err)
		}
	}
	return run, nil
}

func (r *PipelineRun) record(step string, response *function.Response) error {
	r.Conditions = append(r.Conditions, response.Conditions...)
	if response.TTL > 0 && (r.TTL == 0 || response.TTL < r.TTL) {
		r.TTL = response.TTL
	}
	for _, result := range response.Results {
		if result.Severity == function.SeverityFatal {
			return &FatalError{result.Message}
		}
		r.Results = append(r.Results, Result{Result: result, Step: step})
	}
	r.Desired, r.Context = response.Desired, response.Context
	maps.Copy(r.Held, response.Held)
	if response.Output != nil {
		r.Outputs[step] = response.Output
	}
	return nil
}
