// Package patchandtransform is the built-in function that composes resources from templates and patches.
//
// Function serves a pipeline step. CompileLegacy runs a Composition in mode Resources on the same engine, and
// ConvertLegacy rewrites one as a step's input. Compiling checks everything that does not depend on a request.
package patchandtransform

import (
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
)

// Function is patch and transform as a pipeline step.
type Function struct{}

// Compile implements function.Function.
func (Function) Compile(input function.Object) (function.Runner, error) {
	compiled, err := compile(input)
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

// Lists stay unstructured until their elements are compiled, so that an error can say which element it is in.
type inputSpec struct {
	function.InputHeader
	Resources   []function.Object `json:"resources"`
	PatchSets   []function.Object `json:"patchSets"`
	Environment struct {
		Patches []function.Object `json:"patches"`
	} `json:"environment"`
	Secret secretSpec `json:"writeConnectionSecretToRef"`
}

type patchSetSpec struct {
	Name    string            `json:"name"`
	Patches []function.Object `json:"patches"`
}

type templateSpec struct {
	Name              string            `json:"name"`
	Base              function.Object   `json:"base"`
	Patches           []function.Object `json:"patches"`
	ConnectionDetails []function.Object `json:"connectionDetails"`
	ReadinessChecks   []function.Object `json:"readinessChecks"`
}

// A program is a compiled input.
type program struct {
	environmentPatches []patch
	templates          []template
	secret             secret
	legacy             bool
	// repeats has a warning for each name that is used again.
	repeats []string
}

// A template makes one composed resource. With no base it patches the one that was made earlier.
type template struct {
	name    string
	base    function.Object
	patches []patch
	details []detail
	checks  []check
	reads   []read
}

func compile(input function.Object) (*program, error) {
	var spec inputSpec
	if err := function.Decode(input, &spec); err != nil {
		return nil, err
	}
	if len(spec.Resources) == 0 && len(spec.Environment.Patches) == 0 {
		return nil, errors.New("the input needs resources or environment.patches")
	}
	compiled := &program{}
	sets, err := compiled.compilePatchSets(spec.PatchSets)
	if err != nil {
		return nil, err
	}
	if compiled.environmentPatches, err = compilePatches(spec.Environment.Patches, environmentRoutes, nil); err != nil {
		return nil, fmt.Errorf("environment: %w", err)
	}
	if compiled.secret, err = compileSecret(spec.Secret); err != nil {
		return nil, fmt.Errorf("writeConnectionSecretToRef: %w", err)
	}
	taken, patches := map[string]bool{}, 0
	for i, raw := range spec.Resources {
		template, err := compileTemplate(raw, sets)
		if patches += len(template.patches); patches > maxPatches {
			err = errPatches
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", function.ElementName("resource", i, raw), err)
		}
		if taken[template.name] && template.base != nil {
			compiled.noteRepeat("resource", template.name)
		}
		taken[template.name] = true
		compiled.templates = append(compiled.templates, template)
	}
	return compiled, nil
}

func (p *program) noteRepeat(noun, name string) {
	p.repeats = append(p.repeats, fmt.Sprintf("%s %q: two have this name, and only the last counts; give each its own", noun, name))
}

func (p *program) compilePatchSets(raws []function.Object) (map[string][]patch, error) {
	sets := map[string][]patch{}
	_, err := function.CompileEach("patch set", raws, func(spec patchSetSpec) ([]patch, error) {
		if spec.Name == "" {
			return nil, errors.New("name is required")
		}
		if _, taken := sets[spec.Name]; taken {
			p.noteRepeat("patch set", spec.Name)
		}
		patches, err := compilePatches(spec.Patches, resourceRoutes, nil)
		sets[spec.Name] = patches
		return patches, err
	})
	return sets, err
}

func compileTemplate(raw function.Object, sets map[string][]patch) (compiled template, err error) {
	var spec templateSpec
	if err := function.Decode(raw, &spec); err != nil {
		return compiled, err
	}
	if spec.Name == "" {
		return compiled, errors.New("name is required")
	}
	if spec.Base != nil && function.Field[string](spec.Base, "kind") == "" {
		return compiled, errors.New("base.kind is required")
	}
	compiled = template{name: spec.Name, base: spec.Base, reads: readsOf(&spec)}
	if compiled.patches, err = compilePatches(spec.Patches, resourceRoutes, sets); err != nil {
		return compiled, err
	}
	if compiled.details, err = function.CompileEach("connection detail", spec.ConnectionDetails, compileDetail); err != nil {
		return compiled, err
	}
	compiled.checks, err = function.CompileEach("readiness check", spec.ReadinessChecks, compileCheck)
	return compiled, err
}

// needs is the error for a field that the chosen type cannot do without.
func needs(field, chosenType string) error {
	return fmt.Errorf("%s is required for type %s", field, chosenType)
}
