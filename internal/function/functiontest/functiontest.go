// Package functiontest lets tests write functions' inputs and requests as YAML.
//
// Run compiles and runs a function, and fails the test if that changes the input or the request.
package functiontest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

// Value parses YAML, with whole numbers as int64.
func Value(t testing.TB, text string) (value any) {
	t.Helper()
	encoded, err := yaml.YAMLToJSONStrict([]byte(text))
	if err == nil {
		err = strictjson.UnmarshalCaseSensitivePreserveInts(encoded, &value)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// Object parses a YAML object. An empty document gives nil.
func Object(t testing.TB, text string) function.Object {
	t.Helper()
	value := Value(t, text)
	object, ok := value.(function.Object)
	if !ok && value != nil {
		t.Fatalf("not an object:\n%s", text)
	}
	return object
}

// Request parses a RunFunctionRequest.
func Request(t testing.TB, text string) *function.Request {
	t.Helper()
	request, _, err := protojson.DecodeRequest(Object(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

// Compiler is the Compile method of a function.
type Compiler func(input function.Object) (function.Runner, error)

// Run compiles an input that must be valid, and answers a request with it.
func Run(t testing.TB, compile Compiler, input, request string) *function.Response {
	t.Helper()
	parsed := Object(t, input)
	runner, err := compile(parsed)
	if err != nil {
		t.Fatalf("compiling: %v", err)
	}
	response := Answer(t, runner, Request(t, request))
	if diff := cmp.Diff(Object(t, input), parsed); diff != "" {
		t.Errorf("the input was modified:\n%s", diff)
	}
	return response
}

// Answer runs a step twice, to check that it modifies neither the request nor itself.
func Answer(t testing.TB, runner function.Runner, request *function.Request) *function.Response {
	t.Helper()
	before := function.Copy(protojson.EncodeRequest(request, nil))
	var answers [2]any
	var response *function.Response
	for i := range answers {
		var err error
		if response, err = runner.Run(t.Context(), request); err != nil {
			t.Fatalf("running: %v", err)
		}
		answers[i] = function.Copy(protojson.EncodeResponse(response))
	}
	if diff := cmp.Diff(before, function.Copy(protojson.EncodeRequest(request, nil))); diff != "" {
		t.Errorf("the request was modified:\n%s", diff)
	}
	if diff := cmp.Diff(answers[0], answers[1]); diff != "" {
		t.Errorf("the second answer differs:\n%s", diff)
	}
	return response
}

// Equal checks that unstructured content is what the YAML says, down to the types of its numbers.
func Equal(t testing.TB, got any, want string) {
	t.Helper()
	if diff := cmp.Diff(Value(t, want), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Messages returns the response's results of one severity, a line each.
func Messages(response *function.Response, severity function.Severity) string {
	var lines []string
	for _, result := range response.Results {
		if result.Severity == severity {
			lines = append(lines, result.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// Says checks that the results of one severity mention want or, if that is empty, that there are none.
func Says(t testing.TB, response *function.Response, severity function.Severity, want string) {
	t.Helper()
	if got := Messages(response, severity); !strings.Contains(got, want) || (want == "" && got != "") {
		t.Errorf("got results %q\nwant        %q", got, want)
	}
}

// Refuses checks that each input fails to compile, with an error that mentions the text it maps to.
func Refuses(t testing.TB, compile Compiler, cases map[string]string) {
	t.Helper()
	for input, want := range cases {
		if _, err := compile(Object(t, input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", input, err, want)
		}
	}
}
