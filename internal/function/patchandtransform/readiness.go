package patchandtransform

import (
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

type checkSpec struct {
	Type           string  `json:"type"`
	FieldPath      string  `json:"fieldPath"`
	MatchString    *string `json:"matchString"`
	MatchInteger   *int64  `json:"matchInteger"`
	MatchCondition struct {
		Type   string                   `json:"type"`
		Status function.ConditionStatus `json:"status"`
	} `json:"matchCondition"`
}

// A check says whether an observed resource is ready in one respect.
type check func(observed function.Object) (bool, error)

func compileCheck(spec checkSpec) (check, error) {
	switch spec.Type {
	case "None":
		return func(function.Object) (bool, error) { return true, nil }, nil
	case "MatchCondition":
		wanted := spec.MatchCondition
		if wanted.Type == "" || wanted.Status == "" {
			return nil, needs("matchCondition, with type and status,", spec.Type)
		}
		return func(observed function.Object) (bool, error) {
			return function.StatusOf(observed, wanted.Type) == wanted.Status, nil
		}, nil
	case "NonEmpty":
		return compileFieldCheck(spec.FieldPath, nil)
	case "MatchTrue", "MatchFalse":
		return compileFieldCheck(spec.FieldPath, spec.Type == "MatchTrue")
	case "MatchString":
		if spec.MatchString == nil {
			return nil, needs("matchString", spec.Type)
		}
		return compileFieldCheck(spec.FieldPath, *spec.MatchString)
	case "MatchInteger":
		if spec.MatchInteger == nil {
			return nil, needs("matchInteger", spec.Type)
		}
		return compileFieldCheck(spec.FieldPath, *spec.MatchInteger)
	}
	return nil, function.NotOneOf("type", spec.Type,
		"MatchCondition", "MatchFalse", "MatchInteger", "MatchString", "MatchTrue", "NonEmpty", "None")
}

// compileFieldCheck passes when the field holds the wanted scalar or, if that is nil, when it exists.
func compileFieldCheck(fieldPath string, wanted any) (check, error) {
	path, err := function.ParsePath("fieldPath", fieldPath)
	return func(observed function.Object) (bool, error) {
		value, err := path.Get(observed)
		switch {
		case errors.Is(err, fieldpath.ErrNotFound):
			return false, nil
		case err != nil || wanted == nil:
			return err == nil, err
		case fieldpath.TypeOf(value) != fieldpath.TypeOf(wanted):
			return false, fmt.Errorf("%s is %s, not %s", path, fieldpath.TypeOf(value), fieldpath.TypeOf(wanted))
		}
		return function.Copy(value) == wanted, nil
	}, err
}

// readiness is never ReadyFalse, so that a later step can still find the resource ready.
func (r *run) readiness(t *template, observed function.Object) function.Readiness {
	if len(t.checks) == 0 && function.StatusOf(observed, "Ready") != function.ConditionTrue {
		return function.ReadyUnspecified
	}
	for i, check := range t.checks {
		ready, err := check(observed)
		if err != nil {
			r.response.Warnf("resource %q, readiness check %d: %v", t.name, i, err)
		}
		if !ready {
			return function.ReadyUnspecified
		}
	}
	return function.ReadyTrue
}
