package catalog

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// The built-in functions stand in for the releases from oldestRelease to the end of these minor versions.
const oldestRelease = "v0.1.0"

var newestMinor = map[string]string{
	"function-auto-ready":          "v0.7",
	"function-environment-configs": "v0.7",
	"function-extra-resources":     "v0.3",
	"function-go-templating":       "v0.12",
	"function-kro":                 "v0.3",
	"function-patch-and-transform": "v0.10",
	"function-sequencer":           "v0.6",
}

// lenientMinor is the last minor version of a function that passed over the unknown fields of an input.
var lenientMinor = map[string]string{
	"function-auto-ready":          "v0.6",
	"function-go-templating":       "v0.4",
	"function-patch-and-transform": "v0.3",
	"function-sequencer":           "v0.3",
}

// publishers are the organisations whose functions are built in. Only at their own domains does a path prove that
// a package is theirs: anywhere else, anyone may push a fork under the same path.
var (
	publishers       = []string{"crossplane-contrib", "upbound"}
	publisherDomains = []string{".crossplane.io", ".upbound.io"}
)

// A reference is the parts of a package's name that say what it is.
type reference struct{ registry, publisher, repository, tag string }

func parseReference(text string) reference {
	var parsed reference
	text, _, _ = strings.Cut(text, "@")
	if first, rest, found := strings.Cut(text, "/"); found && (strings.ContainsAny(first, ".:") || first == "localhost") {
		parsed.registry, text = first, rest
	}
	text, parsed.tag, _ = strings.Cut(text, ":")
	parsed.publisher, parsed.repository = path.Dir(text), path.Base(text)
	return parsed
}

func (r reference) lenient() bool {
	return semver.IsValid(r.tag) && semver.Compare(semver.MajorMinor(r.tag), lenientMinor[r.repository]) <= 0
}

// doubt says why the package may behave otherwise than the built-in function of its name, if it may.
func (r reference) doubt() string {
	atHome := r.registry == "" || slices.ContainsFunc(publisherDomains, func(domain string) bool { return strings.HasSuffix(r.registry, domain) })
	newest := newestMinor[r.repository]
	switch {
	case !atHome || !slices.Contains(publishers, r.publisher):
		return "it is not from the registry and repository of " + strings.Join(publishers, " or ")
	case r.tag == "":
		return "it has no version tag"
	case semver.Canonical(r.tag) != r.tag || semver.Prerelease(r.tag) != "" ||
		semver.Compare(r.tag, oldestRelease) < 0 || semver.Compare(semver.MajorMinor(r.tag), newest) > 0:
		return fmt.Sprintf("%s is not a release from %s to %s.x", r.tag, oldestRelease, newest)
	}
	return ""
}
