package sequencer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func TestHoldsWithTheReason(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile,
		`{rules: [{sequence: [net, db, "app-.*"]}, {sequence: [typo, cache]}]}`,
		`{desired: {resources: {net: {ready: READY_TRUE}, db: {}, app-1: {}, app-2: {}, cache: {}}}, observed: {resources: {app-1: {}}}}`)
	want := map[string]string{"app-2": `waiting for "db" to be ready`, "cache": `waiting for "typo", which matches no desired resource`}
	if diff := cmp.Diff(want, response.Held); diff != "" {
		t.Error(diff)
	}
}

func TestNeverWithholdsWhatExists(t *testing.T) {
	names := rapid.SampledFrom([]string{"a", "b", "c1", "c2"})
	resources := rapid.MapOf(names, rapid.SampledFrom([]function.Resource{{}, {Ready: function.ReadyTrue}}))
	rapid.Check(t, func(t *rapid.T) {
		sequence := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c.", ".*", "none"})).Draw(t, "sequence")
		runner, err := Function{}.Compile(function.Object{"rules": []any{function.Object{"sequence": sequence}}})
		if err != nil {
			t.Fatal(err)
		}
		request := &function.Request{}
		request.Desired.Resources, request.Observed.Resources = resources.Draw(t, "desired"), resources.Draw(t, "observed")
		response, err := runner.Run(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		for name := range request.Desired.Resources {
			_, exists := request.Observed.Resources[name]
			_, kept := response.Desired.Resources[name]
			if _, held := response.Held[name]; kept == held || (exists && held) {
				t.Fatalf("%s: exists %t, kept %t, held %t", name, exists, kept, held)
			}
		}
	})
}

func TestConditions(t *testing.T) {
	const request = `
desired: {resources: {a: {ready: READY_FALSE}, b: {}}}
observed: {composite: {resource: {spec: {size: 3}}, connectionDetails: {k: eA==}}}`
	endless := "true"
	for range 9 {
		endless = "[0,1,2,3,4,5,6,7,8,9].all(i, " + endless + ")"
	}
	for condition, fatal := range map[string]string{
		`observed.composite.resource.spec.size > 2`:         "",
		`observed.composite.resource.spec.size * 0.5 > 1.0`: "",
		`!("a" in observed.resources) && !has(context.x)`:   "",
		`desired.resources.a.ready == 2`:                    "",
		`observed.composite.connection_details.k == b"x"`:   "",
		`observed.composite.resource.spec.absent`:           "rule 0: condition: no such key: absent",
		`observed.composite.resource.spec.size`:             "gives double, not bool",
		endless:                                             "cost limit exceeded",
	} {
		response := functiontest.Run(t, Function{}.Compile, `{rules: [{sequence: [a, b], condition: '`+condition+`'}]}`, request)
		functiontest.Says(t, response, function.SeverityFatal, fatal)
		if _, held := response.Held["b"]; held != (fatal == "") {
			t.Errorf("%s: held is %t", condition, held)
		}
	}
}

const twoObserved = `
desired: {resources: {a: {}, b: {}, unborn: {}}}
observed:
  resources:
    a: {resource: {apiVersion: v1, kind: A, metadata: {name: one, namespace: team}}}
    b: {resource: {apiVersion: v1, kind: B, metadata: {name: two, namespace: team}}}
    b-a-usage: {resource: {apiVersion: protection.crossplane.io/v1beta1, kind: Usage}}`

func TestWhichUsagesAreMade(t *testing.T) {
	for rule, want := range map[string]string{
		`sequence: [a, b]`:                     "b-a-usage",
		`sequence: [a, b], condition: "false"`: "b-a-usage",
		`sequence: [a, ".*"]`:                  "b-a-usage",
		`sequence: [a, b], createOnly: true`:   "",
		`sequence: [unborn, b]`:                "",
	} {
		response := functiontest.Run(t, Function{}.Compile, `{enableDeletionSequencing: true, rules: [{`+rule+`}]}`, twoObserved)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(response.Desired.Resources)), func(name string) bool { return !strings.HasSuffix(name, "-usage") })
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestUsageKinds(t *testing.T) {
	const input = "enableDeletionSequencing: true\nrules: [{sequence: [a, b]}]\n"
	usage := functiontest.Run(t, Function{}.Compile, input, twoObserved).Desired.Resources["b-a-usage"].Object
	functiontest.Equal(t, []any{usage["apiVersion"], usage["kind"], function.Field[any](usage, "metadata", "namespace")},
		`[protection.crossplane.io/v1beta1, Usage, team]`)

	clusterScoped := strings.ReplaceAll(twoObserved, ", namespace: team", "")
	usage = functiontest.Run(t, Function{}.Compile, input+"usageVersion: v1", clusterScoped).Desired.Resources["b-a-usage"].Object
	functiontest.Equal(t, []any{usage["apiVersion"], usage["kind"]}, `[apiextensions.crossplane.io/v1beta1, Usage]`)

	functiontest.Says(t, functiontest.Run(t, Function{}.Compile, input+"usageVersion: v1", twoObserved),
		function.SeverityFatal, "v1 cannot protect an object in namespace team")
}

func TestUsageNamesFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := function.Object{"kind": "Part", "metadata": function.Object{"name": rapid.StringMatching(`(a{1,9}[-.]){0,12}a`).Draw(t, "name")}}
		if name := usageName(object, object); len(name) > 63 || strings.Contains(name, "--") || strings.Contains(name, ".-") {
			t.Fatal(name)
		}
	})
}

func TestCompileRefuses(t *testing.T) {
	functiontest.Refuses(t, Function{}.Compile, map[string]string{
		`{rules: [{sequence: [a, "("]}]}`:                 "rule 0: sequence[1]: error parsing regexp",
		`{rules: [{}, {condition: "xr.ready"}]}`:          "rule 1: condition: ERROR: <input>:1:1: undeclared reference to 'xr'",
		`{rules: [{condition: "1 + 1"}]}`:                 "gives int, not bool",
		`{rules: [{createOnly: true, deleteOnly: true}]}`: "cannot both be set",
		`{usageVersion: v3}`:                              `usageVersion "v3" is not one of v1, v2`,
		`{cacheTTL: never}`:                               `cacheTTL "never" is not a duration`,
	})
}

func TestLimits(t *testing.T) {
	resources := map[string]function.Resource{}
	for i := range 2000 {
		resources[fmt.Sprint(i)] = function.Resource{}
	}
	request := &function.Request{Observed: function.State{Resources: resources}, Desired: function.State{Resources: resources}}
	runner, err := Function{}.Compile(functiontest.Object(t, `{enableDeletionSequencing: true, rules: [{sequence: [".*", ".*"]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	functiontest.Says(t, functiontest.Answer(t, runner, request), function.SeverityFatal, "rule 0: the rules need more than the limit of 2000 Usages")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := runner.Run(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended: got %v", err)
	}
}
