package patchandtransform

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// A run is one answer in the making.
type run struct {
	scene
	request  *function.Request
	response *function.Response
}

// Run implements function.Runner.
func (p *program) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	ctx, cancel := function.WithTimeLimit(ctx)
	defer cancel()
	r := p.start(request)
	r.stopped = ctx.Err
	err := r.compose(p)
	if ctx.Err() != nil {
		// Not a verdict on the input: on a less busy machine it may finish.
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return function.PassThrough(request).Fail(err), nil
	}
	for _, warning := range p.repeats {
		r.response.Warnf("%s", warning)
	}
	return r.response, nil
}

// start copies the parts of the request that patches may write.
func (p *program) start(request *function.Request) *run {
	r := &run{scene: scene{legacy: p.legacy}, request: request, response: function.PassThrough(request)}
	desired := &r.response.Desired
	desired.Resources = make(map[string]function.Resource, len(request.Desired.Resources)+len(p.templates))
	maps.Copy(desired.Resources, request.Desired.Resources)
	desired.Composite.ConnectionDetails = maps.Clone(desired.Composite.ConnectionDetails)
	desired.Composite.Object = function.CopyObject(desired.Composite.Object)

	r.observed[composite], r.desired[composite] = request.Observed.Composite.Object, desired.Composite.Object
	mirror(r.desired[composite], r.observed[composite], "apiVersion", "kind")
	if !p.legacy {
		values := function.CopyObject(function.Field[function.Object](request.Context, function.EnvironmentKey))
		function.TypeEnvironment(values)
		r.observed[environment], r.desired[environment] = values, values
		r.response.SetContext(function.EnvironmentKey, values)
	}
	return r
}

func (r *run) compose(p *program) error {
	for i := range p.environmentPatches {
		if err := r.apply(&p.environmentPatches[i]); err != nil {
			return fmt.Errorf("environment, %w", err)
		}
	}
	for i := range p.templates {
		if err := r.render(&p.templates[i]); err != nil {
			return fmt.Errorf("resource %q, %w", p.templates[i].name, err)
		}
	}
	r.observed[composed], r.desired[composed] = nil, nil
	return r.composeSecret(&p.secret)
}

// render adds a template's resource to the desired state, unless it has to wait.
func (r *run) render(t *template) error {
	if err := r.stopped(); err != nil {
		return err
	}
	base := t.base
	if base == nil {
		earlier, found := r.response.Desired.Resources[t.name]
		if !found {
			return errors.New("base is required, as no earlier step made a resource of this name")
		}
		base = earlier.Object
	}
	resource := function.Resource{Object: function.CopyObject(base)}
	observed, exists := r.request.Observed.Resources[t.name]
	r.observed[composed], r.desired[composed] = observed.Object, resource.Object
	if exists {
		keepIdentity(resource.Object, observed.Object)
		if err := r.collectDetails(t.details, observed); err != nil {
			return err
		}
		resource.Ready = r.readiness(t, observed.Object)
	}
	withheld, err := r.applyAll(t, exists)
	if err != nil {
		return err
	}
	if withheld {
		r.response.Desired.Composite.Ready = function.ReadyFalse
		return nil
	}
	if r.legacy && exists {
		if err := mergeLive(resource.Object, observed.Object, t.patches); err != nil {
			return err
		}
	}
	r.response.Desired.Resources[t.name] = resource
	return nil
}

// applyAll runs a template's patches, and reports whether its resource stays out of the desired state.
func (r *run) applyAll(t *template, exists bool) (withheld bool, err error) {
	for i := range t.patches {
		p := &t.patches[i]
		if (p.from == composed && !exists) || (p.to == composed && withheld) {
			continue
		}
		err := r.apply(p)
		switch {
		case err == nil:
		case p.to == composed && (r.legacy || errors.Is(err, fieldpath.ErrNotFound)):
			r.hold(t.name, exists, err)
			withheld = r.legacy || !exists
		case errors.Is(err, fieldpath.ErrNotFound):
			// Failing here could block the very change that makes the field appear.
			r.response.Warnf("resource %q, %v", t.name, err)
			if r.legacy {
				r.response.Desired.Composite.Ready = function.ReadyFalse
			}
		default:
			return false, err
		}
	}
	return withheld, nil
}

func (r *run) hold(name string, exists bool, cause error) {
	outcome := "is not created yet"
	if exists {
		outcome = "is left as it is"
	}
	r.response.Warnf("resource %q %s: %v", name, outcome, cause)
	if _, held := r.response.Held[name]; !held {
		r.response.Hold(name, cause.Error())
	}
}

// keepIdentity gives a desired resource the name and namespace of the observed one.
func keepIdentity(desired, observed function.Object) {
	metadata := function.Field[function.Object](desired, "metadata")
	if metadata == nil {
		metadata = function.Object{}
	}
	mirror(metadata, function.Field[function.Object](observed, "metadata"), "name", "namespace")
	if len(metadata) > 0 {
		desired["metadata"] = metadata
	}
}

// mirror copies string fields, and deletes those that the source leaves empty.
func mirror(target, source function.Object, keys ...string) {
	for _, key := range keys {
		if function.Field[string](source, key) == "" {
			delete(target, key)
		} else {
			target[key] = source[key]
		}
	}
}
