package solve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func (d Dependency) pinned() bool { return strings.HasPrefix(d.Constraint, "sha256:") }

func (d Dependency) allows(p Package) bool {
	if d.pinned() {
		return p.Digest == d.Constraint
	}
	constraint, err := semver.NewConstraint(d.Constraint)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(p.Tag)
	return err == nil && constraint.Check(version)
}

// releases returns the tags that are whole versions, lowest first. A tag such as v1 moves, and so is left out.
func releases(tags []string) []*semver.Version {
	var versions []*semver.Version
	for _, tag := range tags {
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v")); err != nil {
			continue
		}
		if version, err := semver.NewVersion(tag); err == nil {
			versions = append(versions, version)
		}
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int {
		return cmp.Or(a.Compare(b), strings.Compare(a.Original(), b.Original()))
	})
	return versions
}

// preferred orders releases: the highest first for a package that is not installed, and else the nearest first,
// upwards and then downwards, as far as moves are allowed.
func (s Solver) preferred(versions []*semver.Version, installed Package) []string {
	current, _ := semver.NewVersion(installed.Tag) // Nil for a package that is missing, or at no version.
	var upwards, downwards []string
	for _, version := range versions {
		switch {
		case current == nil, s.Downgrades && version.LessThan(current):
			downwards = append(downwards, version.Original())
		case version.GreaterThan(current):
			upwards = append(upwards, version.Original())
		}
	}
	slices.Reverse(downwards)
	return append(upwards, downwards...)
}
