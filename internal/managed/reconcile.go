package managed

import (
	"context"
	"fmt"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
)

func (l *look) reconcile(ctx context.Context) error {
	if !l.policy.changes() {
		if err := l.orphan(ctx); err != nil {
			return err
		}
	}
	if err := l.recordUsage(ctx); err != nil {
		return loop.WithReason(reasonCannotConnect, err)
	}
	if err := l.name(ctx); err != nil {
		return loop.WithReason(reasonCannotInitialize, err)
	}
	if err := l.resolve(ctx); err != nil {
		return loop.WithReason(reasonCannotResolve, err)
	}
	if err := l.identify(); err != nil {
		return loop.Waiting(loop.WithReason(reasonCannotInitialize, err))
	}
	if err := l.connect(ctx); err != nil {
		return loop.WithReason(reasonCannotConnect, err)
	}
	if _, qualifies := l.connection.(external.Qualifier); qualifies {
		if err := l.identify(); err != nil {
			return loop.WithReason(reasonCannotInitialize, err)
		}
	}
	if err := l.findInterrupted(ctx); err != nil {
		return loop.WithReason(reasonCannotInitialize, err)
	}
	if err := l.resume(ctx); err != nil {
		return err
	}
	if l.owns() && !l.record.CreatedAt.IsZero() {
		l.generatePasswords() // A secret input may have been taken out of the spec. They are stored by own.
	}

	found, err := l.observe(ctx, l.identity, l.wanted())
	if err != nil {
		return err
	}
	if err := l.seeThroughAlias(ctx, found); err != nil {
		return err
	}
	changed, err := l.converge(ctx, found)
	if err != nil || ctx.Err() != nil && changed {
		return err
	}
	if changed {
		if found, err = l.observe(ctx, l.identity, l.wanted()); err != nil {
			return err
		}
	}
	return l.report(ctx, found)
}

// converge reports whether it changed the external resource.
func (l *look) converge(ctx context.Context, found observation) (bool, error) {
	if !l.policy.changes() {
		if !found.Exists {
			return false, l.missing()
		}
		return false, nil
	}
	if l.awaitsName() {
		return false, loop.WithReason(reasonCannotInitialize, l.recoverNamed(ctx, found))
	}
	if l.holds() && l.record.Place.Identity != l.identity {
		if left, err := l.leaveFormer(ctx, found); !left {
			return true, err
		}
	}
	if !found.Exists {
		return true, loop.WithReason(reasonCannotCreate, l.create(ctx))
	}
	hadPasswords := len(l.record.Passwords) > 0
	if err := l.own(ctx, found); err != nil {
		return false, loop.WithReason(reasonCannotInitialize, err)
	}
	if hadPasswords && len(l.record.Passwords) == 0 {
		return false, loop.ErrStale // It was observed with the passwords of a create that had failed.
	}
	if len(found.Changes) == 0 || !l.policy.allows(resource.ActionUpdate) {
		return false, nil
	}
	if replacing := found.Changes.Replacements(); len(replacing) > 0 {
		return true, l.replace(ctx, found, replacing)
	}
	if err := l.update(ctx, found); err != nil {
		// The resource is still there to be used.
		return true, l.reportBeside(ctx, found, loop.WithReason(reasonCannotUpdate, err))
	}
	return true, nil
}

// missing is the error for a resource that does not exist and may not be created.
func (l *look) missing() error {
	l.setReady(crossplane.ReasonUnavailable, "")
	what := l.identity + " does not exist"
	if l.identity == "" {
		what = "the annotation " + crossplane.AnnotationExternalName + " is not set"
	}
	err := fmt.Errorf("%s, and spec.managementPolicies lacks Create: name a resource that exists, or add Create", what)
	return loop.WithReason(reasonCannotObserve, cause.Mark(cause.ExternalResourceMissing, cause.Object{}, err))
}
