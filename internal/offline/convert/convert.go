// Package convert rewrites Compositions of older forms as pipelines. Call Composition on each.
package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
	"github.com/monoplane/monoplane/internal/kube"
)

// Options name the functions that the steps refer to.
type Options struct{ PatchFunction, EnvironmentFunction string }

// Composition rewrites mode Resources, or a pipeline's spec.environment, in place.
// Each warning is a place where the result can behave differently, or says that there was nothing to do.
func Composition(composition *unstructured.Unstructured, options Options) (warnings []string, err error) {
	typed, err := kube.Decode[v1.Composition](composition)
	spec := function.Field[function.Object](composition.Object, "spec")
	switch {
	case err != nil:
		return nil, err
	case typed.Spec.EffectiveMode() == v1.ModeResources:
		return resources(spec, options.PatchFunction)
	case spec["environment"] != nil:
		return nil, environment(spec, options.EnvironmentFunction)
	}
	return []string{"it is a pipeline already, and is left as it is"}, nil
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

func environment(spec function.Object, functionName string) error {
	sources, isObject := spec["environment"].(function.Object)
	if !isObject {
		return errors.New("spec.environment must be an object")
	}
	for _, field := range slices.Sorted(maps.Keys(sources)) {
		if !slices.Contains([]string{"environmentConfigs", "defaultData", "policy"}, field) {
			return fmt.Errorf("spec.environment.%s has no place in %s; patches go in the input of a step of patch and transform", field, functionName)
		}
	}
	// Sources are looked up on every run, so there is nothing to choose.
	unstructured.RemoveNestedField(sources, "policy", "resolve")
	input := function.Object{"apiVersion": "environmentconfigs.fn.crossplane.io/v1beta1", "kind": "Input", "spec": sources}
	delete(spec, "environment")
	spec["pipeline"] = append([]any{step("environment-configs", functionName, input)}, function.Field[[]any](spec, "pipeline")...)
	return nil
}

func step(name, functionName string, input function.Object) function.Object {
	return function.Object{"step": name, "functionRef": function.Object{"name": functionName}, "input": input}
}
