package gotemplating

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating/sandbox"
	"github.com/monoplane/monoplane/internal/function/gotemplating/yamltext"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

const (
	// clockTTL is how soon a template that reads the clock runs again, unless it is told otherwise.
	clockTTL = time.Minute
	// shortestTTL keeps whoever can annotate a composite resource from making it compose without a pause.
	shortestTTL = time.Second
	// heavyText is how much YAML may take function.HeavyBytes to parse.
	heavyText = 256 << 10
)

func (r *runner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	ctx, done := function.WithTurn(ctx)
	defer done()
	response := function.PassThrough(request)
	for _, warning := range r.ignored {
		response.Warnf("%s", warning)
	}
	err := r.compose(ctx, request, response)
	if errors.Is(err, sandbox.ErrInterrupted) {
		// Not a verdict on the template: on a less busy machine it may finish.
		return nil, err
	}
	if err != nil {
		response.Fail(err)
	}
	hideSecrets(response.Results, request)
	return response, nil
}

func (r *runner) compose(ctx context.Context, request *function.Request, response *function.Response) error {
	template, err := r.template(request)
	if err != nil {
		return err
	}
	r.setTTL(response, request.Observed.Composite.Object, template)
	text, err := template.Execute(ctx, r.data(request, template.ChangesData()))
	if err != nil {
		return err
	}
	if len(text) > heavyText {
		if function.Heavy(ctx); ctx.Err() != nil {
			return fmt.Errorf("%w: %w", sandbox.ErrInterrupted, context.Cause(ctx))
		}
	}
	documents, err := yamltext.Documents(text)
	if err != nil {
		return withResourceName(err)
	}
	if err := applyDocuments(documents, request.Observed.Composite.Object, response); err != nil {
		return err
	}
	shareFetched(request, response)
	return nil
}

func (r *runner) setTTL(response *function.Response, composite function.Object, template *sandbox.Template) {
	if response.TTL = r.ttl; r.ttl == 0 && template.ReadsClock() {
		response.TTL = clockTTL
	}
	ttl, err := function.ParseTTL("annotation "+ttlAnnotation, function.Field[string](composite, "metadata", "annotations", ttlAnnotation))
	if err != nil {
		response.Warnf("%v", err)
	} else if ttl > 0 {
		response.TTL = max(ttl, shortestTTL)
	}
}

// data returns what a template sees as its dot. It shares the request's objects unless they have to change.
func (r *runner) data(request *function.Request, willChange bool) function.Object {
	data := protojson.EncodeRequest(request, r.input)
	if request.Desired.Resources == nil && len(function.Field[function.Object](data, "desired")) == 0 {
		delete(data, "desired")
	}
	for key, value := range data {
		if willChange || hasWholeFloat(value) {
			data[key] = function.Copy(value)
		}
	}
	if required, found := data["requiredResources"]; found && data["extraResources"] == nil {
		data["extraResources"] = required
	}
	return data
}

// hasWholeFloat looks for a number that a template has to see as an integer, and that function.Copy would make one.
func hasWholeFloat(value any) bool {
	switch value := value.(type) {
	case function.Object:
		for _, element := range value {
			if hasWholeFloat(element) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasWholeFloat)
	case float64:
		_, whole := function.WholeNumber(value)
		return whole
	}
	return false
}

// shareFetched puts the resources that the step was given into the context, for the steps that follow.
func shareFetched(request *function.Request, response *function.Response) {
	if len(request.ExtraResources) == 0 && len(request.RequiredResources) == 0 {
		return
	}
	encoded := protojson.EncodeRequest(&function.Request{ExtraResources: request.ExtraResources, RequiredResources: request.RequiredResources}, nil)
	shared := function.Object{}
	maps.Copy(shared, function.Field[function.Object](response.Context, function.ExtraResourcesKey))
	maps.Copy(shared, function.Field[function.Object](encoded, "extraResources"))
	maps.Copy(shared, function.Field[function.Object](encoded, "requiredResources"))
	response.SetContext(function.ExtraResourcesKey, shared)
}
