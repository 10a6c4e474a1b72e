package compose

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/function"
)

// scripted is a function that does what a test says.
type scripted struct {
	run      func(*function.Request) *function.Response
	compiles int
}

func (s *scripted) Compile(function.Object) (function.Runner, error) {
	s.compiles++
	return s, nil
}

func (s *scripted) Run(_ context.Context, request *function.Request) (*function.Response, error) {
	return s.run(request), nil
}

// world knows the kinds by their names: one that starts with Cluster is cluster-scoped, and Unserved is not served.
type world struct {
	functions map[string]function.Function
	objects   map[string]function.Object
}

func (w world) Function(_ context.Context, name string, _ function.Object) (function.Function, error) {
	if found := w.functions[name]; found != nil {
		return found, nil
	}
	return nil, errors.New("no function " + name)
}

func (w world) Resources(_ context.Context, selector function.ResourceSelector) ([]function.Object, error) {
	if found := w.objects[selector.MatchName]; found != nil {
		return []function.Object{found}, nil
	}
	return nil, nil
}

func (world) Schema(_ context.Context, selector function.SchemaSelector) (function.Object, error) {
	return function.Object{"title": selector.Kind}, nil
}

func (world) Credentials(_ context.Context, namespace, name string) (map[string][]byte, error) {
	return map[string][]byte{"from": []byte(namespace + "/" + name)}, nil
}

func (world) Namespaced(_ context.Context, child *unstructured.Unstructured) (bool, error) {
	if child.GetKind() == "Unserved" {
		return false, errors.New("kind Unserved is not served")
	}
	return !strings.HasPrefix(child.GetKind(), "Cluster"), nil
}

type fatalf interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parse(t fatalf, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return object
}

const shop = `{apiVersion: example.org/v1, kind: App, metadata: {name: shop, namespace: team, uid: u-1}}`

// existing is a child as the API server would have it.
func existing(t fatalf, resourceName, text string) Observed {
	object := parse(t, text)
	object.SetNamespace("team")
	if resourceName != "" {
		_ = unstructured.SetNestedField(object.Object, resourceName, "metadata", "annotations", crossplane.AnnotationResourceName)
	}
	return Observed{Object: object}
}

// desiring wants the resources, and calls one ready once it exists.
func desiring(t fatalf, resources map[string]string, held ...string) *scripted {
	return &scripted{run: func(request *function.Request) *function.Response {
		response := &function.Response{Desired: function.State{Resources: map[string]function.Resource{}}}
		for name, text := range resources {
			resource := function.Resource{Object: parse(t, text).Object}
			if _, exists := request.Observed.Resources[name]; exists {
				resource.Ready = function.ReadyTrue
			}
			response.Desired.Resources[name] = resource
		}
		for _, name := range held {
			response.Hold(name, "an input is missing")
		}
		return response
	}}
}

func pipelineOf(t fatalf, functions ...function.Function) (*Pipeline, world) {
	sources := world{functions: map[string]function.Function{}}
	var steps []v1.PipelineStep
	for i, f := range functions {
		name := fmt.Sprint("f", i)
		sources.functions[name] = f
		steps = append(steps, v1.PipelineStep{Step: fmt.Sprint("step", i), FunctionRef: v1.NameReference{Name: name}})
	}
	pipeline, err := NewSteps(steps)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return pipeline, sources
}

func mustCompose(t fatalf, composite string, f function.Function, children ...Observed) *Outcome {
	t.Helper()
	pipeline, sources := pipelineOf(t, f)
	outcome, err := Run(context.Background(), pipeline, Input{Composite: parse(t, composite), Children: children}, sources)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return outcome
}

func actionsOf(outcome *Outcome) string {
	var actions []string
	for _, child := range outcome.Children {
		actions = append(actions, child.Name+":"+[]string{"apply", "hold", "refuse", "remove"}[child.Action])
	}
	return strings.Join(actions, " ")
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %q", part, text)
		}
	}
}
