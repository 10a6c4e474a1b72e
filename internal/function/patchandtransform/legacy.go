package patchandtransform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// CompileLegacy compiles the spec of a Composition in mode Resources. Unnamed templates are called resource-<index>.
//
// Unlike in a pipeline, integers stay integers, merging also takes in the live object, and a patch to a composed
// resource that fails holds that resource instead of stopping the rest. Patches to the composite resource's spec
// and metadata end up in the desired composite resource, for the caller to apply.
func CompileLegacy(spec function.Object) (function.Runner, error) {
	if spec["environment"] != nil {
		return nil, errEnvironment
	}
	_, compiled, err := compileLegacy(spec)
	if err != nil {
		return nil, err
	}
	for _, t := range compiled.templates {
		for _, p := range t.patches {
			if p.from == environment || p.to == environment {
				return nil, fmt.Errorf("resource %q: %s: %w", t.name, p.label, errEnvironment)
			}
		}
	}
	return compiled, nil
}

var errEnvironment = errors.New("the environment is not available in mode Resources: monoplane convert makes this Composition a pipeline that has it")

func compileLegacy(spec function.Object) (input function.Object, compiled *program, err error) {
	if input, err = rewriteLegacy(spec); err != nil {
		return nil, nil, err
	}
	if compiled, err = compile(input); err != nil {
		return nil, nil, err
	}
	compiled.legacy = true
	for _, t := range compiled.templates {
		for i := range t.patches {
			// These patches merge into what they wrote the last time, which must not grow for ever.
			if p := &t.patches[i]; p.to == composite && p.merge != nil {
				p.merge = p.merge.repeatable()
			}
		}
	}
	return input, compiled, nil
}

func (m *merge) repeatable() *merge {
	return &merge{keepValues: m.keepValues, appendArrays: m.appendArrays, idempotent: true}
}

// mergeLive merges each field that a patch with merge options targets into the live object's value of it.
func mergeLive(desired, live function.Object, patches []patch) error {
	for i := range patches {
		p := &patches[i]
		if p.to != composed || p.merge == nil {
			continue
		}
		targets := []fieldpath.Path{p.target}
		if p.expand {
			// A later patch may have replaced the parent, which leaves nothing to merge.
			targets, _ = p.target.Expand(desired)
		}
		for _, target := range targets {
			existing, _ := target.Get(live)
			if existing == nil {
				continue
			}
			merged := function.Copy(existing)
			if wanted, _ := target.Get(desired); wanted != nil {
				merged = p.merge.repeatable().join(merged, wanted, true)
			}
			if err := target.Set(desired, merged); err != nil {
				return fmt.Errorf("%s: merging with the live resource: %w", p.label, err)
			}
		}
	}
	return nil
}

// seed copies into the desired composite resource the live value that a patch builds on: the one it merges with,
// or the array that it writes into. Arrays are applied whole, so their other elements would otherwise be lost.
func seed(desired, live function.Object, p *patch) error {
	base := p.target
	if i := slices.IndexFunc(base, func(s fieldpath.Segment) bool { return s.Kind != fieldpath.Field }); i > 0 {
		base = base[:i]
	} else if p.merge == nil {
		return nil
	}
	written, _ := base.Get(desired)
	existing, _ := base.Get(live)
	if written != nil || existing == nil {
		return nil
	}
	return base.Set(desired, function.Copy(existing))
}
