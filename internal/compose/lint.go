package compose

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/nearest"
)

// LintSources is the part of Sources that Lint needs.
type LintSources interface {
	Functions
	// Schema returns a kind's OpenAPI v3 schema, and nil for an unknown kind.
	Schema(ctx context.Context, selector function.SchemaSelector) (function.Object, error)
}

// A Finding is a mistake in a Composition.
type Finding struct {
	// Field is the part of the Composition that holds the mistake, such as spec.pipeline[2].input.
	Field string
	// Message names the step, and the place in its input.
	Message string
	// Fatal says that the Composition cannot work. Any other finding is a warning.
	Fatal bool
}

// Lint finds the mistakes in a Composition of either mode, without running it. Manifests come in any order, so a
// missing schema is no finding, and a missing function is a warning that suggests one of functionNames.
func Lint(ctx context.Context, spec *v1.CompositionSpec, sources LintSources, functionNames []string) []Finding {
	pipeline, err := NewPipeline(spec)
	if err != nil {
		return []Finding{{Field: "spec", Message: err.Error(), Fatal: true}}
	}
	var findings []Finding
	known := map[function.SchemaSelector]function.Object{}
	schemas := func(kind function.SchemaSelector) function.Object {
		if _, asked := known[kind]; !asked && kind.APIVersion != "" && kind.Kind != "" {
			if known[kind], err = sources.Schema(ctx, kind); err != nil {
				findings = append(findings, Finding{Field: "spec", Message: fmt.Sprintf("the fields of %s are not checked: %v", kind.Kind, err)})
			}
		}
		return known[kind]
	}
	composite := function.SchemaSelector{APIVersion: spec.CompositeTypeRef.APIVersion, Kind: spec.CompositeTypeRef.Kind}
	for i, step := range pipeline.steps {
		field, prefix := fmt.Sprintf("spec.pipeline[%d].input", i), fmt.Sprintf("step %q: ", step.Step)
		if pipeline.legacy {
			field, prefix = "spec.resources", ""
		}
		var warnings []string
		runner, err := step.compiled(ctx, sources)
		if _, fatal := errors.AsType[*FatalError](err); err != nil && !fatal {
			message := prefix + err.Error()
			if !slices.Contains(functionNames, step.FunctionRef.Name) {
				message += nearest.Hint(step.FunctionRef.Name, functionNames)
			}
			findings = append(findings, Finding{Field: fmt.Sprintf("spec.pipeline[%d].functionRef.name", i), Message: message})
			continue
		}
		if linter, ok := runner.(function.Linter); ok {
			warnings, err = linter.Lint(composite, schemas)
		}
		for _, warning := range warnings {
			findings = append(findings, Finding{Field: field, Message: prefix + warning})
		}
		if err != nil {
			findings = append(findings, Finding{Field: field, Message: prefix + err.Error(), Fatal: true})
		}
	}
	return findings
}
