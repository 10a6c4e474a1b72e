package expression

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// A PendingError says that an expression reads something that is not there, and may be later.
type PendingError struct{ message string }

func (e *PendingError) Error() string { return e.message }

// IsPending reports whether an error is, or wraps, a PendingError.
func IsPending(err error) bool {
	_, pending := errors.AsType[*PendingError](err)
	return pending
}

// A safeError is one of this package's own, which holds no data.
type safeError string

func (e safeError) Error() string { return string(e) }

func refuse(format string, args ...any) ref.Val {
	return types.WrapErr(safeError(fmt.Sprintf(format, args...)))
}

type activation struct {
	variables Variables
	meter     *Meter
}

func (a *activation) ResolveName(name string) (any, bool) {
	if name == meterVariable {
		return meterValue{Meter: a.meter}, true
	}
	value, found := a.variables[name]
	return value, found
}

func (*activation) Parent() interpreter.Activation { return nil }

// evaluate returns nil for an optional with no value.
func (e *Expression) evaluate(meter *Meter, variables Variables) (ref.Val, error) {
	if err := meter.step(); err != nil {
		return nil, fmt.Errorf("%s: %w", e, err)
	}
	value, _, err := e.program.Eval(&activation{variables, meter})
	if err != nil {
		if meter.err != nil {
			return nil, fmt.Errorf("%s: %w", e, meter.err)
		}
		return nil, fmt.Errorf("%s: %w", e, e.explain(err))
	}
	return unwrap(value), nil
}

func unwrap(value ref.Val) ref.Val {
	optional, ok := value.(*types.Optional)
	switch {
	case !ok:
		return value
	case !optional.HasValue():
		return nil
	}
	return unwrap(optional.GetValue())
}

// harmless are the beginnings of CEL's messages that can be shown. What follows them cannot.
var harmless = []string{"division by zero", "modulus by zero", "integer overflow", "unsigned integer overflow", "timestamp overflow"}

// explain rewrites an error of CEL's, which may quote a value from a Secret.
func (e *Expression) explain(err error) error {
	if own, ok := errors.AsType[safeError](err); ok {
		return own
	}
	message := err.Error()
	key, missing := strings.CutPrefix(message, "no such key: ")
	switch {
	case missing && key != "" && strings.Contains(e.source, key):
		return &PendingError{key + " is not set"}
	case missing, strings.HasPrefix(message, "optional.none() dereference"):
		return &PendingError{"a field that it reads is not set"}
	case strings.HasPrefix(message, "index out of bounds"):
		return &PendingError{"a list that it reads is too short"}
	case strings.HasPrefix(message, "no such attribute"):
		return &PendingError{"a resource that it reads does not exist"}
	}
	for _, beginning := range harmless {
		if strings.HasPrefix(message, beginning) {
			return errors.New(beginning)
		}
	}
	operation := "an operation"
	if failure, ok := errors.AsType[*types.Err](err); ok && e.calls[failure.NodeID()] != "" {
		operation = e.calls[failure.NodeID()]
	}
	if strings.HasPrefix(message, "no such overload") {
		return fmt.Errorf("%s was given a value of the wrong type", operation)
	}
	return fmt.Errorf("%s was given a value that it cannot use", operation)
}

// Holds evaluates a condition. An optional with no value is false.
func (e *Expression) Holds(meter *Meter, variables Variables) (bool, error) {
	value, err := e.evaluate(meter, variables)
	if err != nil || value == nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, e.wrongType(value.Type().TypeName(), "bool")
	}
	return bool(holds), nil
}

// Elements evaluates a list of at most limit elements. An optional with no value is empty.
func (e *Expression) Elements(meter *Meter, variables Variables, limit int) ([]ref.Val, error) {
	value, err := e.evaluate(meter, variables)
	if err != nil || value == nil {
		return nil, err
	}
	list, ok := value.(traits.Lister)
	if !ok {
		return nil, e.wrongType(value.Type().TypeName(), "a list")
	}
	if length(list) > limit {
		return nil, fmt.Errorf("%s has %d elements, and the limit is %d", e, length(list), limit)
	}
	return elements(list), nil
}

func (e *Expression) wrongType(got, want string) error {
	return fmt.Errorf("%s gives %s, but %s is needed", e, got, want)
}
