package patchandtransform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/monoplane/monoplane/internal/function"
)

type convertSpec struct {
	ToType string `json:"toType"`
	Format string `json:"format"`
}

// A conversion returns false for a value that it cannot convert.
type conversion func(value any) (any, bool)

// conversions holds, by toType and format, what is done to a value that is not yet of that type.
var conversions = map[convertSpec]conversion{
	{"string", "none"}:      toString,
	{"bool", "none"}:        toBool,
	{"int64", "none"}:       toInt,
	{"float64", "none"}:     toFloat,
	{"float64", "quantity"}: fromQuantity,
	{"object", "json"}:      fromJSON[function.Object],
	{"array", "json"}:       fromJSON[[]any],
}

func compileConvert(spec *convertSpec) (transform, error) {
	wanted := convertSpec{spec.ToType, cmp.Or(spec.Format, "none")}
	if types := []string{"array", "bool", "float64", "int", "int64", "object", "string"}; !slices.Contains(types, wanted.ToType) {
		return nil, function.NotOneOf("convert.toType", wanted.ToType, types...)
	}
	if formats := []string{"json", "none", "quantity"}; !slices.Contains(formats, wanted.Format) {
		return nil, function.NotOneOf("convert.format", wanted.Format, formats...)
	}
	if wanted.ToType == "int" {
		wanted.ToType = "int64"
	}
	errRefused := errors.New("cannot be converted to " + spec.ToType)
	convert := conversions[wanted]
	if convert == nil || wanted.Format != "none" {
		errRefused = fmt.Errorf("%w with format %s", errRefused, wanted.Format)
	}
	return func(value any) (any, error) {
		if scalarType(value) == wanted.ToType {
			return value, nil
		}
		if convert != nil {
			if converted, ok := convert(value); ok {
				return converted, nil
			}
		}
		return nil, errRefused
	}, nil
}

func scalarType(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "bool"
	case int64:
		return "int64"
	case float64:
		return "float64"
	}
	return ""
}

func toString(value any) (any, bool) {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value), true
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return nil, false
}

func toBool(value any) (any, bool) {
	switch value := value.(type) {
	case string:
		parsed, err := strconv.ParseBool(value)
		return parsed, err == nil
	case int64:
		return value == 1, true
	case float64:
		return value == 1, true
	}
	return nil, false
}

func toInt(value any) (any, bool) {
	switch value := value.(type) {
	case string:
		parsed, err := strconv.ParseInt(value, 10, 64)
		return parsed, err == nil
	case bool:
		return oneIf[int64](value), true
	case float64:
		return function.WholeNumber(math.Trunc(value))
	}
	return nil, false
}

func toFloat(value any) (any, bool) {
	switch value := value.(type) {
	case string:
		parsed, err := strconv.ParseFloat(value, 64)
		return parsed, err == nil && finite(parsed)
	case bool:
		return oneIf[float64](value), true
	case int64:
		return float64(value), true
	}
	return nil, false
}

func oneIf[Number int64 | float64](value bool) Number {
	if value {
		return 1
	}
	return 0
}

func finite(number float64) bool { return !math.IsInf(number, 0) && !math.IsNaN(number) }

// hugeQuantity matches a length or an exponent that would keep the parser's exact arithmetic busy for minutes.
var hugeQuantity = regexp.MustCompile(`[eE][-+]?\d{4}|^.{100}`)

func fromQuantity(value any) (any, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case string:
		if hugeQuantity.MatchString(value) {
			return nil, false
		}
		quantity, err := resource.ParseQuantity(value)
		number := quantity.AsApproximateFloat64()
		return number, err == nil && finite(number)
	}
	return nil, false
}

func fromJSON[T function.Object | []any](value any) (any, bool) {
	text, ok := value.(string)
	var parsed *T
	if !ok || json.Unmarshal([]byte(text), &parsed) != nil {
		return nil, false
	}
	if parsed == nil {
		return nil, true
	}
	return *parsed, true
}
