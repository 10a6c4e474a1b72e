package function

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	strictjson "sigs.k8s.io/json"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
)

// InputHeader is embedded in the type of a step's input, for the fields that any Kubernetes object may carry.
type InputHeader struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   Object `json:"metadata"`
}

// embeddedType matches the Go names that the JSON decoder puts in a field's path.
var embeddedType = regexp.MustCompile(`\b[A-Z]\w*\.`)

// Decode fills a struct with json tags from a step's input, or a part of it, and shares nothing with it.
// A field that the struct lacks is an error, since it would be silently ignored.
func Decode(input Object, into any) error {
	text, err := json.Marshal(input)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := embeddedType.ReplaceAllString(mismatch.Field, "")
		return fmt.Errorf("%s: got %s, want %s", field, mismatch.Value, jsonType(mismatch.Type))
	}
	if err == nil && len(unknown) > 0 {
		field, _ := errors.AsType[strictjson.FieldError](unknown[0])
		return &unknownFieldError{error: unknown[0], in: CopyObject(input), path: field.FieldPath()}
	}
	return err
}

func jsonType(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Map, reflect.Struct:
		return "object"
	case reflect.Slice:
		return "array"
	case reflect.Int, reflect.Int64:
		return "whole number"
	default:
		return goType.Kind().String()
	}
}

// NotOneOf is the error for a field of an input that is empty or holds none of the allowed words.
func NotOneOf(field, value string, allowed ...string) error {
	if value == "" {
		return fmt.Errorf("%s is required: use one of %s", field, strings.Join(allowed, ", "))
	}
	return fmt.Errorf("%s %q is not one of %s", field, value, strings.Join(allowed, ", "))
}

// Required reads a policy field that is either Required or Optional.
func Required(field, policy string) (bool, error) {
	if policy != "Required" && policy != "Optional" {
		return false, NotOneOf(field, policy, "Optional", "Required")
	}
	return policy == "Required", nil
}

// CompileEach decodes and compiles the elements of a list in an input. An error says which element it is in.
func CompileEach[Spec, Compiled any](noun string, list []Object, compile func(Spec) (Compiled, error)) ([]Compiled, error) {
	all := make([]Compiled, len(list))
	for i, element := range list {
		var spec Spec
		err := Decode(element, &spec)
		if err == nil {
			all[i], err = compile(spec)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ElementName(noun, i, element), err)
		}
	}
	return all, nil
}

// ElementName refers to an element of a list by its name, or else by its index.
func ElementName(noun string, index int, element Object) string {
	if name := Field[string](element, "name"); name != "" {
		return fmt.Sprintf("%s %q", noun, name)
	}
	return fmt.Sprintf("%s %d", noun, index)
}

// ParsePath reads a required field of an input that holds a field path.
func ParsePath(field, text string) (fieldpath.Path, error) {
	if text == "" {
		return nil, fmt.Errorf("%s is required", field)
	}
	path, err := fieldpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return path, nil
}

// ParseTTL reads an optional field of an input that sets Response.TTL.
func ParseTTL(field, text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	ttl, err := time.ParseDuration(text)
	if err != nil || ttl < 0 {
		return 0, fmt.Errorf("%s %q is not a duration such as 90s or 5m", field, text)
	}
	return ttl, nil
}
