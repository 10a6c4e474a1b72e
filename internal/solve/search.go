package solve

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// maxTries bounds the versions that one search looks into, as each may cost a download.
const maxTries = 200

// An Index says what registries hold. A Solver may ask the same thing more than once.
type Index interface {
	// Tags lists the tags that might meet a source's dependencies, of which there is at least one.
	Tags(wanted []Dependency) ([]string, error)
	// Load completes a package of which the kind, the source and the tag or digest are known.
	Load(p Package) (Package, error)
}

// A Solver finds versions.
type Solver struct {
	Index Index
	// Upgrades lets an installed package move up to the nearest version that fits. Downgrades lets it move down too.
	Upgrades, Downgrades bool
}

// A Plan is what a Solver found.
type Plan struct {
	// Changes are the packages to install or move, sorted by source.
	Changes []Package
	// Problems says, by source, why a root cannot have what it needs. Nothing is changed for such a root.
	Problems map[string]error
}

// Solve finds the changes that give the roots, which are sources of installed packages, all that they need.
// A missing package gets the highest version with which everything else fits. No change breaks a need that was met.
func (s Solver) Solve(installed []Package, roots []string) Plan {
	before := graphOf(installed)
	plan := Plan{Problems: map[string]error{}}
	roots = slices.Sorted(slices.Values(roots))
	after, err := s.search(before, before, roots)
	if err != nil {
		// One root's trouble is not to hold up the others.
		after = before
		var solved []string
		for _, root := range roots {
			if next, err := s.search(before, after, append(slices.Clone(solved), root)); err != nil {
				plan.Problems[root] = err
			} else {
				after, solved = next, append(solved, root)
			}
		}
	}
	for _, source := range slices.Sorted(maps.Keys(after)) {
		if after[source].String() != before[source].String() {
			plan.Changes = append(plan.Changes, after[source])
		}
	}
	return plan
}

type search struct {
	Solver
	installed, graph graph
	roots            []string
	// chosen are the sources whose versions this search has settled so far.
	chosen []string
	tries  int
}

// A deadEnd is a failure that another version of one of the culprits might cure.
type deadEnd struct {
	error
	culprits []string
}

func (s Solver) search(installed, start graph, roots []string) (graph, error) {
	current := &search{Solver: s, installed: installed, graph: maps.Clone(start), roots: roots}
	return current.graph, current.step()
}

func (s *search) movable(source string) bool {
	_, present := s.graph[source]
	return !present || (s.Upgrades || s.Downgrades) && !slices.Contains(s.chosen, source)
}

// step meets one unmet demand, and then the rest.
func (s *search) step() error {
	scope := s.graph.reach(slices.Concat(s.roots, s.chosen))
	demands := s.graph.demandsBy(scope)
	for _, source := range s.chosen {
		demands = append(demands, s.graph.demandsOn(source)...)
	}
	unmet := slices.DeleteFunc(demands, s.graph.meets)
	if len(unmet) == 0 {
		if cycle := s.graph.cycle(scope); cycle != nil {
			return deadEnd{s.graph.circular(cycle), cycle}
		}
		return nil
	}
	// What a package asks for does not count while it is itself about to move.
	leaving := func(d demand) bool {
		return s.movable(d.by.Source) && slices.ContainsFunc(unmet, func(other demand) bool { return other.Source == d.by.Source })
	}
	next := unmet[max(0, slices.IndexFunc(unmet, func(d demand) bool { return !leaving(d) }))]
	if !s.movable(next.Source) {
		state := "is installed"
		if s.installed[next.Source].String() != s.graph[next.Source].String() {
			state = "would be installed"
		}
		return deadEnd{s.graph.misfit(next.Source, state), []string{next.Source, next.by.Source}}
	}
	return s.choose(next.Source, slices.DeleteFunc(s.graph.demandsOn(next.Source), func(d demand) bool {
		return d.by.Source != next.by.Source && leaving(d)
	}))
}

// choose tries the versions of a source in turn. It gives up early on a dead end that the source has no part in.
func (s *search) choose(source string, demands []demand) error {
	candidates, failure, err := s.candidates(source, demands)
	if err != nil {
		return err
	}
	var culprits []string
	for _, d := range demands {
		culprits = append(culprits, d.by.Source)
	}
	former, present := s.graph[source]
	for _, candidate := range candidates {
		if s.tries++; s.tries > maxTries {
			return fmt.Errorf("gave up after %d versions: %s", maxTries, cmp.Or(failure, errors.New("narrow the dependencies' ranges")).Error())
		}
		loaded, err := s.Index.Load(candidate)
		if err != nil {
			return fmt.Errorf("cannot read the dependency %s: %w", candidate, err)
		}
		s.graph[source], s.chosen = loaded, append(s.chosen, source)
		err = s.step()
		if err == nil {
			return nil
		}
		s.chosen = s.chosen[:len(s.chosen)-1]
		if s.graph[source] = former; !present {
			delete(s.graph, source)
		}
		end, curable := errors.AsType[deadEnd](err)
		if !curable || !slices.Contains(end.culprits, source) {
			return err
		}
		// The best version's trouble is the one that people expect to read of.
		failure, culprits = cmp.Or(failure, end.error), append(culprits, end.culprits...)
	}
	return deadEnd{failure, culprits}
}

// candidates returns the versions that meet all demands, best first, or else why there is none.
func (s *search) candidates(source string, demands []demand) (fitting []Package, none, err error) {
	blank := Package{Kind: demands[0].Kind, Source: source}
	if i := slices.IndexFunc(demands, demand.pinned); i >= 0 {
		blank.Digest = demands[i].Constraint
		if slices.ContainsFunc(demands, func(d demand) bool { return !d.allows(blank) }) {
			return nil, fmt.Errorf("%s cannot be chosen by a digest and by something else at once: %s; have them name the same digest", source, list(demands)), nil
		}
		return []Package{blank}, nil, nil
	}
	wanted := make([]Dependency, len(demands))
	for i, d := range demands {
		wanted[i] = d.Dependency
	}
	tags, err := s.Index.Tags(wanted)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot list the versions of the dependency %s: %w", source, err)
	}
	versions := releases(tags)
	for _, tag := range s.preferred(versions, s.installed[source]) {
		candidate := blank
		candidate.Tag = tag
		if !slices.ContainsFunc(demands, func(d demand) bool { return !d.allows(candidate) }) {
			fitting = append(fitting, candidate)
		}
	}
	switch installed, present := s.installed[source]; {
	case len(fitting) > 0:
	case present && !s.Downgrades:
		none = fmt.Errorf("%s is installed and can only move up, and %w", installed, noVersion(source, demands, versions))
	default:
		none = noVersion(source, demands, versions)
	}
	return fitting, none, nil
}
