package builtin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// TestGolden compares the built-in functions with recorded answers, as testdata/README.md describes.
func TestGolden(t *testing.T) {
	corrections := functiontest.Object(t, read(t, "testdata/corrections.yaml"))
	files, err := filepath.Glob("testdata/function-*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no recorded answers: %v", err)
	}
	for _, file := range files {
		for _, document := range strings.Split("\n"+read(t, file), "\n---\n")[1:] {
			recorded := functiontest.Object(t, document+"\n")
			functionName, caseName := function.Field[string](recorded, "function"), function.Field[string](recorded, "name")
			t.Run(functionName+"/"+caseName, func(t *testing.T) {
				want := expected(t, recorded, function.Field[function.Object](corrections, functionName, caseName))
				got := answer(t, functionName, function.Field[function.Object](recorded, "request"))
				if diff := cmp.Diff(meaningOf(want), meaningOf(got), cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("(-want +got):\n%s\nresults: %v", diff, got.Results)
				}
			})
		}
	}
}

func expected(t *testing.T, recorded, correction function.Object) *function.Response {
	t.Helper()
	if (recorded["upstream_fault"] != nil) != (correction != nil) {
		t.Fatal("corrections.yaml must have exactly the cases that are marked upstream_fault")
	}
	encoded := function.Field[function.Object](recorded, "response")
	for path, value := range correction {
		if err := fieldpath.MustParse(path).Set(encoded, value); err != nil {
			t.Fatal(err)
		}
	}
	response, err := protojson.DecodeResponse(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func answer(t *testing.T, functionName string, encoded function.Object) *function.Response {
	t.Helper()
	request, input, err := protojson.DecodeRequest(encoded)
	if err != nil {
		t.Fatal(err)
	}
	named, found := builtin.Named(functionName)
	if !found {
		t.Fatalf("%s is not built in", functionName)
	}
	runner, err := named.Compile(input)
	if err != nil {
		return function.PassThrough(request).Fail(err)
	}
	return functiontest.Answer(t, runner, request)
}

// meaning is the part of a response that has to match.
type meaning struct {
	Fatal        bool
	Conditions   []function.Condition
	Desired      function.State
	Context      function.Object
	Requirements function.Requirements
}

func meaningOf(response *function.Response) meaning {
	m := meaning{Fatal: functiontest.Messages(response, function.SeverityFatal) != ""}
	for _, condition := range response.Conditions {
		condition.Target = max(condition.Target, function.TargetComposite)
		m.Conditions = append(m.Conditions, condition)
	}
	if m.Fatal {
		return m
	}
	m.Context, m.Requirements = asDoubles(response.Context), response.Requirements
	m.Desired = function.State{Composite: plain(response.Desired.Composite), Resources: map[string]function.Resource{}}
	delete(m.Desired.Composite.Object, "apiVersion")
	delete(m.Desired.Composite.Object, "kind")
	for name, resource := range response.Desired.Resources {
		m.Desired.Resources[name] = plain(resource)
	}
	return m
}

// plain copies a resource without empty annotations, or the metadata that held only those.
func plain(resource function.Resource) function.Resource {
	resource.Object = asDoubles(resource.Object)
	metadata := function.Field[function.Object](resource.Object, "metadata")
	if len(function.Field[function.Object](metadata, "annotations")) == 0 {
		delete(metadata, "annotations")
	}
	if len(metadata) == 0 {
		delete(resource.Object, "metadata")
	}
	return resource
}

// asDoubles copies an object with its numbers rounded as they were in the recording.
func asDoubles(object function.Object) function.Object {
	copied := make(function.Object, len(object))
	for key, value := range object {
		copied[key] = asDouble(value)
	}
	return copied
}

func asDouble(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case function.Object:
		return asDoubles(value)
	case []any:
		copied := []any{}
		for _, element := range value {
			copied = append(copied, asDouble(element))
		}
		return copied
	}
	return value
}
