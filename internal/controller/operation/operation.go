// Package operation runs each Operation until it has succeeded, or has failed as often as it may.
//
// A function may have effects outside the plane, so an attempt is recorded before it begins, and one whose outcome
// was lost is never repeated. Call Start once.
package operation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// Reasons for the Succeeded condition.
const (
	reasonRunning = "PipelineRunning"
	reasonSuccess = "PipelineSuccess"
	reasonError   = "PipelineError"
)

// The wait after a failed attempt doubles from firstDelay up to longestDelay.
const (
	firstDelay   = time.Second
	longestDelay = time.Minute
)

// A Controller runs Operations.
type Controller struct {
	functions gather.Functions
	loop      *loop.Loop
	attempts  attempts

	stopListening context.CancelFunc
}

// Start runs the controller until the context ends or it is stopped.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, functions gather.Functions) *Controller {
	c := &Controller{functions: functions}
	c.loop = loop.Start(ctx, client, log, loop.Spec{Name: "operation", Kind: ops.OperationGroupVersionKind, Synced: true, Reconcile: c.reconcile})
	// An attempt outlives the context, and so must the means of ending it.
	ctx, c.stopListening = context.WithCancel(context.WithoutCancel(ctx))
	go client.Listen(ctx, ops.OperationGroupVersionKind, c.attempts.cancelDeleted)
	return c
}

// Stop returns once the attempts that have begun have ended and been recorded.
func (c *Controller) Stop() {
	c.loop.Stop()
	c.stopListening()
}

// Running names the Operations that are in the middle of an attempt.
func (c *Controller) Running() []string { return c.attempts.names() }

func (c *Controller) reconcile(ctx context.Context, pass *loop.Pass) error {
	operation, err := kube.Decode[ops.Operation](pass.Object)
	if err != nil {
		return err
	}
	status, succeeded := operation.Status, pass.Condition(ops.TypeSucceeded)
	begun, _ := strconv.ParseInt(operation.Annotations[ops.AnnotationAttempt], 10, 64)
	switch {
	case succeeded.IsTrue():
		return nil
	case succeeded.IsFalse():
	case begun > status.Failures:
		giveUp(pass, fmt.Sprintf("attempt %d began, but its outcome was lost in a crash, a restore or a copy, so it is not repeated; "+
			"check what it did, and to run it again, create it afresh without the annotation %s", begun, ops.AnnotationAttempt))
	case status.NextAttemptTime != nil && time.Now().Before(status.NextAttemptTime.Time):
		pass.After(max(time.Until(status.NextAttemptTime.Time), time.Millisecond))
	default:
		if err := c.attempt(ctx, pass, operation); err != nil {
			return err
		}
	}
	if message := pass.Condition(ops.TypeSucceeded).Message; message != "" {
		return loop.Waiting(loop.WithReason(reasonError, errors.New(message)))
	}
	return nil
}

// attempt runs the pipeline once, and stores how that went.
func (c *Controller) attempt(ctx context.Context, pass *loop.Pass, operation *ops.Operation) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	ctx = context.WithoutCancel(ctx)
	running, done := c.attempts.begin(ctx, pass.Stored())
	defer done()
	number := operation.Status.Failures + 1
	if err := recordIntent(ctx, pass, number); err != nil {
		return err
	}

	err := c.run(running, pass, operation)
	switch {
	case running.Err() != nil:
		return loop.ErrStale
	case err == nil:
		pass.SetCondition(crossplane.True(ops.TypeSucceeded, reasonSuccess))
		pass.SetCondition(crossplane.True(crossplane.TypeSynced, crossplane.ReasonReconcileSuccess))
	default:
		noteFailure(pass, number, operation.Spec.RetryLimit, err)
	}
	return recordOutcome(ctx, pass)
}

// recordIntent ends with the annotation, which unlike the status survives a restore.
func recordIntent(ctx context.Context, pass *loop.Pass, number int64) error {
	delete(pass.Status(), "nextAttemptTime")
	pass.SetCondition(crossplane.Condition{Type: ops.TypeSucceeded, Status: metav1.ConditionUnknown, Reason: reasonRunning})
	if err := pass.SaveStatus(ctx); err != nil {
		return err
	}
	marked, err := pass.Client.Patch(ctx, pass.Ref(), map[string]any{"metadata": map[string]any{
		"resourceVersion": pass.Stored().GetResourceVersion(),
		"annotations":     map[string]any{ops.AnnotationAttempt: strconv.FormatInt(number, 10)},
	}})
	if err == nil {
		pass.Refresh(marked)
	}
	return err
}

func noteFailure(pass *loop.Pass, number, limit int64, cause error) {
	pass.Status()["failures"] = number
	message := fmt.Sprintf("attempt %d of %d: %s", number, max(number, limit), cause)
	if number >= limit {
		giveUp(pass, message)
		return
	}
	delay := min(firstDelay<<min(number-1, 16), longestDelay)
	pass.Status()["nextAttemptTime"] = time.Now().Add(delay).UTC().Format(metav1.RFC3339Micro)
	pass.After(delay)
	pass.SetCondition(crossplane.Condition{Type: ops.TypeSucceeded, Status: metav1.ConditionUnknown, Reason: reasonRunning, Message: message})
	pass.SetCondition(crossplane.False(crossplane.TypeSynced, crossplane.ReasonReconcileError, message))
}

func giveUp(pass *loop.Pass, message string) {
	pass.SetCondition(crossplane.False(ops.TypeSucceeded, reasonError, message))
	pass.SetCondition(crossplane.False(crossplane.TypeSynced, crossplane.ReasonReconcileError, message))
}

// recordOutcome insists, since the outcome cannot be had again: neither an edit meanwhile nor a brief outage loses it.
func recordOutcome(ctx context.Context, pass *loop.Pass) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for delay := 10 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		err := pass.SaveStatus(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(delay)
		if live, err := pass.Client.GetLive(ctx, pass.Ref()); err == nil {
			if live == nil || live.GetUID() != pass.Stored().GetUID() {
				return loop.ErrStale
			}
			pass.Refresh(live)
		}
	}
}
