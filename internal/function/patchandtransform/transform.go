package patchandtransform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

// A transform makes one value from another, which it leaves alone. Its error completes a sentence that starts
// with the value, and never quotes it: only the caller knows whether it may be shown.
type transform func(value any) (any, error)

var (
	errNotString = errors.New("is not a string: convert it first")
	errNotNumber = errors.New("is not a number: convert it first")
	errOverflow  = errors.New("gives a number that is out of range")
)

type transformSpec struct {
	Type    string          `json:"type"`
	Map     function.Object `json:"map"`
	Match   *matchSpec      `json:"match"`
	Math    *mathSpec       `json:"math"`
	String  *stringSpec     `json:"string"`
	Convert *convertSpec    `json:"convert"`
}

func compileTransform(spec transformSpec) (transform, error) {
	types := []string{"convert", "map", "match", "math", "string"}
	switch {
	case spec.Type == "map" && len(spec.Map) > 0:
		return compileMap(spec.Map), nil
	case spec.Type == "match" && spec.Match != nil:
		return compileMatch(spec.Match)
	case spec.Type == "math" && spec.Math != nil:
		return compileMath(spec.Math)
	case spec.Type == "string" && spec.String != nil:
		return compileString(spec.String)
	case spec.Type == "convert" && spec.Convert != nil:
		return compileConvert(spec.Convert)
	case slices.Contains(types, spec.Type):
		return nil, needs(spec.Type, spec.Type)
	}
	return nil, function.NotOneOf("type", spec.Type, types...)
}

func compileMap(pairs function.Object) transform {
	for key, result := range pairs {
		pairs[key] = function.WithFloats(result)
	}
	errMissing := fmt.Errorf("is not among the map's keys: %.300s", strings.Join(slices.Sorted(maps.Keys(pairs)), ", "))
	return func(value any) (any, error) {
		key, ok := value.(string)
		if !ok {
			return nil, errNotString
		}
		result, ok := pairs[key]
		if !ok {
			return nil, errMissing
		}
		return result, nil
	}
}

type matchSpec struct {
	Patterns      []function.Object `json:"patterns"`
	FallbackTo    string            `json:"fallbackTo"`
	FallbackValue any               `json:"fallbackValue"`
}

type patternSpec struct {
	Type    string  `json:"type"`
	Literal *string `json:"literal"`
	Regexp  *string `json:"regexp"`
	Result  any     `json:"result"`
}

type pattern struct {
	matches func(string) bool
	result  any
	size    int
}

func compileMatch(spec *matchSpec) (transform, error) {
	keepInput := spec.FallbackTo == "Input"
	switch {
	case len(spec.Patterns) == 0:
		return nil, errors.New("match.patterns is required")
	case !keepInput && cmp.Or(spec.FallbackTo, "Value") != "Value":
		return nil, function.NotOneOf("match.fallbackTo", spec.FallbackTo, "Input", "Value")
	case keepInput && spec.FallbackValue != nil:
		return nil, errors.New("match.fallbackValue cannot be set when match.fallbackTo is Input")
	}
	patterns, err := function.CompileEach("match pattern", spec.Patterns, compilePattern)
	fallback := function.WithFloats(spec.FallbackValue)
	return func(value any) (any, error) {
		text, ok := value.(string)
		if !ok {
			return nil, errNotString
		}
		work := 0
		for _, pattern := range patterns {
			if work += len(text) * pattern.size; work > maxMatching {
				return nil, errMatching
			}
			if pattern.matches(text) {
				return pattern.result, nil
			}
		}
		if keepInput {
			return value, nil
		}
		return fallback, nil
	}, err
}

func compilePattern(spec patternSpec) (pattern, error) {
	result := function.WithFloats(spec.Result)
	switch {
	case spec.Type == "literal" && spec.Literal != nil:
		return pattern{func(text string) bool { return text == *spec.Literal }, result, 0}, nil
	case spec.Type == "regexp" && spec.Regexp != nil:
		expression, size, err := compileSized(*spec.Regexp)
		if err != nil {
			return pattern{}, fmt.Errorf("regexp: %w", err)
		}
		return pattern{expression.MatchString, result, size}, nil
	case spec.Type == "literal" || spec.Type == "regexp":
		return pattern{}, needs(spec.Type, spec.Type)
	}
	return pattern{}, function.NotOneOf("type", spec.Type, "literal", "regexp")
}

type mathSpec struct {
	Type     string `json:"type"`
	Multiply *int64 `json:"multiply"`
	ClampMin *int64 `json:"clampMin"`
	ClampMax *int64 `json:"clampMax"`
}

func compileMath(spec *mathSpec) (transform, error) {
	switch spec.Type {
	case "Multiply":
		if spec.Multiply == nil {
			return nil, needs("math.multiply", spec.Type)
		}
		return multiply(*spec.Multiply), nil
	case "ClampMin":
		if spec.ClampMin == nil {
			return nil, needs("math.clampMin", spec.Type)
		}
		return clamp(*spec.ClampMin, -1), nil
	case "ClampMax":
		if spec.ClampMax == nil {
			return nil, needs("math.clampMax", spec.Type)
		}
		return clamp(*spec.ClampMax, +1), nil
	}
	return nil, function.NotOneOf("math.type", spec.Type, "ClampMax", "ClampMin", "Multiply")
}

func multiply(factor int64) transform {
	return func(value any) (any, error) {
		switch number := value.(type) {
		case int64:
			product := number * factor
			if factor != 0 && (product/factor != number || (factor == -1 && number == math.MinInt64)) {
				return nil, errOverflow
			}
			return product, nil
		case float64:
			product := number * float64(factor)
			if math.IsInf(product, 0) {
				return nil, errOverflow
			}
			return product, nil
		}
		return nil, errNotNumber
	}
}

// clamp replaces a number with the limit if comparing the two gives beyond.
func clamp(limit int64, beyond int) transform {
	return func(value any) (any, error) {
		var order int
		switch number := value.(type) {
		case int64:
			order = cmp.Compare(number, limit)
		case float64:
			order = cmp.Compare(number, float64(limit))
		default:
			return nil, errNotNumber
		}
		if order == beyond {
			return limit, nil
		}
		return value, nil
	}
}
