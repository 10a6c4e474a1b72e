package function

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	strictjson "sigs.k8s.io/json"
)

// InputHeader is embedded in the type of a step's input, for the fields that any Kubernetes object may carry.
type InputHeader struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   Object `json:"metadata"`
}

// Decode fills a struct with json tags from a step's input, or a part of it, and shares nothing with it.
// A field that the struct lacks is an error, since it would be silently ignored.
func Decode(input Object, into any) error {
	text, err := json.Marshal(input)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.TrimPrefix(mismatch.Field, "InputHeader.")
		return fmt.Errorf("%s: got %s, want %s", field, mismatch.Value, jsonType(mismatch.Type))
	}
	if err == nil && len(unknown) > 0 {
		return unknown[0]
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
