package install

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// mostListed is how many versions an error names.
const mostListed = 8

// versionPattern also keeps what a server calls a version safe to put in a path.
var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)

// A Constraint says which versions will do. The zero value allows all but prereleases.
type Constraint struct {
	text  string
	parts version.Constraints
}

// ParseConstraint reads a version or Terraform's constraints, such as "~> 6.0, != 6.2.0". The text may be empty.
func ParseConstraint(text string) (Constraint, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Constraint{}, nil
	}
	parts, err := version.NewConstraint(text)
	if err != nil {
		return Constraint{}, fmt.Errorf("%q is not a version or a constraint: write one such as 6.46.0, ~> 6.46 or >= 6.0, < 7.0", text)
	}
	return Constraint{text: text, parts: parts}, nil
}

// Allows reports whether a version meets the constraint.
func (c Constraint) Allows(text string) bool {
	parsed := parseVersion(text)
	return parsed != nil && c.parts.Check(parsed) && (parsed.Prerelease() == "" || len(c.parts) > 0)
}

func parseVersion(text string) *version.Version {
	parsed, err := version.NewVersion(text)
	if err != nil || !versionPattern.MatchString(text) {
		return nil
	}
	return parsed
}

// releases maps each version to its platforms, which are nil if the supplier does not list them.
type releases map[string][]string

// choose returns the newest version that is allowed and built for this platform.
func (r releases) choose(wanted Constraint) (string, error) {
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(text string) bool { return parseVersion(text) == nil })
	slices.SortStableFunc(all, func(a, b string) int { return parseVersion(b).Compare(parseVersion(a)) })
	allowed := slices.DeleteFunc(slices.Clone(all), func(text string) bool { return !wanted.Allows(text) })
	for _, candidate := range allowed {
		if r[candidate] == nil || slices.Contains(r[candidate], Platform) {
			return candidate, nil
		}
	}
	switch {
	case len(allowed) > 0:
		return "", fmt.Errorf("version %s: %w", allowed[0], notBuiltHere(r[allowed[0]]))
	case len(all) == 0:
		return "", errors.New("there is no release")
	case len(all) > mostListed:
		all = append(all[:mostListed], fmt.Sprintf("%d older", len(all)-mostListed))
	}
	if wanted.text == "" {
		return "", fmt.Errorf("there are only prereleases, which must be asked for by name: %s", strings.Join(all, ", "))
	}
	return "", fmt.Errorf("no version matches %q; available: %s", wanted.text, strings.Join(all, ", "))
}

func notBuiltHere(platforms []string) error {
	return fmt.Errorf("it is not built for %s, only for: %s", Platform, strings.Join(slices.Compact(slices.Sorted(slices.Values(platforms))), ", "))
}
