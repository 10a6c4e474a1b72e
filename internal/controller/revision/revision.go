// Package revision keeps a CompositionRevision for each state that a Composition has been in, and says on
// each revision whether its pipeline can run. Call Start once.
package revision

import (
	"context"
	"fmt"
	"log/slog"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// Start runs the controllers until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, check Check) (stop func()) {
	compositions := loop.Start(ctx, client, log, Spec())
	revisions := loop.Start(ctx, client, log, loop.Spec{Name: "revision", Kind: v1.CompositionRevisionGroupVersionKind, Reconcile: check.report})
	return func() {
		compositions.Stop()
		revisions.Stop()
	}
}

// Spec returns the reconciler of Compositions, which makes their revisions.
func Spec() loop.Spec {
	return loop.Spec{Name: "composition", Kind: v1.CompositionGroupVersionKind, Reconcile: reconcile}
}

// reconcile makes the revision with the highest number the one that matches the Composition.
func reconcile(ctx context.Context, pass *loop.Pass) error {
	wanted, err := snapshotOf(pass.Object)
	if err != nil {
		return err
	}
	revisions, err := adoptRevisions(ctx, pass)
	if err != nil {
		return err
	}
	current, highestOther := wanted.findIn(revisions)
	if current == nil && !pass.Client.IsDraft() {
		// A restore brings the revisions a moment before their Composition, and their watch may be the slower one.
		selector := crossplane.LabelCompositionName + "=" + v1.CompositionNameLabel(pass.Object.GetName())
		if _, err := pass.Client.CatchUp(ctx, v1.CompositionRevisionGroupVersionKind, selector); err != nil {
			return err
		}
		if revisions, err = adoptRevisions(ctx, pass); err != nil {
			return err
		}
		current, highestOther = wanted.findIn(revisions)
	}
	switch {
	case current == nil:
		return create(ctx, pass, wanted, highestOther+1)
	case numberOf(current) <= highestOther:
		return renumber(ctx, pass, current, highestOther+1)
	}
	return nil
}

// adoptRevisions returns the Composition's revisions. They are known by their label, which a restore keeps.
func adoptRevisions(ctx context.Context, pass *loop.Pass) ([]*unstructured.Unstructured, error) {
	revisions, err := pass.Client.List(ctx, v1.CompositionRevisionGroupVersionKind, "",
		map[string]string{crossplane.LabelCompositionName: v1.CompositionNameLabel(pass.Object.GetName())})
	if err != nil {
		return nil, err
	}
	for i, revision := range revisions {
		controller := metav1.GetControllerOf(revision)
		if controller != nil && (controller.Kind != pass.Object.GetKind() || controller.Name != pass.Object.GetName()) {
			return nil, loop.Waiting(fmt.Errorf("%s is labelled as a revision of this Composition, but belongs to %s %s: correct its label %s",
				kube.RefOf(revision), controller.Kind, controller.Name, crossplane.LabelCompositionName))
		}
		if revisions[i], err = pass.Client.Adopt(ctx, revision, pass.Object); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

func create(ctx context.Context, pass *loop.Pass, wanted snapshot, number int64) error {
	revision := wanted.revision(number, shortHash)
	namesake, err := pass.Client.Get(ctx, kube.RefOf(revision))
	if err != nil {
		return err
	}
	if namesake != nil {
		revision = wanted.revision(number, longHash)
	}
	if _, err := pass.Client.Create(ctx, revision); err != nil {
		return fmt.Errorf("cannot create %s: %w", kube.RefOf(revision), err)
	}
	return nil
}

func renumber(ctx context.Context, pass *loop.Pass, revision *unstructured.Unstructured, number int64) error {
	_, err := pass.Client.Patch(ctx, kube.RefOf(revision), map[string]any{
		"metadata": map[string]any{"resourceVersion": revision.GetResourceVersion()},
		"spec":     map[string]any{"revision": number},
	})
	if err != nil {
		return fmt.Errorf("cannot renumber %s: %w", kube.RefOf(revision), err)
	}
	return nil
}
