// Package environmentconfigs is the built-in function that merges EnvironmentConfigs into the pipeline's environment.
//
// Use Function as a step before those that read the environment from the context.
package environmentconfigs

import (
	"context"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/selection"
)

// Function is environment-configs as a pipeline step.
type Function struct{}

type inputSpec struct {
	function.InputHeader
	Spec struct {
		DefaultData function.Object   `json:"defaultData"`
		Sources     []function.Object `json:"environmentConfigs"`
		Policy      selection.Policy  `json:"policy"`
	} `json:"spec"`
}

type sourceSpec struct {
	selection.Spec
	ToFieldPath string `json:"toFieldPath"`
}

type runner struct {
	defaults function.Object
	sources  []selection.Named
	// targets says, by key, where a source's data goes if not at the top.
	targets map[string]fieldpath.Path
}

// Compile implements function.Function.
func (Function) Compile(input function.Object) (function.Runner, error) {
	var spec inputSpec
	if err := function.Decode(input, &spec); err != nil {
		return nil, err
	}
	required, err := spec.Spec.Policy.Required()
	if err != nil {
		return nil, err
	}
	r := &runner{defaults: spec.Spec.DefaultData, targets: map[string]fieldpath.Path{}}
	scope := function.ResourceSelector{APIVersion: "apiextensions.crossplane.io/v1beta1", Kind: "EnvironmentConfig"}
	index := 0
	r.sources, err = function.CompileEach("spec.environmentConfigs entry", spec.Spec.Sources, func(spec sourceSpec) (named selection.Named, err error) {
		named.Key = fmt.Sprintf("environment-config-%d", index)
		index++
		if spec.ToFieldPath != "" {
			if r.targets[named.Key], err = compileTarget(spec.ToFieldPath); err != nil {
				return named, err
			}
		}
		named.Source, err = selection.Compile(spec.Spec, scope, required)
		return named, err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func compileTarget(text string) (fieldpath.Path, error) {
	path, err := function.ParsePath("toFieldPath", text)
	if err == nil && path.Set(function.Object{}, nil) != nil {
		err = errors.New("toFieldPath must start with a key, and its indexes must be small enough to grow an array to")
	}
	return path, err
}

// Run implements function.Runner.
func (r *runner) Run(_ context.Context, request *function.Request) (*function.Response, error) {
	response := function.PassThrough(request)
	picked, answered, err := selection.Resolve(r.sources, request, response)
	if err != nil {
		return response.Fail(err), nil
	}
	if !answered || (len(response.Requirements.Resources) == 0 && len(r.defaults) == 0) {
		return response, nil
	}
	environment := function.CopyObject(r.defaults)
	function.Overlay(environment, function.Field[function.Object](request.Context, function.EnvironmentKey))
	for _, source := range r.sources {
		for _, config := range picked[source.Key] {
			data := function.Field[function.Object](config, "data")
			if target := r.targets[source.Key]; target != nil {
				nested := function.Object{}
				if err := target.Set(nested, data); err != nil {
					return nil, err
				}
				data = nested
			}
			function.Overlay(environment, data)
		}
	}
	function.TypeEnvironment(environment)
	response.SetContext(function.EnvironmentKey, environment)
	return response, nil
}

// Lint implements function.Linter.
func (r *runner) Lint(composite function.SchemaSelector, schemas function.Schemas) ([]string, error) {
	return selection.Lint("spec.environmentConfigs entry", r.sources, composite, schemas), nil
}
