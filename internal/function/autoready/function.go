// Package autoready is the built-in function that marks desired resources ready once the observed ones are.
//
// Use Function as a step after those that compose resources. It leaves alone any readiness that they have set.
package autoready

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/monoplane/monoplane/internal/function"
)

// Function is auto-ready as a pipeline step.
type Function struct{}

type inputSpec struct {
	function.InputHeader
	TTL        string            `json:"ttl"`
	Checks     map[string]string `json:"celHealthCheckCustomization"`
	ChecksFrom string            `json:"celHealthCheckCustomizationFrom"`
}

type runner struct {
	ttl    time.Duration
	custom customChecks
}

// Compile implements function.Function. The input is optional.
func (Function) Compile(input function.Object) (function.Runner, error) {
	var spec inputSpec
	err := function.Decode(input, &spec)
	if err != nil {
		return nil, err
	}
	r := &runner{}
	if r.ttl, err = function.ParseTTL("ttl", spec.TTL); err != nil {
		return nil, err
	}
	if r.custom, err = compileCustomChecks(spec.Checks, spec.ChecksFrom); err != nil {
		return nil, err
	}
	return r, nil
}

// Run implements function.Runner.
func (r *runner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	ctx, cancel := function.WithTimeLimit(ctx)
	defer cancel()
	response := function.PassThrough(request)
	response.TTL = r.ttl
	response.Desired.Resources = maps.Clone(request.Desired.Resources)
	for _, name := range slices.Sorted(maps.Keys(request.Desired.Resources)) {
		desired := request.Desired.Resources[name]
		observed, exists := request.Observed.Resources[name]
		if !exists || desired.Ready != function.ReadyUnspecified {
			continue
		}
		var err error
		if desired.Ready, err = r.custom.readiness(ctx, observed.Object, request.Context); err != nil {
			response.Warnf("resource %q: %v", name, err)
		}
		if ctx.Err() != nil {
			// A check that was cut short must not leave the verdict to the usual rules.
			return nil, context.Cause(ctx)
		}
		if desired.Ready == function.ReadyUnspecified && ready(observed.Object) {
			desired.Ready = function.ReadyTrue
		}
		response.Desired.Resources[name] = desired
	}
	return response, nil
}
