// Package solve decides which packages to install so that each has the dependencies that it asks for.
//
// Check says what one package lacks among those installed. A Solver finds what to add or move, and where nothing
// will do, says who wants what. Neither writes, and all that a Solver knows of registries comes from its Index.
package solve

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Package is one version of a repository.
type Package struct {
	// Kind is Provider, Configuration or Function.
	Kind string
	// Source is the registry and repository.
	Source string
	// Either of Tag and Digest may be empty.
	Tag, Digest  string
	Dependencies []Dependency
}

// A Dependency is a package that another needs.
type Dependency struct {
	Kind, Source string
	// Constraint is a range of versions, or a digest.
	Constraint string
}

// String is the package's reference.
func (p Package) String() string {
	if p.Tag == "" {
		return p.Source + "@" + p.Digest
	}
	return p.Source + ":" + p.Tag
}

// A graph holds at most one package of each source.
type graph map[string]Package

func graphOf(packages []Package) graph {
	g := make(graph, len(packages))
	for _, p := range packages {
		g[p.Source] = p
	}
	return g
}

// reach returns the roots and all that they need, nearest first, whether it is there or not.
func (g graph) reach(roots []string) []string {
	reached := slices.Clone(roots)
	for i := 0; i < len(reached); i++ {
		for _, dependency := range g[reached[i]].Dependencies {
			if !slices.Contains(reached, dependency.Source) {
				reached = append(reached, dependency.Source)
			}
		}
	}
	return reached
}

// A demand is one package's need of another.
type demand struct {
	Dependency
	by Package
}

func (d demand) String() string { return fmt.Sprintf("%s needs %s", d.by, d.Constraint) }

func (g graph) demandsBy(sources []string) []demand {
	var demands []demand
	for _, source := range sources {
		for _, dependency := range g[source].Dependencies {
			demands = append(demands, demand{dependency, g[source]})
		}
	}
	return demands
}

func (g graph) demandsOn(source string) []demand {
	return slices.DeleteFunc(g.demandsBy(slices.Sorted(maps.Keys(g))), func(d demand) bool { return d.Source != source })
}

func (g graph) meets(d demand) bool {
	p, present := g[d.Source]
	return present && d.allows(p)
}

// cycle returns sources of which each needs the next, and the last is the first; or nothing.
func (g graph) cycle(roots []string) []string {
	done := map[string]bool{}
	var visit func(path []string, source string) []string
	visit = func(path []string, source string) []string {
		if i := slices.Index(path, source); i >= 0 {
			return append(slices.Clone(path[i:]), source)
		}
		if done[source] {
			return nil
		}
		done[source] = true
		for _, dependency := range g[source].Dependencies {
			if found := visit(append(path, source), dependency.Source); found != nil {
				return found
			}
		}
		return nil
	}
	for _, root := range roots {
		if found := visit(nil, root); found != nil {
			return found
		}
	}
	return nil
}

// A Report counts the packages that one needs, directly or not.
type Report struct {
	Found, Installed, Invalid int
	// Err says what is wrong, if anything is.
	Err error
}

// Check says whether the package of a source has all that it needs.
func Check(installed []Package, source string) Report {
	g := graphOf(installed)
	reached := g.reach([]string{source})
	report := Report{Found: len(reached) - 1}
	var missing []string
	for _, needed := range reached[1:] {
		if _, present := g[needed]; !present {
			missing = append(missing, needed)
			continue
		}
		report.Installed++
		if slices.ContainsFunc(g.demandsBy(reached), func(d demand) bool { return d.Source == needed && !g.meets(d) }) {
			report.Invalid++
			report.Err = g.misfit(needed, "is installed")
		}
	}
	if cycle := g.cycle([]string{source}); cycle != nil {
		report.Err = g.circular(cycle)
	} else if report.Err == nil && len(missing) > 0 {
		report.Err = fmt.Errorf("waiting for the dependencies %s", strings.Join(missing, ", "))
	}
	return report
}
