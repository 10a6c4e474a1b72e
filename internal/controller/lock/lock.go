// Package lock keeps the Lock, which lists the installed packages, and installs what they depend on.
//
// Its controller is the Lock's only writer. A repository has one entry, so the Lock also settles which of two
// packages is the first. Other controllers ask through Ensure, CheckUnique and Dependencies.
package lock

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/imageconfig"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/solve"
	"github.com/monoplane/monoplane/internal/xpkg"
)

var ref = kube.Ref{Kind: v1beta1.LockGroupVersionKind, Name: v1beta1.LockName}

// Ensure makes the Lock if there is none. It is first needed by the first package.
func Ensure(ctx context.Context, client *kube.Client) error {
	_, err := read(ctx, client)
	return err
}

func read(ctx context.Context, client *kube.Client) (*v1beta1.Lock, error) {
	object, err := client.Get(ctx, ref)
	if object == nil && err == nil {
		if object, err = client.Create(ctx, ref.Empty()); apierrors.IsAlreadyExists(err) {
			return &v1beta1.Lock{}, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get the Lock: %w", err)
	}
	return kube.Decode[v1beta1.Lock](object)
}

// A DuplicateError says that another package has the same repository.
type DuplicateError struct{ first v1beta1.LockPackage }

func (e DuplicateError) Error() string {
	return fmt.Sprintf("%s is already installed as %s %s; change the version there, and delete this one", e.first.Source, e.first.Kind, e.first.InstalledAs)
}

// CheckUnique returns a DuplicateError if a reference's repository is installed as another package than this one.
func CheckUnique(ctx context.Context, client *kube.Client, installed *unstructured.Unstructured, reference string) error {
	lock, err := read(ctx, client)
	if err != nil {
		return err
	}
	source := sourceOf(reference)
	for _, entry := range lock.Packages {
		// A Function that runs nothing of its own has no revision, and is in nobody's way.
		harmless := entry.Kind == pkg.FunctionGroupVersionKind.Kind && entry.Name == entry.InstalledAs
		if entry.Source == source && entry.InstalledAs != "" && !harmless && (entry.Kind != installed.GetKind() || entry.InstalledAs != installed.GetName()) {
			return DuplicateError{entry}
		}
	}
	return nil
}

// Dependencies reports on what a revision needs. Listed is false until the Lock has the revision.
func Dependencies(ctx context.Context, client *kube.Client, revision *unstructured.Unstructured) (report solve.Report, listed bool, err error) {
	lock, err := read(ctx, client)
	if err != nil {
		return report, false, err
	}
	i := slices.IndexFunc(lock.Packages, func(entry v1beta1.LockPackage) bool {
		return entry.Name == revision.GetName() && entry.Kind+"Revision" == revision.GetKind()
	})
	if i < 0 {
		return report, false, nil
	}
	source := lock.Packages[i].Source
	if report = solve.Check(installedIn(lock.Packages), source); report.Err == nil {
		return report, true, nil
	}
	// The Lock's controller knows why it cannot install what is missing.
	for _, condition := range lock.Status.Conditions {
		for line := range strings.Lines(condition.Message) {
			if cause, found := strings.CutPrefix(line, source+": "); found {
				report.Err = fmt.Errorf("cannot resolve the dependencies: %s", strings.TrimSpace(cause))
			}
		}
	}
	return report, true, nil
}

// PulledProviders returns the images of all ProviderRevisions, which have a say in what is substituted.
func PulledProviders(ctx context.Context, client *kube.Client) ([]string, error) {
	revisions, err := client.List(ctx, pkg.ProviderRevisionGroupVersionKind, "", nil)
	images := make([]string, len(revisions))
	for i, revision := range revisions {
		images[i], _, _ = unstructured.NestedString(revision.Object, "spec", "image")
	}
	return images, err
}

func sourceOf(reference string) string {
	source, _, _ := imageconfig.Split(reference)
	return source
}

// nameFor is what a dependency is installed as, and so what Compositions call a Function by.
func nameFor(source string) string {
	_, path, _ := strings.Cut(source, "/")
	return xpkg.ObjectName(path)
}

// installedIn returns the Lock's entries as the solver takes them.
func installedIn(entries []v1beta1.LockPackage) []solve.Package {
	installed := make([]solve.Package, len(entries))
	for i, entry := range entries {
		installed[i] = solve.Package{Kind: entry.Kind, Source: entry.Source, Tag: entry.Version}
		if strings.Contains(entry.Version, ":") {
			installed[i].Tag, installed[i].Digest = entry.ResolvedVersion, entry.Version
		}
		for _, d := range entry.Dependencies {
			installed[i].Dependencies = append(installed[i].Dependencies, dependencyOn(entries, cmp.Or(d.Kind, d.Type), d.Package, d.Constraints))
		}
	}
	return installed
}

// dependencyOn lets a substitute meet a need for the same repository path at another registry. Publishers push to
// several, and both would be installed under one name.
func dependencyOn(entries []v1beta1.LockPackage, kind, repository, constraint string) solve.Dependency {
	d := solve.Dependency{Kind: kind, Source: sourceOf(repository), Constraint: constraint}
	if slices.ContainsFunc(entries, func(entry v1beta1.LockPackage) bool { return entry.Source == d.Source }) || !isSubstituted(d) {
		return d
	}
	for _, entry := range entries {
		if entry.Kind == kind && entry.Name == entry.InstalledAs && nameFor(entry.Source) == nameFor(d.Source) {
			d.Source = entry.Source
			break
		}
	}
	return d
}
