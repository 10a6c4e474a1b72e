package operation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	typeValidPipeline = "ValidPipeline"
	reasonResult      = "RunPipelineStep"
	// maxOutputs bounds the steps' outputs together, so that the status can always be stored.
	maxOutputs = 256 << 10
)

// run calls the steps and applies what they return. Nothing that it reads wakes the Operation again.
func (c *Controller) run(ctx context.Context, pass *loop.Pass, operation *ops.Operation) error {
	client := pass.Client.Untracked()
	sources := gather.Sources{Client: client, Functions: c.functions}
	pipeline, err := compose.NewSteps(operation.Spec.Pipeline)
	if err == nil {
		// No step has its effects if a later one is bound to fail.
		err = pipeline.Check(ctx, sources)
	}
	if err != nil {
		pass.SetCondition(crossplane.False(typeValidPipeline, "InvalidPipeline", err.Error()))
		return err
	}
	pass.SetCondition(crossplane.True(typeValidPipeline, typeValidPipeline))

	run, err := pipeline.Run(function.WithSlowly(ctx, pass.Slowly), &function.Request{}, sources)
	reportResults(pass, run.Results)
	reportOutputs(pass, operation, run.Outputs)
	if err != nil {
		return err
	}
	desired, err := run.Unowned(ctx, sources)
	if err != nil {
		return err
	}
	for _, resource := range desired {
		if err := apply(ctx, client, operation.UID, resource); err != nil {
			return err
		}
		reportApplied(pass, kube.RefOf(resource))
	}
	return nil
}

func reportResults(pass *loop.Pass, results []compose.Result) {
	for _, result := range results {
		tell := pass.Warn
		if result.Severity == function.SeverityNormal {
			tell = pass.Inform
		}
		tell(cmp.Or(result.Reason, reasonResult), fmt.Sprintf("Step %q: %s", result.Step, result.Message))
	}
}

func reportOutputs(pass *loop.Pass, operation *ops.Operation, outputs map[string]function.Object) {
	delete(pass.Status(), "pipeline")
	var steps []any
	room := maxOutputs
	for _, step := range operation.Spec.Pipeline {
		output, given := outputs[step.Step]
		if !given {
			continue
		}
		encoded, err := json.Marshal(output)
		if err != nil || len(encoded) > room {
			pass.Warn(reasonResult, fmt.Sprintf("Step %q: its output is left out of the status, which has room for %d KiB", step.Step, maxOutputs>>10))
			continue
		}
		room -= len(encoded)
		steps = append(steps, function.Object{"step": step.Step, "output": function.CopyObject(output)})
		pass.Status()["pipeline"] = steps
	}
}

func reportApplied(pass *loop.Pass, ref kube.Ref) {
	entry := function.Object{"apiVersion": ref.Kind.GroupVersion().String(), "kind": ref.Kind.Kind, "name": ref.Name}
	if ref.Namespace != "" {
		entry["namespace"] = ref.Namespace
	}
	applied, _ := pass.Status()["appliedResourceRefs"].([]any)
	if !slices.ContainsFunc(applied, func(known any) bool { return reflect.DeepEqual(known, entry) }) {
		pass.Status()["appliedResourceRefs"] = append(applied, entry)
	}
}
