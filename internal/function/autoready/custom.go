package autoready

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/predicate"
)

var checkLanguage = predicate.NewLanguage("object")

// customChecks are CEL expressions under keys of the form group_version_Kind. The input's win over the context's.
type customChecks struct {
	inInput   map[string]*predicate.Predicate
	inContext fieldpath.Path
}

func compileCustomChecks(expressions map[string]string, from string) (checks customChecks, err error) {
	checks.inInput = make(map[string]*predicate.Predicate, len(expressions))
	for _, key := range slices.Sorted(maps.Keys(expressions)) {
		if strings.Count(key, "_") != 2 {
			return checks, fmt.Errorf("celHealthCheckCustomization: key %q is not of the form group_version_Kind", key)
		}
		if checks.inInput[key], err = checkLanguage.Compile(expressions[key]); err != nil {
			return checks, fmt.Errorf("celHealthCheckCustomization[%s]: %w", key, err)
		}
	}
	if from != "" {
		// Paths into the context are commonly written with a dot before each bracket.
		checks.inContext, err = function.ParsePath("celHealthCheckCustomizationFrom", strings.ReplaceAll(from, ".[", "["))
	}
	return checks, err
}

// readiness is unspecified if there is no check for the object's kind, or it fails to run.
func (c customChecks) readiness(ctx context.Context, object, pipelineContext function.Object) (function.Readiness, error) {
	if len(c.inInput) == 0 && c.inContext == nil {
		return function.ReadyUnspecified, nil
	}
	group, version, grouped := strings.Cut(function.Field[string](object, "apiVersion"), "/")
	if !grouped {
		group, version = "", group
	}
	key := group + "_" + version + "_" + function.Field[string](object, "kind")
	check, err := c.find(key, pipelineContext)
	holds := false
	if check != nil {
		holds, err = check.Holds(ctx, map[string]any{"object": function.WithFloats(object)})
	}
	switch {
	case err != nil:
		return function.ReadyUnspecified, fmt.Errorf("health check %s: %w", key, err)
	case check == nil:
		return function.ReadyUnspecified, nil
	case holds:
		return function.ReadyTrue, nil
	}
	return function.ReadyFalse, nil
}

func (c customChecks) find(key string, pipelineContext function.Object) (*predicate.Predicate, error) {
	if check := c.inInput[key]; check != nil || c.inContext == nil {
		return check, nil
	}
	value, err := append(slices.Clip(c.inContext), fieldpath.Segment{Key: key}).Get(pipelineContext)
	if errors.Is(err, fieldpath.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	text, ok := value.(string)
	if !ok {
		return nil, fmt.Errorf("the context holds %s, not an expression", fieldpath.TypeOf(value))
	}
	return checkLanguage.Compile(text)
}
