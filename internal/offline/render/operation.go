package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/manifest"
)

// OperationOutput is what one attempt of an Operation leads to.
type OperationOutput struct {
	// Warnings are about the input, and are not the functions' own.
	Warnings  []string
	Run       *compose.PipelineRun
	operation *unstructured.Unstructured
	applied   []*unstructured.Unstructured
}

// Operation runs an Operation, or the template of a CronOperation or WatchOperation. The watched resource may be nil.
func Operation(ctx context.Context, world *World, document manifest.Document, watched *unstructured.Unstructured) (*OperationOutput, error) {
	output := &OperationOutput{}
	spec, err := output.read(document)
	if err != nil {
		return nil, err
	}
	start := &function.Request{Context: world.Context}
	if watched != nil {
		start.RequiredResources = map[string][]function.Object{ops.RequirementWatchedResource: {asStored(watched).Object}}
	} else if document.Object.GroupVersionKind() == ops.WatchOperationGroupVersionKind {
		// As on a plane after a deletion.
		start.RequiredResources = map[string][]function.Object{ops.RequirementWatchedResource: {}}
	}
	pipeline, err := compose.NewSteps(spec.Pipeline)
	if err == nil {
		err = pipeline.Check(ctx, world)
	}
	if err == nil {
		output.Run, err = pipeline.Run(ctx, start, sources{World: world})
	}
	if err == nil {
		output.applied, err = output.Run.Unowned(ctx, sources{World: world})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", document.Position, kube.RefOf(document.Object), err)
	}
	output.report(spec)
	return output, nil
}

func (o *OperationOutput) read(document manifest.Document) (spec ops.OperationSpec, err error) {
	o.operation = document.Object.DeepCopy()
	switch document.Object.GroupVersionKind() {
	case ops.OperationGroupVersionKind:
		var typed ops.Operation
		o.Warnings, err = decode(document, &typed)
		spec = typed.Spec
	case ops.CronOperationGroupVersionKind:
		var typed ops.CronOperation
		o.Warnings, err = decode(document, &typed)
		spec = typed.Spec.OperationTemplate.Spec
	case ops.WatchOperationGroupVersionKind:
		var typed ops.WatchOperation
		o.Warnings, err = decode(document, &typed)
		spec = typed.Spec.OperationTemplate.Spec
	default:
		return spec, fmt.Errorf("%s: %s is not an Operation, CronOperation or WatchOperation of %s: name the file of one", document.Position, kube.RefOf(document.Object), ops.GroupVersion)
	}
	if err == nil && len(spec.Pipeline) == 0 {
		err = manifest.Problem{Position: document.Position, Err: errors.New("the pipeline has no steps; add one")}
	}
	if template := function.Field[function.Object](o.operation.Object, "spec", "operationTemplate"); template != nil {
		o.operation.Object = template
		o.operation.SetGroupVersionKind(ops.OperationGroupVersionKind)
		o.operation.SetName(document.Object.GetName())
	}
	return spec, err
}

func (o *OperationOutput) report(spec ops.OperationSpec) {
	status := function.Object{}
	add := func(field string, entry function.Object) {
		status[field] = append(function.Field[[]any](status, field), entry)
	}
	for _, step := range spec.Pipeline {
		if output, given := o.Run.Outputs[step.Step]; given {
			add("pipeline", function.Object{"step": step.Step, "output": output})
		}
	}
	for _, resource := range o.applied {
		entry := function.Object{"apiVersion": resource.GetAPIVersion(), "kind": resource.GetKind(), "name": resource.GetName()}
		if resource.GetNamespace() != "" {
			entry["namespace"] = resource.GetNamespace()
		}
		add("appliedResourceRefs", entry)
	}
	setCondition(status, crossplane.True(ops.TypeSucceeded, "PipelineSuccess"))
	o.operation.Object["status"] = status
}

// Applied returns the resources that the Operation applies, by resource name.
func (o *OperationOutput) Applied() map[string]*unstructured.Unstructured {
	byName := map[string]*unstructured.Unstructured{}
	for i, name := range slices.Sorted(maps.Keys(o.Run.Desired.Resources)) {
		byName[name] = o.applied[i]
	}
	return byName
}

// Documents returns the Operation, the resources that it applies, and what else is asked for.
func (o *OperationOutput) Documents(include Include) []*unstructured.Unstructured {
	return include.documents(o.operation, o.applied, o.Run.Results, o.Run.Context)
}
