// Package substitute says what in the plane stands in for a published package, so that it need not be downloaded.
//
// Decide answers for a Provider or Function, and Version picks the version to record for a dependency.
// Nothing here reads a registry or an API server.
package substitute

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
)

// The kinds of package that may have a substitute.
const (
	KindProvider = "Provider"
	KindFunction = "Function"
)

// A Package is what Decide goes by.
type Package struct {
	Kind string
	// Reference is spec.package as it was written, before any ImageConfig.
	Reference   string
	Annotations map[string]string
	// Pulled holds spec.image of every ProviderRevision, of this package and of all others.
	Pulled []string
}

// A Decision says what answers for a package.
type Decision struct {
	// Substitute is nil if the real package is to run.
	Substitute *Substitute
	// Moving says that the real package is installed, and is to give way to the Substitute once its resources are
	// imported. Until then its revisions belong to that move: none is to be made, activated or removed.
	Moving bool
	// Lenient says that the function is a release that passed over the unknown fields of an input.
	Lenient bool
	// Doubt says why the real package runs although something of its name is built in. It follows "as".
	Doubt string
}

// Decide says what answers for a package. The error is for an annotation that cannot be obeyed.
func Decide(p Package) (Decision, error) {
	wish, wished := p.Annotations[pkg.AnnotationBuiltIn]
	s, source := Named(p.Kind, p.Reference), parse(p.Reference)
	switch {
	case wished && wish != "true" && wish != "false":
		return Decision{}, fmt.Errorf(`annotation %s is %q; write "true" or "false"`, pkg.AnnotationBuiltIn, wish)
	case s == nil && wish == "true":
		return Decision{}, fmt.Errorf("annotation %s asks for what is built in, but nothing built in is named like spec.package; remove it", pkg.AnnotationBuiltIn)
	case s == nil || wish == "false":
		return Decision{}, nil
	}
	// The packages of a cloud share their ProviderConfigs, so they are all real or none is.
	pulled := slices.IndexFunc(p.Pulled, func(image string) bool { return Named(KindProvider, image) == s })
	if doubt := s.doubt(source); !wished && doubt != "" {
		return Decision{Doubt: doubt}, nil
	}
	if !wished && pulled >= 0 {
		return Decision{Doubt: p.Pulled[pulled] + " is installed for real"}, nil
	}
	lenient := semver.IsValid(source.tag) && semver.Compare(semver.MajorMinor(source.tag), s.lenientUntil) <= 0
	return Decision{Substitute: s, Moving: pulled >= 0, Lenient: lenient}, nil
}

// String is how a package's status names its substitute.
func (s *Substitute) String() string {
	if s.Bridge != nil {
		return "terraform/" + s.Bridge.Source
	}
	return s.Name
}

// A source is the parts of a package's reference that say what it is.
type source struct{ registry, publisher, repository, tag string }

func parse(text string) source {
	var parsed source
	text, _, _ = strings.Cut(text, "@")
	if first, rest, found := strings.Cut(text, "/"); found && (strings.ContainsAny(first, ".:") || first == "localhost") {
		parsed.registry, text = first, rest
	}
	text, parsed.tag, _ = strings.Cut(text, ":")
	parsed.publisher, parsed.repository = path.Dir(text), path.Base(text)
	return parsed
}

// doubt says why a package may behave otherwise than the substitute of its name, if it may.
func (s *Substitute) doubt(source source) string {
	atHome := source.registry == "" || slices.ContainsFunc(publisherDomains, func(domain string) bool { return strings.HasSuffix(source.registry, domain) })
	switch {
	case !atHome || !slices.Contains(s.Publishers, source.publisher):
		return "it is not from the registry and repository of " + strings.Join(s.Publishers, " or ")
	case source.tag == "":
		return "it has no version tag"
	case semver.Canonical(source.tag) != source.tag || semver.Prerelease(source.tag) != "" ||
		semver.Compare(source.tag, s.Oldest) < 0 || semver.Compare(semver.MajorMinor(source.tag), semver.MajorMinor(s.Newest)) > 0:
		return fmt.Sprintf("%s is not a release from %s to %s.x", source.tag, s.Oldest, semver.MajorMinor(s.Newest))
	}
	return ""
}
