package solve

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// parse reads "a:v1.0.0 b=>=v1 c=<v2".
func parse(texts ...string) []Package {
	var packages []Package
	for _, text := range texts {
		fields := strings.Fields(text)
		var p Package
		var pinned bool
		if p.Source, p.Digest, pinned = strings.Cut(fields[0], "@"); !pinned {
			p.Source, p.Tag, _ = strings.Cut(fields[0], ":")
		}
		for _, field := range fields[1:] {
			source, constraint, _ := strings.Cut(field, "=")
			p.Dependencies = append(p.Dependencies, Dependency{Source: source, Constraint: constraint})
		}
		packages = append(packages, p)
	}
	return packages
}

type shelf []Package

func (s shelf) Tags(wanted []Dependency) (tags []string, err error) {
	if wanted[0].Source == "away" {
		return nil, errors.New("connection refused")
	}
	for _, p := range s {
		if p.Source == wanted[0].Source {
			tags = append(tags, p.Tag)
		}
	}
	return tags, nil
}

func (s shelf) Load(wanted Package) (Package, error) {
	if i := slices.IndexFunc(s, func(p Package) bool { return p.String() == wanted.String() }); i >= 0 {
		return s[i], nil
	}
	return Package{}, errors.New("not found")
}

func sources(packages []Package) []string { return slices.Sorted(maps.Keys(graphOf(packages))) }

func TestSolve(t *testing.T) {
	three := []string{"x:v1.0.0", "x:v2.0.0", "x:v3.0.0"}
	for name, test := range map[string]struct {
		installed, published []string
		up, down             bool
		changes, problem     string
	}{
		"the highest whole version": {installed: []string{"a:v1.0.0 x=>=v1"},
			published: []string{"x:v1.9.0", "x:v1.10.0", "x:v2", "x:v2.1", "x:latest", "x:v3.0.0-rc.1"}, changes: "[x:v1.10.0]"},
		"what is installed stays": {installed: []string{"a:v1.0.0 x=>=v1", "x:v1.0.0"}, published: three, up: true, changes: "[]"},
		"two ranges meet":         {installed: []string{"a:v1.0.0 x=>=v1", "b:v1.0.0 x=<v3"}, published: three, changes: "[x:v2.0.0]"},
		"a range further down counts": {installed: []string{"a:v1.0.0 x=>=v1 b=*"},
			published: append([]string{"b:v1.0.0 x=<v2"}, three...), changes: "[b:v1.0.0 x:v1.0.0]"},
		"an older version fits what is installed": {installed: []string{"a:v1.0.0 b=*", "x:v1.0.0"},
			published: []string{"b:v1.0.0 x=>=v1", "b:v2.0.0 x=>=v2"}, changes: "[b:v1.0.0]"},
		"a digest": {installed: []string{"a:v1.0.0 x=sha256:ab"}, published: []string{"x@sha256:ab"}, changes: "[x@sha256:ab]"},
		"a digest and a range": {installed: []string{"a:v1.0.0 x=sha256:ab", "b:v1.0.0 x=*"}, changes: "[]",
			problem: "a:v1.0.0 needs sha256:ab, and b:v1.0.0 needs *"},
		"ranges that do not meet": {installed: []string{"a:v1.0.0 x=>=v3", "b:v1.0.0 x=<v2"}, published: three, changes: "[]",
			problem: "no version of x fits: a:v1.0.0 needs >=v3, and b:v1.0.0 needs <v2, and its newest versions are v1.0.0, v2.0.0, v3.0.0"},
		"no upgrade unasked": {installed: []string{"a:v1.0.0 x=>=v2", "x:v1.0.0"}, published: three, changes: "[]",
			problem: "x:v1.0.0 is installed, but a:v1.0.0 needs >=v2"},
		"the nearest upgrade":   {installed: []string{"a:v1.0.0 x=>=v2", "x:v1.0.0"}, published: three, up: true, changes: "[x:v2.0.0]"},
		"no downgrade unasked":  {installed: []string{"a:v1.0.0 x=<v3", "x:v3.0.0"}, published: three, up: true, changes: "[]", problem: "can only move up"},
		"the nearest downgrade": {installed: []string{"a:v1.0.0 x=<v3", "x:v3.0.0"}, published: three, down: true, changes: "[x:v2.0.0]"},
		"two move together": {installed: []string{"a:v1.0.0 x=>=v2 b=>=v2", "b:v1.0.0 x=<v2", "x:v1.0.0"},
			published: append([]string{"b:v2.0.0 x=>=v2"}, three...), up: true, changes: "[b:v2.0.0 x:v2.0.0]"},
		"a cycle": {installed: []string{"a:v1.0.0 b=*"}, published: []string{"b:v1.0.0 a=*"}, changes: "[]", problem: "a:v1.0.0 → b:v1.0.0 → a:v1.0.0"},
		"one failure stops no other": {installed: []string{"a:v1.0.0 away=*", "b:v1.0.0 x=*"}, published: three, changes: "[x:v3.0.0]",
			problem: "cannot list the versions of the dependency away: connection refused"},
	} {
		t.Run(name, func(t *testing.T) {
			installed := parse(test.installed...)
			plan := Solver{Index: shelf(parse(test.published...)), Upgrades: test.up, Downgrades: test.down}.Solve(installed, sources(installed))
			if got := fmt.Sprint(plan.Changes); got != test.changes {
				t.Errorf("changes are %s, want %s", got, test.changes)
			}
			if got := plan.Problems["a"]; (got == nil) != (test.problem == "") || got != nil && !strings.Contains(got.Error(), test.problem) {
				t.Errorf("the problem is %v, want %q", got, test.problem)
			}
		})
	}
}

func TestCheckCounts(t *testing.T) {
	got := Check(parse("a:v1.0.0 b=* gone=*", "b:v1.0.0 x=>=v2", "x:v1.0.0", "other:v1.0.0 lost=*"), "a")
	if got.Found != 3 || got.Installed != 2 || got.Invalid != 1 || !strings.Contains(fmt.Sprint(got.Err), "b:v1.0.0 needs >=v2") {
		t.Errorf("got %+v", got)
	}
}

// world draws three versions of each of four packages, and which of them are installed. The first always is.
func world(t *rapid.T) (published shelf, installed []Package) {
	names := []string{"a", "b", "c", "d"}
	for _, name := range names {
		for major := 1; major <= 3; major++ {
			p := Package{Source: name, Tag: fmt.Sprintf("v%d.0.0", major)}
			for _, needed := range rapid.SliceOfNDistinct(rapid.SampledFrom(names[1:]), 0, 2, rapid.ID).Draw(t, "needs") {
				p.Dependencies = append(p.Dependencies, Dependency{Source: needed, Constraint: rapid.SampledFrom([]string{"*", ">=v2", "<v3", "v1.0.0"}).Draw(t, "range")})
			}
			published = append(published, p)
		}
		if name == "a" || rapid.IntRange(0, 3).Draw(t, "installed") == 3 {
			installed = append(installed, published[len(published)-rapid.IntRange(1, 3).Draw(t, "version")])
		}
	}
	return published, installed
}

func TestAPlanMeetsItsRootsAndBreaksNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		published, installed := world(t)
		solver := Solver{Index: published, Upgrades: rapid.Bool().Draw(t, "up"), Downgrades: rapid.Bool().Draw(t, "down")}
		plan := solver.Solve(installed, sources(installed))
		after := slices.Concat(installed, plan.Changes)
		for _, p := range installed {
			err := Check(after, p.Source).Err
			if err != nil && (plan.Problems[p.Source] == nil || Check(installed, p.Source).Err == nil) {
				t.Fatalf("after %v, %s: %v", plan.Changes, p, err)
			}
			if moved := graphOf(after)[p.Source]; moved.Tag < p.Tag && !solver.Downgrades || moved.Tag > p.Tag && !solver.Upgrades && !solver.Downgrades {
				t.Fatalf("%s moved to %s", p, moved)
			}
		}
		if len(plan.Problems) == 0 {
			if again := solver.Solve(after, sources(after)); len(again.Changes)+len(again.Problems) > 0 {
				t.Fatalf("a second plan is %+v", again)
			}
		}
	})
}

func TestASolutionIsFoundIfThereIsOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		published, installed := world(t)
		installed = installed[:1]
		exists := false
		for n := range 27 {
			exists = exists || Check([]Package{installed[0], published[3+n%3], published[6+n/3%3], published[9+n/9]}, "a").Err == nil
		}
		if problem := (Solver{Index: published}).Solve(installed, []string{"a"}).Problems["a"]; exists != (problem == nil) {
			t.Fatalf("a solution exists: %t, but the problem is: %v", exists, problem)
		}
	})
}
