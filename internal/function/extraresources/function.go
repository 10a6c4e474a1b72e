// Package extraresources is the built-in function that fetches existing objects into the pipeline's context.
//
// Use Function as a step before those that read the objects, which it stores as one list for each entry's "into".
package extraresources

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/selection"
)

// Function is extra-resources as a pipeline step.
type Function struct{}

type inputSpec struct {
	function.InputHeader
	Spec struct {
		Context struct {
			Key string `json:"key"`
		} `json:"context"`
		Sources []function.Object `json:"extraResources"`
		Policy  selection.Policy  `json:"policy"`
	} `json:"spec"`
}

type sourceSpec struct {
	selection.Spec
	Into       string `json:"into"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
}

type runner struct {
	contextKey string
	sources    []selection.Named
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
	taken := map[string]bool{}
	sources, err := function.CompileEach("spec.extraResources entry", spec.Spec.Sources, func(spec sourceSpec) (selection.Named, error) {
		if taken[spec.Into] {
			return selection.Named{}, fmt.Errorf("into %q is used twice", spec.Into)
		}
		taken[spec.Into] = true
		source, err := compileSource(spec, required)
		return selection.Named{Key: spec.Into, Source: source}, err
	})
	if err != nil {
		return nil, err
	}
	return &runner{contextKey: cmp.Or(spec.Spec.Context.Key, function.ExtraResourcesKey), sources: sources}, nil
}

func compileSource(spec sourceSpec, required bool) (*selection.Source, error) {
	if spec.Into == "" || spec.APIVersion == "" || spec.Kind == "" {
		return nil, errors.New("into, apiVersion and kind are required")
	}
	if spec.Selector != nil {
		if spec.Selector.Mode != "" {
			return nil, errors.New(`unknown field "selector.mode": use minMatch and maxMatch`)
		}
		spec.Selector.Mode = "Multiple"
	}
	scope := function.ResourceSelector{APIVersion: spec.APIVersion, Kind: spec.Kind, Namespace: spec.Namespace}
	return selection.Compile(spec.Spec, scope, required)
}

// Run implements function.Runner.
func (r *runner) Run(_ context.Context, request *function.Request) (*function.Response, error) {
	response := function.PassThrough(request)
	picked, answered, err := selection.Resolve(r.sources, request, response)
	if err != nil {
		return response.Fail(err), nil
	}
	if !answered || len(response.Requirements.Resources) == 0 {
		return response, nil
	}
	lists := make(function.Object, len(picked))
	for into, objects := range picked {
		list := make([]any, len(objects))
		for i, object := range objects {
			list[i] = object
		}
		lists[into] = list
	}
	response.SetContext(r.contextKey, lists)
	return response, nil
}

// Lint implements function.Linter.
func (r *runner) Lint(composite function.SchemaSelector, schemas function.Schemas) ([]string, error) {
	return selection.Lint("spec.extraResources entry", r.sources, composite, schemas), nil
}
