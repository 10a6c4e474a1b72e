package patchandtransform

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func numbers(from, count int) string {
	var list strings.Builder
	for i := range count {
		fmt.Fprintf(&list, "%d,", from+i)
	}
	return "[" + list.String() + "]"
}

func TestLimitsOfARun(t *testing.T) {
	long, large := strings.Repeat("a", 1<<18), strings.Repeat("[ab]{0,1000}", 2)+"c"
	for name, c := range map[string]struct{ input, value, want string }{
		"wildcards that multiply": {
			withPatch(`{fromFieldPath: spec.v, toFieldPath: out}, {fromFieldPath: spec.v, toFieldPath: "out[*]"}, {fromFieldPath: spec.v, toFieldPath: "out[*][*]"}`),
			numbers(0, 200), `resource "a", patch 2: writing the composed resource: ` + errWritten.Error(),
		},
		"arrays that are padded": {
			withPatch(strings.Repeat(`{fromFieldPath: spec.v, toFieldPath: "out`+strings.Repeat("[1024]", 100)+`"},`, 20)), "1", errWritten.Error(),
		},
		"a regexp": {withTransforms(`{type: string, string: {type: Regexp, regexp: {match: "` + large + `"}}}`), long, errMatching.Error()},
		"patterns": {withTransforms(`{type: match, match: {patterns: [{type: regexp, regexp: "` + large + `"}]}}`), long, errMatching.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			functiontest.Says(t, functiontest.Run(t, Function{}.Compile, c.input, withValue(c.value)), function.SeverityFatal, c.want)
		})
	}
}

func TestConnectionDetailsCountAsWritten(t *testing.T) {
	input := withResource(`connectionDetails: [` + strings.Repeat(`{name: d, type: FromFieldPath, fromFieldPath: v},`, 200) + `]`)
	response := functiontest.Run(t, Function{}.Compile, input, `{observed: {resources: {a: {resource: {v: `+strings.Repeat("a", 1<<18)+`}}}}}`)
	functiontest.Says(t, response, function.SeverityFatal, errWritten.Error())
}

func TestPatchSetsCannotMultiplyWithoutEnd(t *testing.T) {
	sets := `patchSets: [{name: s, patches: [` + strings.Repeat(`{fromFieldPath: a},`, 400) + `]}]`
	uses := func(count int) string {
		return `patches: [` + strings.Repeat(`{type: PatchSet, patchSetName: s},`, count) + `]`
	}
	for _, resources := range []string{`{name: a, ` + uses(400) + `}`, `{name: a, ` + uses(200) + `}, {name: b, ` + uses(200) + `}`} {
		if _, err := compile(functiontest.Object(t, `{`+sets+`, resources: [`+resources+`]}`)); !errors.Is(err, errPatches) {
			t.Errorf("got %v", err)
		}
	}
}

func TestARunEndsWithItsContext(t *testing.T) {
	runner, err := compile(functiontest.Object(t, withPatch(`{fromFieldPath: spec.v}`)))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := runner.Run(ctx, functiontest.Request(t, withValue("1"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Comparing each element with each other would take longer than a run may.
func TestLongArraysAreAppended(t *testing.T) {
	const count = 50_000
	input := withPatch(`{fromFieldPath: "spec.v[0]", toFieldPath: out}, {fromFieldPath: "spec.v[1]", toFieldPath: out, policy: {toFieldPath: AppendArray}}`)
	runner, err := compile(functiontest.Object(t, input))
	if err != nil {
		t.Fatal(err)
	}
	response, err := runner.Run(t.Context(), functiontest.Request(t, withValue("["+numbers(0, count)+","+numbers(count-1, count)+"]")))
	if err != nil {
		t.Fatal(err)
	}
	if got := len(function.Field[[]any](response.Desired.Resources["a"].Object, "out")); got != 2*count-1 {
		t.Errorf("got %d elements", got)
	}
}
