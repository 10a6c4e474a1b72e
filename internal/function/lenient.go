package function

import (
	"context"
	"errors"
	"reflect"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
)

// maxIgnored bounds how often one input is compiled.
const maxIgnored = 200

// Lenient is a Function that warns of the unknown fields in an input, instead of refusing it.
// Early releases of some functions passed over them, so Compositions written for those have them.
type Lenient struct{ Function Function }

// Compile implements Function.
func (l Lenient) Compile(input Object) (Runner, error) {
	input = CopyObject(input)
	var ignored []string
	for {
		runner, err := l.Function.Compile(input)
		if err == nil {
			return lenientRunner{runner, ignored}, nil
		}
		unknown, found := errors.AsType[*unknownFieldError](err)
		if !found || len(ignored) == maxIgnored || !unknown.removeFrom(input) {
			return nil, err
		}
		ignored = append(ignored, err.Error()+" has no effect, and later releases of the function refuse it; remove it")
	}
}

// An unknownFieldError is about a path in an object, which is some part of an input.
type unknownFieldError struct {
	error
	in   Object
	path string
}

// removeFrom removes the field from each part of a value that equals the object it was found in.
func (e *unknownFieldError) removeFrom(value any) (removed bool) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			removed = e.removeFrom(element) || removed
		}
	case Object:
		if reflect.DeepEqual(value, e.in) {
			path, err := fieldpath.Parse(e.path)
			return err == nil && path.Delete(value) == nil && !reflect.DeepEqual(value, e.in)
		}
		for _, element := range value {
			removed = e.removeFrom(element) || removed
		}
	}
	return removed
}

type lenientRunner struct {
	runner  Runner
	ignored []string
}

func (r lenientRunner) Run(ctx context.Context, request *Request) (*Response, error) {
	response, err := r.runner.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, warning := range r.ignored {
		response.Warnf("%s", warning)
	}
	return response, nil
}

// Lint implements Linter.
func (r lenientRunner) Lint(composite SchemaSelector, schemas Schemas) (warnings []string, err error) {
	if linter, ok := r.runner.(Linter); ok {
		warnings, err = linter.Lint(composite, schemas)
	}
	return append(warnings, r.ignored...), err
}
