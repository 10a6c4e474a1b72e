// Package move takes the resources of a provider that runs for real into its substitute.
//
// Find gathers what there is to move, and Advance takes the next steps: check every resource, stop the provider,
// check again and import, and take the CRDs. It keeps nothing in memory, so a restart at any point goes on from there.
// Until the import, a refusal leaves the real provider running as it was.
package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/internal/rbac"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// annotationStopped is on a revision that a move has made inactive.
const annotationStopped = "monoplane.dev/stopped-for-move"

// BySubstitute finds CRDs and ManagedResourceDefinitions by the name of the substitute that has their API group.
var BySubstitute = &kube.Index{Values: func(definition *unstructured.Unstructured) []string {
	if s := substitute.ForGroup(function.Field[string](definition.Object, "spec", "group")); s != nil {
		return []string{s.Name}
	}
	return nil
}}

// A Move is what a substitute's real packages still have.
type Move struct {
	client    *kube.Client
	namespace string

	// Revisions are all those of the real packages.
	Revisions         []*unstructured.Unstructured
	crds, definitions []*unstructured.Unstructured
}

// Find returns the move into a substitute, for a plane that keeps its state in a namespace.
func Find(ctx context.Context, client *kube.Client, namespace string, s *substitute.Substitute) (*Move, error) {
	revisions, err := client.List(ctx, pkg.ProviderRevisionGroupVersionKind, "", nil)
	if err != nil {
		return nil, err
	}
	m := &Move{client: client, namespace: namespace, Revisions: slices.DeleteFunc(revisions, func(revision *unstructured.Unstructured) bool {
		return substitute.Named(substitute.KindProvider, function.Field[string](revision.Object, "spec", "image")) != s
	})}
	crds, err := client.ListByIndex(ctx, kube.CRDKind, BySubstitute, s.Name)
	if err != nil {
		return nil, err
	}
	definitions, err := client.ListByIndex(ctx, v1alpha1.ManagedResourceDefinitionGroupVersionKind, BySubstitute, s.Name)
	if err != nil {
		return nil, err
	}
	for _, object := range append(slices.DeleteFunc(crds, custody.Ours), definitions...) {
		owner, err := custody.Revision(ctx, client, object)
		switch isCRD := object.GroupVersionKind() == kube.CRDKind; {
		case err != nil:
			return nil, err
		case owner != "" && !slices.ContainsFunc(m.Revisions, func(revision *unstructured.Unstructured) bool { return revision.GetName() == owner }):
		case !isCRD:
			m.definitions = append(m.definitions, object)
		case custody.Owner(object) != nil || custody.IsManaged(object) || isConfig(object) ||
			custody.Has(object, custody.AnnotationImported) || custody.Has(object, custody.AnnotationYielded):
			m.crds = append(m.crds, object)
		}
	}
	return m, nil
}

func isConfig(definition *unstructured.Unstructured) bool {
	return slices.Contains([]string{crd.KindConfig, crd.KindClusterConfig, crd.KindUsage}, custody.StoredKind(definition).Kind)
}

// Done reports whether nothing is left to move.
func (m *Move) Done() bool { return len(m.Revisions)+len(m.crds)+len(m.definitions) == 0 }

// A Refusal says which objects stand in the way.
type Refusal struct {
	// Late says that it came after the real provider had been stopped.
	Late  bool
	cause error
}

func (r *Refusal) Error() string { return r.cause.Error() }

// Advance goes as far as it can, and says what it waits for. Call it on what Find returns, until that is Done.
func (m *Move) Advance(ctx context.Context, to Successor) (awaited string, err error) {
	if slices.ContainsFunc(m.Revisions, isActive) {
		if err := m.check(ctx, to, false); err != nil {
			return "", &Refusal{cause: err}
		}
		return "Every resource passed the check; stopping the provider", m.setActive(ctx, false)
	}
	for _, revision := range m.Revisions {
		said := crossplane.ConditionOf(revision.Object, pkg.TypeRuntimeHealthy)
		if revision.GetDeletionTimestamp() == nil && (said.Reason != runner.ReasonStopped || said.ObservedGeneration != revision.GetGeneration()) {
			return fmt.Sprintf("Waiting for %s to stop", kube.RefOf(revision)), nil
		}
		// The import must not pass by rights that the substitute's account is about to lose.
		binding, err := m.client.Get(ctx, kube.Ref{Kind: rbac.BindingKind, Name: rbac.RevisionBinding(revision.GetName(), "", nil).Name})
		if err != nil || revision.GetDeletionTimestamp() == nil && binding != nil && binding.Object["subjects"] != nil {
			return fmt.Sprintf("Waiting for %s to lose its rights", kube.RefOf(revision)), err
		}
	}
	if !slices.ContainsFunc(m.crds, func(stored *unstructured.Unstructured) bool { return !custody.Has(stored, custody.AnnotationImported) }) {
		return "Every resource is imported; taking over the CRDs", m.takeOver(ctx, to)
	}
	// The provider may have changed things until the moment that it stopped.
	if err := m.check(ctx, to, true); err != nil {
		return "", &Refusal{cause: err, Late: len(m.Revisions) > 0}
	}
	for _, stored := range m.crds {
		err = errors.Join(err, custody.Annotate(ctx, m.client, stored, map[string]any{custody.AnnotationImported: "true"}))
	}
	return "Every resource is imported", err
}

// Undo starts again the revisions that the move has stopped.
func (m *Move) Undo(ctx context.Context) error { return m.setActive(ctx, true) }

func isActive(revision *unstructured.Unstructured) bool {
	return function.Field[string](revision.Object, "spec", "desiredState") == pkg.StateActive
}

func (m *Move) setActive(ctx context.Context, active bool) error {
	for _, revision := range m.Revisions {
		var mark any
		spec := map[string]any{}
		switch {
		case revision.GetDeletionTimestamp() != nil:
			continue
		case !active && isActive(revision):
			mark, spec["desiredState"] = "true", pkg.StateInactive
		case !active || !custody.Has(revision, annotationStopped):
			continue
		case !slices.ContainsFunc(m.Revisions, func(other *unstructured.Unstructured) bool {
			return isActive(other) && other.GetLabels()[pkg.LabelPackage] == revision.GetLabels()[pkg.LabelPackage]
		}):
			spec["desiredState"] = pkg.StateActive
		}
		if _, err := m.client.Patch(ctx, kube.RefOf(revision), map[string]any{
			"metadata": map[string]any{"resourceVersion": revision.GetResourceVersion(), "annotations": map[string]any{annotationStopped: mark}}, "spec": spec,
		}); err != nil {
			return err
		}
	}
	return nil
}
