package loop

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// finishTimeout bounds the writes that end a pass, which go ahead even if the loop is stopping.
const finishTimeout = 30 * time.Second

func (p *Pass) run(ctx context.Context) error {
	spec := p.loop.spec
	deleted := p.Object.GetDeletionTimestamp() != nil
	finalized := slices.Contains(p.Object.GetFinalizers(), spec.Finalizer)

	if spec.Pausable && p.Object.GetAnnotations()[crossplane.AnnotationPaused] != "true" {
		p.RemoveCondition(crossplane.TypeSynced)
	}

	var err error
	switch {
	case deleted && !finalized:
		return nil
	case (spec.Synced || spec.Pausable) && p.Object.GetAnnotations()[crossplane.AnnotationPaused] == "true":
		p.SetCondition(crossplane.False(crossplane.TypeSynced, crossplane.ReasonReconcilePaused,
			"Paused, deletion included; remove the "+crossplane.AnnotationPaused+" annotation to resume"))
	case deleted:
		err = p.safely(ctx, p.finalize)
	default:
		if spec.Finalizer != "" && !finalized {
			p.Object.SetFinalizers(append(p.Object.GetFinalizers(), spec.Finalizer))
		}
		err = p.safely(ctx, spec.Reconcile)
	}
	if err != nil && ctx.Err() != nil || IsStale(err) {
		return err
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	return p.finish(ctx, err)
}

func (p *Pass) finalize(ctx context.Context, _ *Pass) error {
	done, err := p.loop.spec.Finalize(ctx, p)
	if done && err == nil {
		p.Object.SetFinalizers(slices.DeleteFunc(p.Object.GetFinalizers(), func(name string) bool { return name == p.loop.spec.Finalizer }))
	}
	return err
}

// safely keeps one object's panic from stopping the others.
func (p *Pass) safely(ctx context.Context, step func(context.Context, *Pass) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.Log().Error("reconcile panicked", "panic", cause, "stack", string(debug.Stack()))
			p.Object, p.conditions = editable(p.stored), nil
			err = errors.New("internal error; the plane's log has the details to report")
		}
	}()
	return step(ctx, p)
}

// finish writes what the pass changed, and reports how it went.
func (p *Pass) finish(ctx context.Context, outcome error) error {
	switch err := p.Save(ctx); {
	case IsStale(err), apierrors.IsNotFound(err):
		return fmt.Errorf("%w: %w", ErrStale, err)
	case err != nil:
		outcome = err
	case p.stored.GetDeletionTimestamp() != nil && !slices.Contains(p.stored.GetFinalizers(), p.loop.spec.Finalizer):
		return outcome
	}

	p.report(outcome)
	err := p.SaveStatus(ctx)
	if kube.IsTooLarge(err) {
		err = fmt.Errorf("cannot update the status of %s: %w", p.Ref(), kube.ErrTooLarge)
	}
	if apierrors.IsInvalid(err) || errors.Is(err, kube.ErrTooLarge) {
		// The status that the reconciler made is refused, but the conditions can still say so.
		outcome, p.Object = err, editable(p.stored)
		p.report(outcome)
		err = p.SaveStatus(ctx)
	}
	if err != nil {
		return err
	}
	p.recordNotices()
	return outcome
}

func (p *Pass) report(outcome error) {
	p.verdict.final, p.verdict.outcome = true, outcome
	if outcome != nil {
		p.Warn(reasonOf(outcome), outcome.Error())
	}
	if !p.loop.spec.Synced {
		return
	}
	p.reportCause(outcome)
	switch {
	case outcome != nil:
		p.SetCondition(crossplane.False(crossplane.TypeSynced, crossplane.ReasonReconcileError, outcome.Error()))
	case p.conditionIndex(crossplane.TypeSynced) < 0:
		p.SetCondition(crossplane.True(crossplane.TypeSynced, crossplane.ReasonReconcileSuccess))
	}
	if token := p.Object.GetAnnotations()[crossplane.AnnotationReconcileRequestedAt]; token != "" && p.Condition(crossplane.TypeSynced).Reason != crossplane.ReasonReconcilePaused {
		p.Status()["lastHandledReconcileAt"] = token
	}
}
