package handover

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
)

// ownConditions are those that the plane writes and a package's provider does not.
var ownConditions = []string{crossplane.TypeReconciling, crossplane.TypeStalled, cause.TypeBlocked, approval.TypeApproved}

// withdrawReports takes out of each status what nobody is going to keep up to date, and what would have Flux and
// Argo CD wait for ever. It is for the kinds that a stopped provider has given up, and no package has yet.
func (c *Controller) withdrawReports(ctx context.Context, client *kube.Client, h *holder) error {
	var names []string
	for _, stored := range h.crds {
		names = append(names, stored.GetName())
	}
	crds, err := existing(ctx, client, names) // The holder's are from before the mark.
	if err != nil {
		return err
	}
	client = client.Untracked()
	objects, err := custody.Objects(ctx, client, slices.DeleteFunc(crds, func(stored *unstructured.Unstructured) bool {
		return !custody.Has(stored, custody.AnnotationYielded) || custody.Owner(stored) != nil
	}))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if object = object.DeepCopy(); !withdrawReport(object) {
			continue
		}
		switch _, err := client.UpdateStatus(ctx, object); {
		case apierrors.IsInvalid(err), apierrors.IsForbidden(err):
			// Waiting would leave all the others with no provider.
			c.Log.Warn("cannot clear the status of an object that goes to a package", "object", kube.RefOf(object).String(), "error", err)
		case err != nil && !apierrors.IsNotFound(err):
			return fmt.Errorf("cannot hand over %s: %w", kube.RefOf(object), err)
		}
	}
	return nil
}

func withdrawReport(object *unstructured.Unstructured) (changed bool) {
	status, _ := object.Object["status"].(map[string]any)
	_, changed = status[crossplane.FieldObservedGeneration]
	delete(status, crossplane.FieldObservedGeneration)
	conditions, _ := status["conditions"].([]any)
	kept := slices.DeleteFunc(conditions, func(item any) bool {
		fields, _ := item.(map[string]any)
		conditionType, _ := fields["type"].(string)
		return slices.Contains(ownConditions, conditionType)
	})
	if len(kept) < len(conditions) {
		status["conditions"], changed = kept, true
	}
	return changed
}
