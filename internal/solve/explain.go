package solve

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// mostVersions is how many of a repository's versions a message names.
const mostVersions = 5

func list(demands []demand) string {
	texts := make([]string, len(demands))
	for i, d := range demands {
		texts[i] = d.String()
	}
	return strings.Join(texts, ", and ")
}

// misfit names everyone with a say in a package, since whoever changes its version has to please them all.
func (g graph) misfit(source, state string) error {
	return fmt.Errorf("%s %s, but %s; install a version that fits, or change the package that asks for another",
		g[source], state, list(g.demandsOn(source)))
}

func (g graph) circular(cycle []string) error {
	names := make([]string, len(cycle))
	for i, source := range cycle {
		names[i] = g[source].String()
	}
	return fmt.Errorf("the dependencies go round in a circle: %s; take one out of its package", strings.Join(names, " → "))
}

func noVersion(source string, demands []demand, versions []*semver.Version) error {
	offered := "it has no tag that is a whole version, such as v1.0.0"
	if len(versions) > 0 {
		var tags []string
		for _, version := range versions[max(0, len(versions)-mostVersions):] {
			tags = append(tags, version.Original())
		}
		offered = "its newest versions are " + strings.Join(tags, ", ")
	}
	return fmt.Errorf("no version of %s fits: %s, and %s; publish one that fits, or change a package that asks for it", source, list(demands), offered)
}
