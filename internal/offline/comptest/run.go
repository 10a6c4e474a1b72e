package comptest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/predicate"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/nearest"
	"github.com/monoplane/monoplane/internal/offline/render"
)

var assertions = predicate.NewLanguage("xr", "resources", "connectionDetails", "held", "removed", "results", "context")

// A Result is how one case went.
type Result struct {
	File, Name string
	// Failures each start with a file and line. A case that passed has none.
	Failures []string
	// Updated is the golden file, if it was written.
	Updated string
	Took    time.Duration
}

// An outcome is what expectations are checked against.
type outcome struct {
	variables function.Object
	documents []*unstructured.Unstructured
}

// trial is one run of a case.
type trial struct {
	*Case
	Result  Result
	secrets *secrets
}

func (t *trial) fail(field, format string, args ...any) {
	t.Result.Failures = append(t.Result.Failures, t.errorAt(field, "%s", t.secrets.hideIn(fmt.Sprintf(format, args...))).Error())
}

// Run renders the case, and checks all that it expects. With update, a golden file that differs is written instead.
func (c *Case) Run(ctx context.Context, update bool) Result {
	started := time.Now()
	t := &trial{Case: c, Result: Result{File: c.File, Name: c.Name}, secrets: newSecrets(c.own)}
	t.run(ctx, update)
	t.Result.Took = time.Since(started)
	return t.Result
}

func (t *trial) run(ctx context.Context, update bool) {
	world, given, err := t.gather()
	if err != nil {
		// A case that cannot be set up has not met the error that it expects.
		t.Result.Failures = []string{err.Error()}
		return
	}
	defer world.Close()
	t.secrets.learn(slices.Concat(world.Required, world.Secrets, given.Observed))
	var output *outcome
	if given.operation != nil {
		output, err = t.operate(ctx, world, given.operation)
	} else {
		output, err = t.render(ctx, world, given.Input)
	}
	switch wanted := t.text("expect", "error"); {
	case wanted == "" && err != nil:
		t.fail("", "%v", err)
	case wanted == "":
		t.check(ctx, output, update)
	case err == nil:
		t.fail("expect.error", "want an error with %q, got none", wanted)
	case !strings.Contains(err.Error(), wanted):
		t.fail("expect.error", "want an error with %q, got: %v", wanted, err)
	}
}

// render also fails where a plane would refuse the composite resource, its status or one of its children.
func (t *trial) render(ctx context.Context, world *render.World, input render.Input) (*outcome, error) {
	if err := refusal(ctx, world, kube.RefOf(input.Subject).String(), input.Subject); err != nil {
		return nil, err
	}
	output, err := render.Composite(ctx, world, input)
	if err != nil {
		return nil, err
	}
	t.secrets.learn(output.Applied())
	t.secrets.learnData(output.Composite.ConnectionDetails)
	err = refusal(ctx, world, "the composed "+output.XR.GetKind(), output.XR)
	for _, child := range output.Applied() {
		err = errors.Join(err, refusal(ctx, world, fmt.Sprintf("resource %q", compose.ResourceName(child)), child))
	}
	for _, warning := range output.Warnings {
		err = errors.Join(err, errors.New(warning))
	}
	return &outcome{variables(output), output.Documents(render.Include{Results: true})}, err
}

func refusal(ctx context.Context, world *render.World, what string, candidate *unstructured.Unstructured) error {
	problems, _, err := world.Kinds.Check(ctx, candidate)
	for _, problem := range problems {
		err = errors.Join(err, fmt.Errorf("%s is invalid: %s", what, problem.Message))
	}
	return err
}

func (t *trial) check(ctx context.Context, output *outcome, update bool) {
	got := output.variables
	for _, field := range []string{"xr", "connectionDetails"} {
		if wanted, given := t.expect[field]; given {
			t.compare(field, wanted, got[field])
		}
	}
	wanted, resources := function.Field[function.Object](t.expect, "resources"), function.Field[function.Object](got, "resources")
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		field, names := "resources"+step(name), slices.Sorted(maps.Keys(resources))
		switch reason := function.Field[string](got, "held", name); {
		case wanted[name] == nil || resources[name] != nil:
			t.compare(field, wanted[name], resources[name])
		case reason != "":
			t.fail("expect."+field, "resource %q is held: %s", name, reason)
		default:
			t.fail("expect."+field, "resource %q is not among those composed: [%s]%s", name, strings.Join(names, ", "), nearest.Hint(name, names))
		}
	}
	for i, expression := range function.Field[[]any](t.expect, "assert") {
		if err := assert(ctx, expression, got); err != nil {
			t.fail(fmt.Sprintf("expect.assert[%d]", i), "%v", err)
		}
	}
	if name := t.text("expect", "golden"); name != "" {
		if err := t.checkGolden(t.path(name), output.documents, update); err != nil {
			t.fail("expect.golden", "%v", err)
		}
	}
}

func (t *trial) compare(field string, wanted, got any) {
	for _, found := range differences(field, wanted, got) {
		t.fail("expect."+found.field, "%s\n  want: %s\n  got:  %s", found.field, show(found.wanted), show(t.secrets.hide(found.got)))
	}
}

func assert(ctx context.Context, expression any, variables function.Object) error {
	source, isText := expression.(string)
	if !isText {
		return errors.New("an assertion must be a string of CEL; quote it")
	}
	compiled, err := assertions.Compile(source)
	if err != nil {
		return err
	}
	holds, err := compiled.Holds(ctx, variables)
	if err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(source), err)
	}
	if !holds {
		return fmt.Errorf("this is false: %s", strings.TrimSpace(source))
	}
	return nil
}

func variables(output *render.Output) function.Object {
	resources, held, removed, details := function.Object{}, function.Object{}, function.Object{}, function.Object{}
	for _, child := range output.Children {
		switch child.Action {
		case compose.Apply:
			resources[child.Name] = child.Desired.Object
		case compose.Hold, compose.Refuse:
			held[child.Name] = child.Reason
		case compose.Remove:
			removed[child.Name] = child.Observed.Object
		}
	}
	for key, value := range output.ConnectionDetails(output.Definition.ConnectionSecretKeys) {
		details[key] = string(value)
	}
	return function.Object{
		"xr": output.XR.Object, "resources": resources, "connectionDetails": details, "held": held, "removed": removed,
		"results": byStep(output.Results), "context": function.CopyObject(output.Context),
	}
}

func byStep(results []compose.Result) function.Object {
	steps := function.Object{}
	for _, result := range results {
		steps[result.Step] = append(function.Field[[]any](steps, result.Step), render.ResultDocument(result))
	}
	return steps
}
