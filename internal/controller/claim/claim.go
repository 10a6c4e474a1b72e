// Package claim gives each claim a composite resource (XR): the claim's spec flows to the XR, and the XR's status
// and connection Secret flow back. Call Start for each XRD that offers a claim.
//
// Tenants write claims and administrators write XRs, so nothing in a claim is trusted: an XR is a claim's only if
// the XR's own spec.claimRef says so.
package claim

import (
	"context"
	"fmt"
	"log/slog"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	finalizer    = "finalizer.apiextensions.crossplane.io"
	fieldManager = "apiextensions.crossplane.io/claim"
)

// Reasons of events.
const (
	reasonBind      = "BindCompositeResource"
	reasonConfigure = "ConfigureCompositeResource"
	reasonPropagate = "PropagateConnectionSecret"
	reasonDelete    = "DeleteCompositeResource"
)

type reconciler struct {
	definition xrd.Definition
}

// Start runs the controller of one kind of claim until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, definition xrd.Definition) (stop func()) {
	return loop.Start(ctx, client, log, Spec(definition)).Stop
}

// Spec returns the reconciler of one kind of claim.
func Spec(definition xrd.Definition) loop.Spec {
	r := reconciler{definition}
	return loop.Spec{
		Name:      "claim/" + definition.Name,
		Kind:      definition.Claim,
		Synced:    true,
		Reconcile: r.reconcile,
		Finalizer: finalizer,
		Finalize:  r.finalize,

		OwnObservedGeneration: definition.OwnObservedGeneration,
	}
}

func (r reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	ref, xr, err := r.bind(ctx, pass)
	if err != nil {
		return loop.WithReason(reasonBind, err)
	}
	if xr == nil || xr.GetDeletionTimestamp() == nil {
		if xr, err = r.configure(ctx, pass, ref, xr); err != nil {
			return loop.WithReason(reasonConfigure, err)
		}
	}
	r.mirrorStatus(pass, xr)
	ready := readiness(xr)
	if err := propagateSecret(ctx, pass, xr, ready.IsTrue()); err != nil {
		pass.SetCondition(notReady(err.Error()))
		return loop.WithReason(reasonPropagate, err)
	}
	pass.SetCondition(ready)
	return failureOf(xr)
}

// configure passes the claim on to its XR, which is nil if there is none yet, and takes back what the XR chose.
func (r reconciler) configure(ctx context.Context, pass *loop.Pass, ref kube.Ref, xr *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	push := func() error {
		// The first save stores the XR's name before the XR is made, so that no crash can lead to a second one.
		if err := pass.Save(ctx); err != nil {
			return err
		}
		applied, err := apply.Object(ctx, pass.Client, fieldManager, r.desiredComposite(pass.Object, ref.Name, xr), xr)
		if err != nil {
			if xr == nil {
				pass.SetCondition(notReady(fmt.Sprintf("%s cannot be created: %v", ref, err)))
			}
			return fmt.Errorf("cannot apply %s: %w", ref, err)
		}
		xr = applied
		return nil
	}
	// What was removed from the claim has to leave the XR before anything is taken back, or it would return.
	if err := push(); err != nil {
		return nil, err
	}
	r.takeChoices(pass.Object, xr)
	err := push()
	return xr, err
}

func (r reconciler) finalize(ctx context.Context, pass *loop.Pass) (bool, error) {
	xr, err := r.compositeToDelete(ctx, pass)
	if xr != nil && xr.GetDeletionTimestamp() == nil {
		// An XR outlives its children whatever the propagation, and this one does not wait for the garbage collector.
		xr, err = pass.Client.Delete(ctx, xr, metav1.DeletePropagationBackground)
	}
	if err != nil {
		err = fmt.Errorf("cannot delete the composite resource: %w", err)
		pass.SetCondition(crossplane.False(crossplane.TypeReady, crossplane.ReasonDeleting, err.Error()))
		return false, loop.WithReason(reasonDelete, err)
	}
	if xr != nil && text(pass.Object, "spec", "compositeDeletePolicy") == string(v1.DeleteForeground) {
		pass.SetCondition(crossplane.False(crossplane.TypeReady, crossplane.ReasonDeleting, explain("Waiting for %s to go", xr)))
		passCauseUp(pass, xr)
		return false, failureOf(xr)
	}
	if _, err := apply.ConnectionSecret(ctx, pass.Client, pass.Object, "", "", nil); err != nil {
		return false, loop.WithReason(reasonPropagate, err)
	}
	return true, nil
}

// text returns a string field, or nothing.
func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

// section returns the spec or the status, not a copy of it, and nil if there is none.
func section(object *unstructured.Unstructured, name string) map[string]any {
	fields, _ := object.Object[name].(map[string]any)
	return fields
}
