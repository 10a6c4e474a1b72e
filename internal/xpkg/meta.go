package xpkg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
)

const (
	metaGroup = "meta.pkg.crossplane.io"
	// APIVersion is that of the Provider, Configuration and Function objects that install packages.
	APIVersion = "pkg.crossplane.io/v1"
	// MaxDependencies bounds spec.dependsOn.
	MaxDependencies = 500
)

var metaVersions = map[Kind][]string{Provider: {"v1", "v1alpha1"}, Configuration: {"v1", "v1alpha1"}, Function: {"v1", "v1beta1"}}

// Meta is what a package says about itself.
type Meta struct {
	Kind                Kind
	Name                string
	Labels, Annotations map[string]string
	// Constraint is spec.crossplane.version. It is empty, or valid.
	Constraint string
	// Capabilities are spelled as in the package. A Function that lists none has pkg.CapabilityComposition.
	Capabilities []string
	Dependencies []Dependency
	// Image is the image to run, where an older package names one other than its own.
	Image string
}

// A Dependency is a package that another needs, whichever way it was spelled.
type Dependency struct {
	// APIVersion and Kind are those of the object that installs it.
	APIVersion string `json:"apiVersion"`
	Kind       Kind   `json:"kind"`
	// Package is a repository, as written.
	Package string `json:"package"`
	// Version is a valid semantic version constraint, or a digest.
	Version string `json:"version"`
}

// Has reports whether the package has a capability.
func (m Meta) Has(capability string) bool { return HasCapability(m.Capabilities, capability) }

// HasCapability reports whether a list has a capability, whatever its case and punctuation.
func HasCapability(capabilities []string, wanted string) bool {
	return slices.ContainsFunc(capabilities, func(capability string) bool { return bare(capability) == bare(wanted) })
}

func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// CheckConstraint fails if the package does not accept crossplane.Version.
func (m Meta) CheckConstraint() error {
	if m.Constraint == "" {
		return nil
	}
	if constraint, err := semver.NewConstraint(m.Constraint); err != nil || !constraint.Check(semver.MustParse(crossplane.Version)) {
		return fmt.Errorf("the package needs Crossplane %s, and Monoplane serves the APIs of %s: choose another version of it, or set spec.ignoreCrossplaneConstraints",
			m.Constraint, crossplane.Version)
	}
	return nil
}

type writtenMeta struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Crossplane struct {
			Version string `json:"version"`
		} `json:"crossplane"`
		Capabilities []string            `json:"capabilities"`
		DependsOn    []writtenDependency `json:"dependsOn"`
		Image        string              `json:"image"`
		Controller   struct {
			Image string `json:"image"`
		} `json:"controller"`
	} `json:"spec"`
}

type writtenDependency struct {
	Dependency
	Provider      string `json:"provider"`
	Configuration string `json:"configuration"`
	Function      string `json:"function"`
}

func parseMeta(object *unstructured.Unstructured) (Meta, error) {
	kind := Kind(object.GetKind())
	if !slices.Contains(metaVersions[kind], object.GroupVersionKind().Version) {
		return Meta{}, fmt.Errorf("%s of %s is not package metadata: use a Provider, Configuration or Function of %s/v1", kind, object.GetAPIVersion(), metaGroup)
	}
	var written writtenMeta
	encoded, err := json.Marshal(object.Object)
	if err == nil {
		err = json.Unmarshal(encoded, &written)
	}
	if err != nil {
		return Meta{}, fmt.Errorf("a field of the %s has the wrong type (a version such as 1.2 needs quotes): %w", kind, err)
	}
	spec := written.Spec
	meta := Meta{
		Kind: kind, Name: written.Metadata.Name, Labels: written.Metadata.Labels, Annotations: written.Metadata.Annotations,
		Constraint: spec.Crossplane.Version, Capabilities: spec.Capabilities, Image: cmp.Or(spec.Image, spec.Controller.Image),
	}
	if kind == Function && len(meta.Capabilities) == 0 {
		meta.Capabilities = []string{pkg.CapabilityComposition}
	}
	if _, err := semver.NewConstraint(meta.Constraint); meta.Constraint != "" && err != nil {
		return Meta{}, fmt.Errorf("spec.crossplane.version %q is not a constraint, such as >=v2.0.0", meta.Constraint)
	}
	if len(spec.DependsOn) > MaxDependencies {
		return Meta{}, fmt.Errorf("spec.dependsOn has more than %d entries", MaxDependencies)
	}
	for i, entry := range spec.DependsOn {
		dependency, err := entry.normalised()
		if err != nil {
			return Meta{}, fmt.Errorf("spec.dependsOn[%d]: %w", i, err)
		}
		meta.Dependencies = append(meta.Dependencies, dependency)
	}
	return meta, nil
}

func (w writtenDependency) normalised() (Dependency, error) {
	dependency := w.Dependency
	// Packages that serve old and new planes alike use both spellings in one entry, and the newer counts.
	if w.Package == "" {
		for kind, repository := range map[Kind]string{Provider: w.Provider, Configuration: w.Configuration, Function: w.Function} {
			if repository == "" {
				continue
			}
			if dependency.Package != "" {
				return Dependency{}, errors.New("it names several packages: give each an entry of its own")
			}
			dependency = Dependency{APIVersion: APIVersion, Kind: kind, Package: repository, Version: w.Version}
		}
	}
	if dependency.Package == "" || metaVersions[dependency.Kind] == nil || !strings.HasPrefix(dependency.APIVersion, "pkg.crossplane.io/") {
		return Dependency{}, fmt.Errorf("it needs package, apiVersion (%s) and kind (Provider, Configuration or Function)", APIVersion)
	}
	if _, err := ParseReference(dependency.Package); err != nil {
		return Dependency{}, err
	}
	_, notDigest := v1.NewHash(dependency.Version)
	if _, err := semver.NewConstraint(dependency.Version); dependency.Version == "" || err != nil && notDigest != nil {
		return Dependency{}, fmt.Errorf("version %q is neither a constraint, such as >=v1.0.0, nor a digest", dependency.Version)
	}
	return dependency, nil
}
