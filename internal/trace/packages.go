package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	pkgv1beta1 "github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

var lockName = cause.Named(pkgv1beta1.LockGroupVersionKind, "", pkgv1beta1.LockName)

// IsPackage reports whether an object is a Provider, Configuration or Function.
func IsPackage(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(pkg.Kinds(), func(kind schema.GroupVersionKind) bool { return isA(object, kind) })
}

// IsRevision reports whether an object is a revision of a package.
func IsRevision(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(pkg.Kinds(), func(kind schema.GroupVersionKind) bool { return isA(object, pkg.RevisionKindOf(kind)) })
}

func isA(object *unstructured.Unstructured, kind schema.GroupVersionKind) bool {
	return object.GroupVersionKind().GroupKind() == kind.GroupKind()
}

// ImageOf returns the repository of a package or revision, and its tag or else its digest.
func ImageOf(object *unstructured.Unstructured) (repository, version string) {
	repository, version, _ = strings.Cut(cmp.Or(text(object, "spec", "package"), text(object, "spec", "image")), "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:]
	}
	return repository, version
}

func (b *branches) belowPackage(ctx context.Context, installed *unstructured.Unstructured) []*Node {
	var children []*Node
	if name := text(installed, "spec", "runtimeConfigRef", "name"); name != "" && b.options.RuntimeConfigs {
		children = append(children, &Node{Object: stub(cause.Named(pkgv1beta1.DeploymentRuntimeConfigGroupVersionKind, "", name)), unread: true})
	}
	if b.options.Revisions != None {
		children = append(children, b.revisions(ctx, installed)...)
	}
	if b.options.Dependencies != None {
		children = append(children, b.dependencies(ctx, installed)...)
	}
	return children
}

func unreadable(name cause.Object, err error) []*Node {
	return []*Node{{Object: stub(name), Error: asStatus(err)}}
}

func (b *branches) revisions(ctx context.Context, installed *unstructured.Unstructured) []*Node {
	kind := pkg.RevisionKindOf(installed.GroupVersionKind())
	revisions, err := b.source.List(ctx, kind, "", pkg.LabelPackage+"="+installed.GetName())
	if err != nil {
		return unreadable(cause.Named(kind, "", text(installed, "status", "currentRevision")), err)
	}
	slices.SortFunc(revisions, byRevision)
	var nodes []*Node
	for _, revision := range revisions {
		if b.options.Revisions == All || text(revision, "spec", "desiredState") == "Active" {
			nodes = append(nodes, &Node{Object: revision})
		}
	}
	return nodes
}

func byRevision(a, b *unstructured.Unstructured) int {
	return cmp.Compare(function.Field[int64](a.Object, "spec", "revision"), function.Field[int64](b.Object, "spec", "revision"))
}

func (b *branches) dependencies(ctx context.Context, installed *unstructured.Unstructured) []*Node {
	stored, err := b.source.Get(ctx, lockName)
	var lock *pkgv1beta1.Lock
	if err == nil {
		lock, err = kube.Decode[pkgv1beta1.Lock](stored)
	}
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return unreadable(lockName, err)
	}
	var nodes []*Node
	for _, entry := range lock.Packages {
		if cmp.Or(entry.Kind, entry.Type) != installed.GetKind() || entry.InstalledAs != installed.GetName() && entry.Name != text(installed, "status", "currentRevision") {
			continue
		}
		for _, dependency := range entry.Dependencies {
			if b.options.Dependencies == All || !b.shown[dependency.Package] {
				b.shown[dependency.Package] = true
				nodes = append(nodes, b.dependency(ctx, lock, dependency))
			}
		}
	}
	return nodes
}

// dependency looks beyond the Lock, which lacks a package until it has been pulled.
func (b *branches) dependency(ctx context.Context, lock *pkgv1beta1.Lock, wanted pkgv1beta1.Dependency) *Node {
	for _, entry := range lock.Packages {
		if entry.Source == wanted.Package && entry.InstalledAs != "" {
			return &Node{Object: stub(cause.Named(pkg.GroupVersion.WithKind(cmp.Or(entry.Kind, entry.Type)), "", entry.InstalledAs)), unread: true}
		}
	}
	kind := pkg.GroupVersion.WithKind(cmp.Or(wanted.Kind, wanted.Type))
	candidates, err := b.source.List(ctx, kind, "", "")
	for _, candidate := range candidates {
		if repository, _ := ImageOf(candidate); repository == wanted.Package {
			return &Node{Object: candidate}
		}
	}
	if err == nil {
		err = &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Reason: metav1.StatusReasonNotFound, Message: "no version " + wanted.Constraints + " is installed"}}
	}
	return unreadable(cause.Named(kind, "", wanted.Package), err)[0]
}
