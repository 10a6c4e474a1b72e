package function_test

import (
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func TestCopyUndoesWithFloats(t *testing.T) {
	const text = `{a: [1, 2.5, {b: -3}], big: 9007199254740993, huge: 1.0e+30, none: null}`
	floats := function.WithFloats(functiontest.Object(t, text))
	if first := function.Field[[]any](floats.(function.Object), "a")[0]; first != 1.0 {
		t.Errorf("got %T", first)
	}
	functiontest.Equal(t, function.Copy(floats), text)
}

func TestOverlay(t *testing.T) {
	const overlay = `{deep: {b: ""}, list: [3], scalar: {c: 1}, gone: null}`
	target, source := functiontest.Object(t, `{deep: {a: 1, b: x}, list: [1, 2], scalar: 1, gone: {}}`), functiontest.Object(t, overlay)
	function.Overlay(target, source)
	functiontest.Equal(t, target, `{deep: {a: 1, b: ""}, list: [3], scalar: {c: 1}, gone: null}`)

	function.Overlay(target, functiontest.Object(t, `{scalar: {c: 2}}`))
	functiontest.Equal(t, source, overlay)
}

func TestStatusOf(t *testing.T) {
	for text, want := range map[string]function.ConditionStatus{
		`{status: {conditions: [3, {type: Synced, status: "True"}, {type: Ready, status: "False"}]}}`: function.ConditionFalse,
		`{status: {conditions: {type: Ready, status: "True"}}}`:                                       function.ConditionUnknown,
		`{status: ready}`: function.ConditionUnknown,
	} {
		if got := function.StatusOf(functiontest.Object(t, text), "Ready"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
