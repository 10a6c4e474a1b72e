// Package predicate evaluates the yes-or-no CEL expressions in functions' inputs, at a bounded cost.
//
// Declare the variables with NewLanguage, Compile each expression once, and call Holds for each request.
package predicate

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
)

// CostLimit bounds one evaluation, in CEL's own units: roughly one for each operation.
const CostLimit = 1_000_000

// A Language is standard CEL with some variables, each of them an object.
type Language struct{ environment func() (*cel.Env, error) }

// NewLanguage declares the variables. It does no work until the first Compile.
func NewLanguage(variables ...string) Language {
	return Language{sync.OnceValues(func() (*cel.Env, error) {
		options := make([]cel.EnvOption, len(variables))
		for i, name := range variables {
			options[i] = cel.Variable(name, cel.MapType(cel.StringType, cel.DynType))
		}
		return cel.NewEnv(options...)
	})}
}

// A Predicate is a compiled expression, and is safe for concurrent use.
type Predicate struct{ program cel.Program }

// Compile parses and checks an expression.
func (l Language) Compile(text string) (*Predicate, error) {
	environment, err := l.environment()
	if err != nil {
		return nil, err
	}
	checked, issues := environment.Compile(text)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, notBool(result.String())
	}
	program, err := environment.Program(checked, cel.CostLimit(CostLimit), cel.InterruptCheckFrequency(100))
	if err != nil {
		return nil, err
	}
	return &Predicate{program}, nil
}

// Holds evaluates the expression. A variable given as a func() any is built only if the expression uses it.
func (p *Predicate) Holds(ctx context.Context, variables map[string]any) (bool, error) {
	result, _, err := p.program.ContextEval(ctx, variables)
	if err != nil {
		return false, err
	}
	holds, ok := result.Value().(bool)
	if !ok {
		return false, notBool(result.Type().TypeName())
	}
	return holds, nil
}

func notBool(resultType string) error {
	return fmt.Errorf("the expression gives %s, not bool", resultType)
}
