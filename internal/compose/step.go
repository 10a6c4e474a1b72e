package compose

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
)

// maxCalls is how often a step is called while it keeps asking for other things.
const maxCalls = 6

// run calls a step until it has been given all that it asks for.
func (s *step) run(ctx context.Context, request *function.Request, sources Sources) (*function.Response, error) {
	runner, err := s.compiled(ctx, sources)
	if err != nil {
		return nil, err
	}
	if request.Credentials, err = s.credentials(ctx, sources); err != nil {
		return nil, err
	}
	first, err := supply(ctx, request, s.declaredRequirements(), sources)
	if err != nil {
		return nil, err
	}

	request = first
	var supplied function.Requirements
	for range maxCalls {
		response, err := runner.Run(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("cannot run function %s: %w", s.FunctionRef.Name, err)
		}
		if err := checkReply(response); err != nil {
			return nil, err
		}
		fatal := slices.ContainsFunc(response.Results, func(r function.Result) bool { return r.Severity == function.SeverityFatal })
		if fatal || sameRequirements(response.Requirements, supplied) {
			return response, nil
		}
		supplied = response.Requirements
		if request, err = supply(ctx, first, supplied, sources); err != nil {
			return nil, err
		}
		request.Context = response.Context
	}
	return nil, &FatalError{fmt.Sprintf("function %s still asks for other resources after %d calls; its requirements must settle", s.FunctionRef.Name, maxCalls)}
}

func sameRequirements(a, b function.Requirements) bool {
	same := func(x, y function.ResourceSelector) bool {
		labels := maps.Equal(x.MatchLabels, y.MatchLabels)
		x.MatchLabels, y.MatchLabels = nil, nil
		return labels && reflect.DeepEqual(x, y)
	}
	return maps.EqualFunc(a.Resources, b.Resources, same) && maps.EqualFunc(a.ExtraResources, b.ExtraResources, same) && maps.Equal(a.Schemas, b.Schemas)
}

func (s *step) credentials(ctx context.Context, sources Sources) (map[string]map[string][]byte, error) {
	if len(s.Credentials) == 0 {
		return nil, nil
	}
	credentials := map[string]map[string][]byte{}
	for _, wanted := range s.Credentials {
		if wanted.Source != v1.CredentialsSecret || wanted.SecretRef == nil {
			continue
		}
		data, err := sources.Credentials(ctx, wanted.SecretRef.Namespace, wanted.SecretRef.Name)
		if err != nil {
			return nil, fmt.Errorf("credentials %q: %w", wanted.Name, err)
		}
		credentials[wanted.Name] = data
	}
	return credentials, nil
}

func (s *step) declaredRequirements() function.Requirements {
	if s.Requirements == nil {
		return function.Requirements{}
	}
	declared := function.Requirements{Resources: map[string]function.ResourceSelector{}, Schemas: map[string]function.SchemaSelector{}}
	for _, wanted := range s.Requirements.RequiredResources {
		declared.Resources[wanted.RequirementName] = function.ResourceSelector{
			APIVersion: wanted.APIVersion, Kind: wanted.Kind, Namespace: wanted.Namespace, MatchName: wanted.Name, MatchLabels: wanted.MatchLabels,
		}
	}
	for _, wanted := range s.Requirements.RequiredSchemas {
		declared.Schemas[wanted.RequirementName] = function.SchemaSelector{APIVersion: wanted.APIVersion, Kind: wanted.Kind}
	}
	return declared
}

// supply returns a copy of a request that also has the answers to the requirements.
func supply(ctx context.Context, base *function.Request, wanted function.Requirements, sources Sources) (*function.Request, error) {
	request := *base
	var err error
	if request.RequiredResources, err = answer(ctx, base.RequiredResources, wanted.Resources, sources.Resources); err != nil {
		return nil, err
	}
	if request.ExtraResources, err = answer(ctx, base.ExtraResources, wanted.ExtraResources, sources.Resources); err != nil {
		return nil, err
	}
	if request.RequiredSchemas, err = answer(ctx, base.RequiredSchemas, wanted.Schemas, sources.Schema); err != nil {
		return nil, err
	}
	return &request, nil
}

func answer[Selector, Answer any](ctx context.Context, known map[string]Answer, wanted map[string]Selector, fetch func(context.Context, Selector) (Answer, error)) (map[string]Answer, error) {
	if len(wanted) == 0 {
		return known, nil
	}
	answers := make(map[string]Answer, len(known)+len(wanted))
	maps.Copy(answers, known)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		found, err := fetch(ctx, wanted[key])
		if err != nil {
			return nil, fmt.Errorf("requirement %q: %w", key, err)
		}
		answers[key] = found
	}
	return answers, nil
}
