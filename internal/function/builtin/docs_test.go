package builtin_test

import (
	"regexp"
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
)

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// TestDocumentedExamplesCompile reads each YAML block of a page as the spec of a Composition.
func TestDocumentedExamplesCompile(t *testing.T) {
	for _, page := range []string{"auto-ready", "environment-configs", "extra-resources", "go-templating", "patch-and-transform", "sequencer"} {
		t.Run(page, func(t *testing.T) {
			blocks := yamlBlock.FindAllStringSubmatch(read(t, "../../../docs/functions/"+page+".md"), -1)
			if len(blocks) == 0 {
				t.Fatal("the page has no example")
			}
			for _, block := range blocks {
				compileExample(t, functiontest.Object(t, block[1]))
			}
		})
	}
}

func compileExample(t *testing.T, spec function.Object) {
	t.Helper()
	steps := function.Field[[]any](spec, "pipeline")
	if len(steps) == 0 {
		if _, err := patchandtransform.CompileLegacy(spec); err != nil {
			t.Error(err)
		}
	}
	for _, element := range steps {
		step, _ := element.(function.Object)
		named, found := builtin.Named(function.Field[string](step, "functionRef", "name"))
		if !found {
			t.Fatalf("step %v names no built-in function", step["step"])
		}
		if _, err := named.Compile(function.Field[function.Object](step, "input")); err != nil {
			t.Errorf("step %v: %v", step["step"], err)
		}
	}
}
