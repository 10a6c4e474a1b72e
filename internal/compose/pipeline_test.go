package compose

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
)

func answering(response *function.Response) *scripted {
	return &scripted{run: func(*function.Request) *function.Response { return response }}
}

func TestEachStepReplacesStateAndContext(t *testing.T) {
	first := answering(&function.Response{
		Desired: function.State{Resources: map[string]function.Resource{"a": {}}}, Context: function.Object{"from": "first"}, TTL: time.Minute,
	})
	var seen *function.Request
	second := &scripted{run: func(request *function.Request) *function.Response {
		seen = request
		return &function.Response{TTL: time.Second}
	}}
	pipeline, sources := pipelineOf(t, first, second, answering(&function.Response{}))
	run, err := pipeline.Run(t.Context(), &function.Request{}, sources)
	if err != nil {
		t.Fatal(err)
	}
	if len(seen.Desired.Resources) != 1 || seen.Context["from"] != "first" {
		t.Errorf("the second step saw %+v", seen)
	}
	if len(run.Desired.Resources) != 0 || run.Context != nil || run.TTL != time.Second {
		t.Errorf("the run ended with %+v", run)
	}
}

func TestAFatalResultStopsThePipeline(t *testing.T) {
	failing := &function.Response{Conditions: []function.Condition{{Type: "Checked"}}}
	failing.Warnf("careful")
	never := &scripted{run: func(*function.Request) *function.Response { panic("ran after a fatal result") }}
	pipeline, sources := pipelineOf(t, answering(failing.Fail(errors.New("no such size"))), never)
	outcome, err := Run(t.Context(), pipeline, Input{Composite: parse(t, shop), Children: []Observed{existing(t, "a", named("ConfigMap", "x"))}}, sources)
	if _, fatal := errors.AsType[*FatalError](err); !fatal || err.Error() != `step "step0": no such size` {
		t.Errorf("got %v", err)
	}
	if len(outcome.Children) != 0 || len(outcome.Results) != 1 || len(outcome.Conditions) != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestRequirementsAreAnswered(t *testing.T) {
	var calls []*function.Request
	asking := &scripted{run: func(request *function.Request) *function.Response {
		calls = append(calls, request)
		return &function.Response{
			Desired: function.State{Resources: map[string]function.Resource{"a": {}}},
			Context: function.Object{"calls": int64(len(calls))},
			Requirements: function.Requirements{
				Resources:      map[string]function.ResourceSelector{"hit": {MatchName: "x"}, "miss": {MatchName: "y"}},
				ExtraResources: map[string]function.ResourceSelector{"old": {MatchName: "x"}},
				Schemas:        map[string]function.SchemaSelector{"schema": {Kind: "Thing"}},
			},
		}
	}}
	pipeline, sources := pipelineOf(t, asking)
	x := function.Object{"kind": "X"}
	sources.objects = map[string]function.Object{"x": x}
	pipeline.steps[0].Requirements = &v1.FunctionRequirements{RequiredResources: []v1.RequiredResource{{RequirementName: "declared", Name: "x"}}}
	pipeline.steps[0].Credentials = []v1.FunctionCredentials{
		{Name: "key", Source: v1.CredentialsSecret, SecretRef: &v1.SecretReference{Namespace: "ns", Name: "s"}}, {Name: "none", Source: v1.CredentialsNone},
	}
	if _, err := pipeline.Run(t.Context(), &function.Request{}, sources); err != nil {
		t.Fatal(err)
	}
	credentials := map[string]map[string][]byte{"key": {"from": []byte("ns/s")}}
	empty := function.State{Resources: map[string]function.Resource{}}
	want := []*function.Request{
		{Desired: empty, Context: function.Object{}, Credentials: credentials, RequiredResources: map[string][]function.Object{"declared": {x}}},
		{
			Desired: empty, Credentials: credentials, Context: function.Object{"calls": int64(1)},
			RequiredResources: map[string][]function.Object{"declared": {x}, "hit": {x}, "miss": nil},
			ExtraResources:    map[string][]function.Object{"old": {x}},
			RequiredSchemas:   map[string]function.Object{"schema": {"title": "Thing"}},
		},
	}
	if diff := cmp.Diff(want, calls); diff != "" {
		t.Error(diff)
	}
}

func TestRequirementsMustSettle(t *testing.T) {
	calls := 0
	restless := &scripted{run: func(*function.Request) *function.Response {
		calls++
		return &function.Response{Requirements: function.Requirements{Resources: map[string]function.ResourceSelector{"r": {MatchName: fmt.Sprint(calls)}}}}
	}}
	pipeline, sources := pipelineOf(t, restless)
	_, err := pipeline.Run(t.Context(), &function.Request{}, sources)
	wantParts(t, fmt.Sprint(err), "after 6 calls")
	if calls != 6 {
		t.Errorf("it was called %d times", calls)
	}
}

func TestInputIsCompiledOnceForEachFunction(t *testing.T) {
	first, second := answering(&function.Response{}), answering(&function.Response{})
	pipeline, sources := pipelineOf(t, first)
	for _, current := range []*scripted{first, first, second, second} {
		sources.functions["f0"] = current
		if _, err := pipeline.Run(t.Context(), &function.Request{}, sources); err != nil {
			t.Fatal(err)
		}
	}
	if first.compiles != 1 || second.compiles != 1 {
		t.Errorf("compiled %d and %d times", first.compiles, second.compiles)
	}
}
