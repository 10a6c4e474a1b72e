// Package approval finishes the Approvals that are no longer wanted, removes old ones, and puts ApprovalPolicies in force.
//
// It lets nothing through: whoever makes a change reads the Approval itself.
package approval

import (
	"context"
	"log/slog"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	// DefaultRetention is how long a finished Approval that somebody decided on is kept.
	DefaultRetention = 30 * 24 * time.Hour
	// undecidedRetention is for one that nobody did, which records nothing.
	undecidedRetention = time.Hour
	// A request that admission refused lapses unless it is made again in time. Once let through, it may be retried briefly.
	requestLife = 24 * time.Hour
	retryGrace  = time.Minute
)

// Start runs the controllers until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, gate *approval.Gate, retention time.Duration, webhooks Webhooks) (stop func()) {
	r := &reconciler{gate: gate, retention: retention}
	approvals := loop.Start(ctx, client, log, loop.Spec{Name: "approval", Kind: api.ApprovalGroupVersionKind, Reconcile: r.reconcile})
	gate.OnRelease(func(name string) { approvals.Wake("", name) })
	hook := &webhook{Webhooks: webhooks}
	policies := loop.Start(ctx, client, log, loop.Spec{
		Name: "approvalpolicy", Kind: api.PolicyGroupVersionKind, Reconcile: hook.reconcile, Finalizer: finalizer, Finalize: hook.finalize,
	})
	return func() {
		approvals.Stop()
		policies.Stop()
	}
}

type reconciler struct {
	gate      *approval.Gate
	retention time.Duration
}

func (r *reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	a, err := kube.Decode[api.Approval](pass.Stored())
	if err != nil {
		return loop.Waiting(err)
	}
	if !a.Open() {
		return r.expire(ctx, pass, a)
	}
	wanted, err := r.isWanted(ctx, pass, a)
	switch {
	case err != nil:
	case !wanted:
		err = approval.Finish(ctx, pass.Client.Untracked(), a, ending(a))
	case a.Phase() != a.Status.Phase:
		status := a.Status
		status.Phase = a.Phase()
		_, err = approval.SetStatus(ctx, pass.Client.Untracked(), a, status)
	}
	return err
}

func (r *reconciler) isWanted(ctx context.Context, pass *loop.Pass, a *api.Approval) (bool, error) {
	byAdmission := a.Spec.RequestedBy != ""
	if byAdmission && isPast(pass, lapseOf(a)) {
		return false, nil
	}
	for _, change := range a.Spec.Changes {
		holder := change.Holder()
		if r.gate.Released(a, holder.UID) {
			continue
		}
		// A managed or composite resource that is being deleted may well wait for this very Approval.
		live, deleted, err := approval.Find(ctx, pass.Client, holder)
		if err != nil || live != nil && (!deleted || !byAdmission && a.Spec.Brake == "") {
			return true, err
		}
	}
	return false, nil
}

func lapseOf(a *api.Approval) time.Time {
	switch {
	case a.Status.StartedAt != nil && a.Spec.Changes[0].Action != api.Delete:
		return a.Status.StartedAt.Add(retryGrace)
	case len(a.Spec.Decisions) > 0:
		return a.Decision().At.Add(requestLife)
	}
	return a.CreationTimestamp.Add(requestLife)
}

// isPast asks for a pass at the time, if that is still to come.
func isPast(pass *loop.Pass, at time.Time) bool {
	remaining := time.Until(at)
	pass.After(remaining)
	return remaining <= 0
}

func ending(a *api.Approval) api.Phase {
	switch phase := a.Phase(); {
	case phase == api.Rejected:
		return api.Rejected
	case phase != api.Applying:
		return api.Withdrawn
	case approval.Resumable(a):
		return api.Applied
	}
	return api.Interrupted
}

func (r *reconciler) expire(ctx context.Context, pass *loop.Pass, a *api.Approval) error {
	r.gate.Forget(a)
	kept := r.retention
	if len(a.Spec.Decisions) == 0 {
		kept = min(kept, undecidedRetention)
	}
	if !isPast(pass, a.Status.FinishedAt.Add(kept)) {
		return nil
	}
	_, err := pass.Client.Untracked().Delete(ctx, pass.Stored(), metav1.DeletePropagationBackground)
	return err
}
