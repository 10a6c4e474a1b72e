// Package selection is the part of an input that picks existing objects by name or by labels.
//
// A function compiles a Spec into a Source. For each request, Resolve asks the plane for the objects, then
// checks and orders its answer.
package selection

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

// Spec is embedded in each entry of an input's list of sources.
type Spec struct {
	Type string `json:"type"`
	Ref  struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector *SelectorSpec `json:"selector"`
}

// SelectorSpec says which labels to match, and how many objects to take.
type SelectorSpec struct {
	Mode            string            `json:"mode"`
	MinMatch        int               `json:"minMatch"`
	MaxMatch        *int              `json:"maxMatch"`
	SortByFieldPath string            `json:"sortByFieldPath"`
	MatchLabels     []function.Object `json:"matchLabels"`
}

// Policy says whether an object that is referred to by name has to exist.
type Policy struct {
	Resolution string `json:"resolution"`
	// Resolve can only be Always, since sources are looked up on every run.
	Resolve string `json:"resolve"`
}

// Required checks the policy, and reports whether a missing object is an error.
func (p Policy) Required() (bool, error) {
	if cmp.Or(p.Resolve, "Always") != "Always" {
		return false, function.NotOneOf("spec.policy.resolve", p.Resolve, "Always")
	}
	return function.Required("spec.policy.resolution", cmp.Or(p.Resolution, "Required"))
}

// A Source is a compiled Spec.
type Source struct {
	scope    function.ResourceSelector
	required bool
	labels   []label
	single   bool
	minMatch int
	maxMatch *int
	sortBy   fieldpath.Path
}

// Compile checks a spec. The scope gives the kind and namespace, and required applies to references.
// A selector takes exactly one object unless its mode is Multiple.
func Compile(spec Spec, scope function.ResourceSelector, required bool) (*Source, error) {
	source := &Source{scope: scope, required: required}
	switch cmp.Or(spec.Type, "Reference") {
	case "Reference":
		if spec.Ref.Name == "" {
			return nil, errors.New("ref.name is required, unless type is Selector")
		}
		source.scope.MatchName = spec.Ref.Name
		return source, nil
	case "Selector":
		return source, source.compileSelector(spec.Selector)
	}
	return nil, function.NotOneOf("type", spec.Type, "Reference", "Selector")
}

func (s *Source) compileSelector(spec *SelectorSpec) (err error) {
	switch {
	case spec == nil:
		return errors.New("selector is required for type Selector")
	case spec.Mode != "" && spec.Mode != "Single" && spec.Mode != "Multiple":
		return function.NotOneOf("selector.mode", spec.Mode, "Multiple", "Single")
	case spec.MinMatch < 0 || (spec.MaxMatch != nil && *spec.MaxMatch < 0):
		return errors.New("selector.minMatch and selector.maxMatch cannot be negative")
	}
	s.single, s.minMatch, s.maxMatch = spec.Mode != "Multiple", spec.MinMatch, spec.MaxMatch
	if s.sortBy, err = function.ParsePath("selector.sortByFieldPath", cmp.Or(spec.SortByFieldPath, "metadata.name")); err != nil {
		return err
	}
	s.labels, err = function.CompileEach("label", spec.MatchLabels, compileLabel)
	return err
}

// selector returns what to ask for on behalf of a composite resource. It returns false if no label is left to match:
// that selects nothing, rather than everything.
func (s *Source) selector(composite function.Object) (function.ResourceSelector, bool, error) {
	selector := s.scope
	if selector.MatchName != "" {
		return selector, true, nil
	}
	selector.MatchLabels = make(map[string]string, len(s.labels))
	for _, label := range s.labels {
		value, err := label.read(composite)
		switch {
		case err == nil:
			selector.MatchLabels[label.key] = value
		case label.required:
			return selector, false, fmt.Errorf("label %q: in the composite resource, %w", label.key, err)
		}
	}
	return selector, len(selector.MatchLabels) > 0, nil
}

// pick returns the objects to use, in order, out of those that the selector found.
func (s *Source) pick(selector function.ResourceSelector, found []function.Object) ([]function.Object, error) {
	switch {
	case selector.MatchName != "" && len(found) == 0 && s.required:
		return nil, fmt.Errorf("%s does not exist: create it, or set spec.policy.resolution to Optional", describe(selector))
	case selector.MatchName != "" && len(found) > 1, s.single && len(found) != 1:
		return nil, fmt.Errorf("exactly one %s is needed, but there are %d", describe(selector), len(found))
	case selector.MatchName != "" || s.single:
		return found, nil
	case len(found) < s.minMatch:
		return nil, fmt.Errorf("selector.minMatch is %d, but the count of %s is %d", s.minMatch, describe(selector), len(found))
	}
	sorted, err := sortBy(s.sortBy, found)
	if err != nil {
		return nil, fmt.Errorf("selector.sortByFieldPath: %w", err)
	}
	if s.maxMatch != nil && len(sorted) > *s.maxMatch {
		sorted = sorted[:*s.maxMatch]
	}
	return sorted, nil
}

func describe(selector function.ResourceSelector) string {
	text := fmt.Sprintf("%s %q", selector.Kind, selector.MatchName)
	if selector.MatchName == "" {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
			pairs = append(pairs, key+"="+selector.MatchLabels[key])
		}
		text = selector.Kind + " labelled " + strings.Join(pairs, ",")
	}
	if selector.Namespace != "" {
		text += " in namespace " + selector.Namespace
	}
	return text
}
