package patchandtransform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// A place is an object that patches use. They read the observed one and write the desired one.
type place int

const (
	composite place = iota
	composed
	environment
	secretRef
	placeCount
)

func (p place) String() string {
	return [...]string{"the composite resource", "the composed resource", "the environment", "the Secret reference"}[p]
}

type route struct{ from, to place }

const (
	defaultPatchType = "FromCompositeFieldPath"
	patchSetType     = "PatchSet"
)

// What a patch's type means depends on the list that it stands in.
var (
	resourceRoutes = map[string]route{
		"FromCompositeFieldPath":   {composite, composed},
		"CombineFromComposite":     {composite, composed},
		"ToCompositeFieldPath":     {composed, composite},
		"CombineToComposite":       {composed, composite},
		"FromEnvironmentFieldPath": {environment, composed},
		"CombineFromEnvironment":   {environment, composed},
		"ToEnvironmentFieldPath":   {composed, environment},
		"CombineToEnvironment":     {composed, environment},
	}
	environmentRoutes = map[string]route{
		"FromCompositeFieldPath":   {composite, environment},
		"ToEnvironmentFieldPath":   {composite, environment},
		"CombineFromComposite":     {composite, environment},
		"ToCompositeFieldPath":     {environment, composite},
		"FromEnvironmentFieldPath": {environment, composite},
		"CombineToComposite":       {environment, composite},
	}
	secretRoutes = map[string]route{
		"FromCompositeFieldPath": {composite, secretRef},
		"CombineFromComposite":   {composite, secretRef},
	}
)

type patchSpec struct {
	Type          string            `json:"type"`
	PatchSetName  string            `json:"patchSetName"`
	FromFieldPath string            `json:"fromFieldPath"`
	ToFieldPath   string            `json:"toFieldPath"`
	Combine       *combineSpec      `json:"combine"`
	Transforms    []function.Object `json:"transforms"`
	Policy        struct {
		FromFieldPath string `json:"fromFieldPath"`
		ToFieldPath   string `json:"toFieldPath"`
	} `json:"policy"`
}

type combineSpec struct {
	Variables []struct {
		FromFieldPath string `json:"fromFieldPath"`
	} `json:"variables"`
	Strategy string `json:"strategy"`
	String   struct {
		Format *string `json:"fmt"`
	} `json:"string"`
}

// A patch carries one value, or several combined, along a route.
type patch struct {
	route
	label      string
	sources    []fieldpath.Path
	combine    *format
	transforms []transform
	target     fieldpath.Path
	expand     bool
	required   bool
	merge      *merge
}

// compilePatches compiles a list and inlines its patch sets, which are refused if sets is nil.
func compilePatches(raws []function.Object, routes map[string]route, sets map[string][]patch) ([]patch, error) {
	groups, err := function.CompileEach("patch", raws, func(spec patchSpec) ([]patch, error) {
		spec.Type = cmp.Or(spec.Type, defaultPatchType)
		if spec.Type == patchSetType {
			return lookUpSet(spec.PatchSetName, sets)
		}
		compiled, err := compilePatch(spec, routes)
		return []patch{compiled}, err
	})
	var patches []patch
	for i, group := range groups {
		if len(patches)+len(group) > maxPatches {
			return nil, errPatches
		}
		for j, patch := range group {
			patch.label = fmt.Sprintf("patch %d", i)
			if raws[i]["type"] == patchSetType {
				patch.label += fmt.Sprintf(" (patch set %q, patch %d)", raws[i]["patchSetName"], j)
			}
			patches = append(patches, patch)
		}
	}
	return patches, err
}

func lookUpSet(name string, sets map[string][]patch) ([]patch, error) {
	set, found := sets[name]
	switch {
	case sets == nil:
		return nil, errors.New("type PatchSet is allowed only directly in a resource's patches")
	case name == "":
		return nil, needs("patchSetName", patchSetType)
	case !found:
		return nil, fmt.Errorf("patchSetName %q is not in patchSets", name)
	}
	return set, nil
}

func compilePatch(spec patchSpec, routes map[string]route) (compiled patch, err error) {
	var known bool
	if compiled.route, known = routes[spec.Type]; !known {
		return compiled, notAKey("type", spec.Type, routes)
	}
	if strings.HasPrefix(spec.Type, "Combine") {
		if spec.Combine == nil {
			return compiled, needs("combine", spec.Type)
		}
		compiled.sources, compiled.combine, err = compileCombine(spec.Combine)
	} else {
		spec.ToFieldPath = cmp.Or(spec.ToFieldPath, spec.FromFieldPath)
		compiled.sources = make([]fieldpath.Path, 1)
		compiled.sources[0], err = function.ParsePath("fromFieldPath", spec.FromFieldPath)
	}
	if err != nil {
		return compiled, err
	}
	if compiled.target, err = function.ParsePath("toFieldPath", spec.ToFieldPath); err != nil {
		return compiled, err
	}
	compiled.expand = compiled.combine == nil && compiled.target.HasWildcard()
	if compiled.required, err = function.Required("policy.fromFieldPath", cmp.Or(spec.Policy.FromFieldPath, "Optional")); err != nil {
		return compiled, err
	}
	if compiled.merge, known = mergePolicies[cmp.Or(spec.Policy.ToFieldPath, "Replace")]; !known {
		return compiled, notAKey("policy.toFieldPath", spec.Policy.ToFieldPath, mergePolicies)
	}
	compiled.transforms, err = function.CompileEach("transform", spec.Transforms, compileTransform)
	return compiled, err
}

func compileCombine(spec *combineSpec) ([]fieldpath.Path, *format, error) {
	switch {
	case spec.Strategy != "string":
		return nil, nil, function.NotOneOf("combine.strategy", spec.Strategy, "string")
	case spec.String.Format == nil:
		return nil, nil, errors.New("combine.string.fmt is required")
	case len(spec.Variables) == 0:
		return nil, nil, errors.New("combine.variables is required")
	}
	sources := make([]fieldpath.Path, len(spec.Variables))
	for i, variable := range spec.Variables {
		var err error
		if sources[i], err = function.ParsePath(fmt.Sprintf("combine.variables[%d].fromFieldPath", i), variable.FromFieldPath); err != nil {
			return nil, nil, err
		}
	}
	return sources, compileFormat(*spec.String.Format, len(sources)), nil
}

func notAKey[V any](field, value string, table map[string]V) error {
	return function.NotOneOf(field, value, slices.Sorted(maps.Keys(table))...)
}
