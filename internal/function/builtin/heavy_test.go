package builtin_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func TestOnlyHeavyRunsWaitForTheirTurn(t *testing.T) {
	for range 2 {
		ctx, done := function.WithTurn(t.Context())
		defer done()
		function.Heavy(ctx)
	}
	template := func(text string) string { return `{source: Inline, inline: {template: '` + text + `'}}` }
	graph := func(length string) string {
		return `{resources: [{id: a, template: {apiVersion: v1, kind: Part, size: '${size(random.seededString(` + length + `, "a"))}'}}]}`
	}
	request := functiontest.Request(t, `{observed: {composite: {resource: {apiVersion: v1, kind: Part}}}}`)
	request.RequiredSchemas = map[string]function.Object{"/v1, Kind=Part": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
	for _, c := range []struct {
		name, input string
		waits       bool
	}{
		{"function-go-templating", template(`{{ $_ := repeat 100 "a" }}`), false},
		{"function-go-templating", template(`{{ $_ := repeat 9000000 "a" }}`), true},
		{"function-go-templating", template(`#{{ repeat 300000 "a" }}`), true},
		{"function-kro", graph("100"), false},
		{"function-kro", graph("9000000"), true},
	} {
		found, _ := builtin.Named(c.name)
		runner, err := found.Compile(functiontest.Object(t, c.input))
		if err != nil {
			t.Fatal(err)
		}
		if !c.waits {
			functiontest.Says(t, functiontest.Answer(t, runner, request), function.SeverityFatal, "")
			continue
		}
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		if response, err := runner.Run(ctx, request); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, %v; want it to wait until its context ends", c.input, response, err)
		}
		cancel()
	}
}
