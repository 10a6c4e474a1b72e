package sequencer

import (
	"context"
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/predicate"
)

var conditions = predicate.NewLanguage("observed", "desired", "context")

// applies evaluates the rule's condition, if it has one.
func (r rule) applies(ctx context.Context, variables map[string]any) (bool, error) {
	if r.condition == nil {
		return true, nil
	}
	holds, err := r.condition.Holds(ctx, variables)
	if err != nil {
		return false, fmt.Errorf("condition: %w", err)
	}
	return holds, nil
}

// newVariables shapes a request like the protocol's messages. CEL builds each variable when it is first used.
func newVariables(request *function.Request) map[string]any {
	return map[string]any{
		"observed": func() any { return stateVariable(request.Observed) },
		"desired":  func() any { return stateVariable(request.Desired) },
		"context":  func() any { return function.WithFloats(request.Context) },
	}
}

func stateVariable(state function.State) function.Object {
	resources := make(function.Object, len(state.Resources))
	for name, resource := range state.Resources {
		resources[name] = resourceVariable(resource)
	}
	return function.Object{"composite": resourceVariable(state.Composite), "resources": resources}
}

func resourceVariable(resource function.Resource) function.Object {
	return function.Object{
		"resource":           function.WithFloats(resource.Object),
		"connection_details": resource.ConnectionDetails,
		"ready":              int64(resource.Ready),
	}
}
