// Package convert rewrites Compositions of older forms as pipelines. Call Composition on each.
package convert

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/environmentconfigs"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
	"github.com/monoplane/monoplane/internal/kube"
)

// Options name the functions that the steps refer to.
type Options struct{ PatchFunction, EnvironmentFunction string }

// Composition rewrites mode Resources and spec.environment, in place.
// Each warning is a place where the result can behave differently, or says that there was nothing to do.
func Composition(composition *unstructured.Unstructured, options Options) (warnings []string, err error) {
	typed, err := kube.Decode[v1.Composition](composition)
	spec := function.Field[function.Object](composition.Object, "spec")
	switch {
	case err != nil:
	case typed.Spec.EffectiveMode() == v1.ModeResources:
		warnings, err = resources(spec, options.PatchFunction)
	case spec["environment"] == nil:
		warnings = []string{"it is a pipeline already, and is left as it is"}
	case function.Field[any](spec, "environment", "patches") != nil:
		warnings = []string{"spec.environment.patches never ran in a pipeline, and are left out; to run them, put them in the input of a step of patch and transform"}
	}
	if err != nil || spec["environment"] == nil {
		return warnings, err
	}
	more, err := environment(spec, options.EnvironmentFunction)
	return append(warnings, more...), err
}

func resources(spec function.Object, functionName string) (warnings []string, err error) {
	if spec["pipeline"] != nil {
		return nil, errors.New("it has a spec.pipeline, which mode Resources does not use; remove that, or change spec.mode")
	}
	input, warnings, err := patchandtransform.ConvertLegacy(spec)
	if err != nil {
		return nil, err
	}
	delete(spec, "resources")
	delete(spec, "patchSets")
	spec["mode"], spec["pipeline"] = string(v1.ModePipeline), []any{step("patch-and-transform", functionName, input)}
	return warnings, nil
}

// environment replaces spec.environment with a first step, unless it has only patches.
func environment(spec function.Object, functionName string) (warnings []string, err error) {
	sources, isObject := spec["environment"].(function.Object)
	if !isObject {
		return nil, errors.New("spec.environment must be an object")
	}
	delete(spec, "environment")
	delete(sources, "patches")
	if len(sources) == 0 {
		return nil, nil
	}
	selects := slices.ContainsFunc(function.Field[[]any](sources, "environmentConfigs"), func(item any) bool {
		source, _ := item.(function.Object)
		return source["type"] == "Selector"
	})
	if selects && function.Field[string](sources, "policy", "resolve") != "Always" {
		warnings = []string{"a step selects its EnvironmentConfigs on every run, and does not keep those that it found first"}
	}
	unstructured.RemoveNestedField(sources, "policy", "resolve")
	input := function.Object{"apiVersion": "environmentconfigs.fn.crossplane.io/v1beta1", "kind": "Input", "spec": sources}
	if _, err := (environmentconfigs.Function{}).Compile(input); err != nil {
		return nil, fmt.Errorf("spec.environment: %w", err)
	}
	spec["pipeline"] = append([]any{step("environment-configs", functionName, input)}, function.Field[[]any](spec, "pipeline")...)
	return warnings, nil
}

func step(name, functionName string, input function.Object) function.Object {
	return function.Object{"step": name, "functionRef": function.Object{"name": functionName}, "input": input}
}
