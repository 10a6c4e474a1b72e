package managed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	// showProgressAfter spares a quick change the write that says it is running.
	showProgressAfter = time.Second
	// recordPatience is how long a result waits for the API server once the plane is stopping.
	recordPatience = 10 * time.Second
	recordRetry    = 200 * time.Millisecond
)

var doing = map[resource.Action]string{
	resource.ActionCreate: "creating",
	resource.ActionUpdate: "updating",
	resource.ActionDelete: "deleting",
}

// A change is one external create, update or delete.
type change struct {
	action  resource.Action
	request request
	// replaces says why a delete is the first half of a replacement.
	replaces string
	// changes are the differences that an update or a replacement is for.
	changes external.Diff
	// destroys names the parts of the resource that an update would destroy.
	destroys []string

	// intend stores what is about to be done.
	intend func(ctx context.Context) error
	call   func(ctx context.Context) (external.Result, error)
	// settle puts the outcome in the record, which is then stored.
	settle func(result external.Result, err error)
}

// perform is the gate: no provider is asked to change anything from anywhere else. Once a change is
// let through, it runs to its end and is recorded, even if the plane is stopping.
func (l *look) perform(ctx context.Context, c change) error {
	grant, err := l.admit(ctx, c)
	if err != nil {
		return err
	}
	// Listed before the last check, a change is either seen by a shutdown or not begun.
	defer l.Changes.begin(doing[c.action] + " " + l.pass.Ref().String())()
	if err := ctx.Err(); err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	if err := grant.Begin(ctx); err != nil {
		return err
	}
	crashpoint.ReachIn(c.action, crashpoint.Admitted)
	if c.intend != nil {
		if err := c.intend(lasting); err != nil {
			return err
		}
	}

	crashpoint.ReachIn(c.action, crashpoint.Intended)
	var failure error
	// The outcome is only in memory until it is stored, so that does not wait for a worker.
	l.pass.Slowly(func() {
		var result external.Result
		result, failure = l.callShowingProgress(lasting, c)
		crashpoint.ReachIn(c.action, crashpoint.Called)
		l.keep(result)
		c.settle(result, failure)
		err = l.storeOutcome(ctx)
	})
	if err != nil {
		return fmt.Errorf("cannot record the outcome of %s it (external name %q): %w", doing[c.action], l.record.ExternalName, err)
	}
	crashpoint.ReachIn(c.action, crashpoint.Recorded)
	// A deletion may take several calls, and a replacement ends with its creation.
	if failure == nil && c.action != resource.ActionDelete {
		finishing, cancel := context.WithTimeout(lasting, recordPatience)
		defer cancel()
		return grant.Done(finishing)
	}
	return redact(failure, c.request)
}

// admit decides whether a change may be made now.
func (l *look) admit(ctx context.Context, c change) (*approval.Grant, error) {
	if err := l.visit.Refresh(ctx); err != nil {
		return nil, err
	}
	request := l.requestFor(c)
	if err := l.checkAllowed(ctx, c, l.visit.Holds(request)); err != nil {
		return nil, err
	}
	grant, err := l.seekApproval(ctx, c, request)
	if err != nil {
		return nil, err
	}
	return grant, l.checkUnedited(ctx, c)
}

// checkAllowed asks for no consent to a change that needs an approval, which is the weightier of the two.
func (l *look) checkAllowed(ctx context.Context, c change, needsApproval bool) error {
	if c.replaces != "" && !needsApproval {
		if err := l.checkConsent(c.replaces); err != nil {
			return err
		}
	}
	if len(c.destroys) > 0 && !needsApproval && l.annotation(resource.AnnotationReplace) != resource.ReplaceAllow {
		return needsConsent(fmt.Errorf("that would destroy or replace %.1000s: undo the change or, to go ahead, add the annotation %s: %s",
			strings.Join(slices.Sorted(slices.Values(c.destroys)), ", "), resource.AnnotationReplace, resource.ReplaceAllow))
	}
	if !l.policy.allows(c.action) {
		return loop.Waiting(fmt.Errorf("%s%s is not allowed by spec.managementPolicies or spec.deletionPolicy: allow it, or undo the change", prefix(c.replaces), c.action))
	}
	if c.action == resource.ActionDelete && c.replaces == "" {
		return l.checkUnused(ctx)
	}
	return nil
}

func (l *look) checkUnedited(ctx context.Context, c change) error {
	// The look may have waited long, and the object been paused or orphaned meanwhile.
	get := l.pass.Client.Get
	if c.action == resource.ActionDelete {
		get = l.pass.Client.GetLive
	}
	current, err := get(ctx, l.pass.Ref())
	if err == nil && (current == nil || edited(l.pass.Stored(), current)) {
		return loop.ErrStale
	}
	return err
}

func needsConsent(err error) error {
	return loop.Waiting(cause.Mark(cause.ReplacementNeedsConsent, cause.Object{}, err))
}

func prefix(why string) string {
	if why == "" {
		return ""
	}
	return why + ", but "
}

func (l *look) checkConsent(why string) error {
	if l.annotation(resource.AnnotationReplace) == resource.ReplaceAllow {
		return nil
	}
	fate := "delete it with all that it holds"
	if !l.policy.allows(resource.ActionDelete) {
		fate = "give it up"
	}
	return needsConsent(loop.WithReason(reasonCannotUpdate, fmt.Errorf("%s: undo the change or, to %s and start anew, add the annotation %s: %s",
		why, fate, resource.AnnotationReplace, resource.ReplaceAllow)))
}

// callShowingProgress stores the status beside a call that takes a while. The call must not use the pass.
func (l *look) callShowingProgress(ctx context.Context, c change) (external.Result, error) {
	var showing sync.WaitGroup
	showing.Add(1)
	timer := time.AfterFunc(showProgressAfter, func() {
		defer showing.Done()
		// A status write would drop edits that are not stored yet. If either fails, only the display suffers.
		if c.action != resource.ActionUpdate && l.pass.Save(ctx) == nil {
			l.pass.SetCondition(crossplane.True(crossplane.TypeSynced, crossplane.ReasonReconcileSuccess))
			_ = l.pass.SaveStatus(ctx)
		}
	})
	defer func() {
		if !timer.Stop() {
			showing.Wait()
		}
	}()
	return c.call(ctx)
}

func (l *look) keep(result external.Result) {
	if result.Private != nil {
		l.record.Private = result.Private
	}
	for field, password := range result.Rotated {
		if l.record.Passwords == nil {
			l.record.Passwords = map[string]string{}
		}
		l.record.Passwords[field] = password
	}
	for key, value := range result.ConnectionDetails {
		if l.record.ConnectionDetails == nil {
			l.record.ConnectionDetails = map[string][]byte{}
		}
		l.record.ConnectionDetails[key] = value
	}
}

// storeOutcome keeps trying, since the record may hold the only copy of a new resource's name.
func (l *look) storeOutcome(running context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(running))
	defer cancel()
	defer context.AfterFunc(running, func() { time.AfterFunc(recordPatience, cancel) })()

	err := l.store.Save(ctx, l.record)
	for err != nil && ctx.Err() == nil && !apierrors.IsInvalid(err) && !apierrors.IsRequestEntityTooLargeError(err) {
		time.Sleep(recordRetry)
		err = l.store.Overwrite(ctx, l.record)
	}
	return err
}
