package substitute

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"
)

var versionInConstraint = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// Version returns the tag to record for a dependency that a substitute satisfies under all the constraints, or ""
// if the registry has to be asked. The repository has no tag; pulled is as in Package.
//
// Which releases exist is not known here, so it prefers the newest, then one that a constraint names, then a neighbour.
func Version(kind, repository string, constraints, pulled []string) string {
	s := Named(kind, repository)
	if s == nil {
		return ""
	}
	var all []*semver.Constraints
	var named, neighbours []*semver.Version
	for _, text := range constraints {
		constraint, err := semver.NewConstraint(text)
		if err != nil {
			return ""
		}
		all = append(all, constraint)
		for _, number := range versionInConstraint.FindAllString(text, -1) {
			if v, err := semver.NewVersion(number); err == nil {
				named, neighbours = append(named, v), append(neighbours, neighboursOf(v)...)
			}
		}
	}
	neighbours = append(neighbours, semver.MustParse(s.Oldest))
	for _, candidates := range [][]*semver.Version{{semver.MustParse(s.Newest)}, named, neighbours} {
		slices.SortFunc(candidates, func(a, b *semver.Version) int { return b.Compare(a) })
		for _, v := range candidates {
			tag := fmt.Sprintf("v%d.%d.%d", v.Major(), v.Minor(), v.Patch())
			decision, _ := Decide(Package{Kind: kind, Reference: repository + ":" + tag, Pulled: pulled})
			if decision.Substitute != nil && !slices.ContainsFunc(all, func(c *semver.Constraints) bool { return !c.Check(v) }) {
				return tag
			}
		}
	}
	return ""
}

func neighboursOf(v *semver.Version) []*semver.Version {
	near := []*semver.Version{new(v.IncPatch()), new(v.IncMinor())}
	switch {
	case v.Patch() > 0:
		near = append(near, semver.New(v.Major(), v.Minor(), v.Patch()-1, "", ""))
	case v.Minor() > 0:
		near = append(near, semver.New(v.Major(), v.Minor()-1, 0, "", ""))
	case v.Major() > 0:
		near = append(near, semver.New(v.Major()-1, 0, 0, "", ""))
	}
	return near
}
