package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/provider/workspace"
	"github.com/monoplane/monoplane/internal/state"
)

var errOnlyState = errors.New("the package would not find its state and would make everything again")

// checkWorkspaces fails with errOnlyState if the plane has, or may have, the only copy of a Workspace's state.
func (c *Controller) checkWorkspaces(ctx context.Context, client *kube.Client, crds []*unstructured.Unstructured) error {
	workspaces, err := custody.Resources(ctx, client, slices.DeleteFunc(slices.Clone(crds), func(stored *unstructured.Unstructured) bool {
		return custody.StoredKind(stored).Kind != "Workspace" || stored.GetLabels()[v1alpha1.LabelProviderType] != "" || custody.Owner(stored) != nil
	}))
	if err != nil {
		return err
	}
	store := state.Store{Client: client, Namespace: c.Namespace}
	for _, object := range workspaces {
		switch record, err := store.Load(ctx, state.KeyOf(kube.RefOf(object))); {
		case err != nil:
			return err
		case workspace.HoldsState(record.Private):
			return fmt.Errorf("%s has no backend, so %w: keep the built-in provider", kube.RefOf(object), errOnlyState)
		case record.Phase == state.Creating && len(record.Private) == 0:
			return fmt.Errorf("the first run of %s has not ended, and without a backend %w: wait for it", kube.RefOf(object), errOnlyState)
		}
	}
	return nil
}

// recheckWorkspaces is for a provider that has stopped, whose last runs may have stored a state since the check.
// If so, it gets its CRDs back: nothing else can manage that Workspace.
func (c *Controller) recheckWorkspaces(ctx context.Context, client *kube.Client, h *holder) error {
	refusal := c.checkWorkspaces(ctx, client, h.crds)
	if !errors.Is(refusal, errOnlyState) {
		return refusal
	}
	for _, before := range h.crds {
		stored, err := client.Get(ctx, kube.RefOf(before))
		if stored != nil && custody.Has(stored, custody.AnnotationYielded) && custody.Owner(stored) == nil {
			err = custody.Annotate(ctx, client, stored, map[string]any{custody.AnnotationDigest: custody.DigestOutdated, custody.AnnotationYielded: nil})
		}
		if err != nil {
			return err
		}
	}
	return refusal
}
