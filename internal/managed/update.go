package managed

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/state"
)

func (l *look) update(ctx context.Context, found observation) error {
	l.keep(external.Result{Private: found.Private})
	r := l.wanted()
	drifted := r.Applied != nil && equality.Semantic.DeepEqual(*r.Applied, r.Parameters)
	for _, secret := range r.Secrets {
		drifted = drifted && secret.Applied
	}
	var moveLock func(context.Context) error
	err := l.perform(ctx, change{
		action: resource.ActionUpdate, request: r, changes: found.Changes, destroys: found.Changes.Destroyed(),
		call: func(ctx context.Context) (external.Result, error) {
			return l.kind.Handler.Update(ctx, l.connection, r, found.Changes)
		},
		settle: func(result external.Result, err error) {
			if l.kind.NamedByProvider && result.ExternalName != "" && result.ExternalName != r.ExternalName {
				moveLock = l.rename(result.ExternalName)
			}
			if err == nil {
				l.noteApplied()
			}
		},
	})
	if moveLock != nil && err == nil {
		err = moveLock(context.WithoutCancel(ctx))
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot update %s of %s: %w", found.Changes, l.identity, err)
	case drifted:
		l.matched.drifted(l.pass.Ref())
		l.pass.Event(reasonUpdated, fmt.Sprintf("Undid drift in %s of %s", found.Changes, l.identity))
	default:
		l.pass.Event(reasonUpdated, fmt.Sprintf("Updated %s of %s", found.Changes, l.identity))
	}
	return nil
}

// replace deletes and creates a resource whose fields cannot be changed in place.
func (l *look) replace(ctx context.Context, found observation, fields external.Diff) error {
	why := fmt.Sprintf("%s of %s cannot be changed in place", fields, l.identity)
	if !l.policy.allows(resource.ActionCreate) {
		return l.reportBeside(ctx, found, loop.Waiting(fmt.Errorf("%s, and spec.managementPolicies lacks Create: undo the change", why)))
	}
	if err := l.rehearse(ctx, why); err != nil {
		return l.reportBeside(ctx, found, err)
	}
	gone, err := l.destroy(ctx, why, found.Changes)
	switch {
	case err != nil && l.record.Phase == state.Exists:
		return l.reportBeside(ctx, found, err)
	case !gone:
		return err
	}
	return loop.WithReason(reasonCannotCreate, l.create(ctx))
}

// leaveFormer deals with the resource that the object owns, now that the spec asks for another.
// It reports whether the object is free to go on to that one.
func (l *look) leaveFormer(ctx context.Context, wanted observation) (bool, error) {
	if !l.mayOwn() {
		return l.forgetFormer(ctx)
	}
	if !wanted.Exists {
		if err := l.checkNotImport(); err != nil {
			return false, err
		}
	}
	former, err := l.observe(ctx, l.record.Place.Identity, l.recorded())
	if err != nil {
		return false, err
	}
	if former.Exists {
		if left, err := l.leaveExisting(ctx, wanted); !left {
			return false, err
		}
	} else if l.justCreated() {
		return false, nil
	}
	if l.kind.NamedByProvider && !wanted.Exists {
		// Without the record, the former resource's name would pass for one to import.
		l.annotate(crossplane.AnnotationExternalName, "")
		if err := l.save(ctx); err != nil {
			return false, err
		}
	}
	return l.forgetFormer(ctx)
}

func (l *look) forgetFormer(ctx context.Context) (bool, error) {
	name := l.record.ExternalName
	err := l.store.Forget(ctx, l.record)
	if err == nil && name != l.annotation(crossplane.AnnotationExternalName) {
		err = l.leave(name)
	}
	return err == nil, err
}

func (l *look) leaveExisting(ctx context.Context, wanted observation) (bool, error) {
	likeness, err := l.compare(ctx)
	if err != nil {
		return false, err
	} else if likeness == external.Same && len(wanted.Changes.Replacements()) == 0 {
		return false, l.follow(ctx)
	}
	// Nothing is given up for something that cannot be had.
	if err := l.checkAvailable(ctx, l.identity, wanted); err != nil {
		return false, err
	}
	if !wanted.Exists && !l.policy.allows(resource.ActionCreate) {
		return false, l.missing()
	}
	edit := "spec.forProvider"
	if l.annotation(crossplane.AnnotationExternalName) != l.record.ExternalName {
		edit = "the annotation " + crossplane.AnnotationExternalName
	}
	why := fmt.Sprintf("%s asks for %s, but this object owns %s", edit, l.identity, l.record.Place.Identity)
	if !wanted.Exists {
		if err := l.rehearse(ctx, why); err != nil {
			return false, err
		}
	}
	if !l.policy.allows(resource.ActionDelete) {
		err := l.checkConsent(why)
		return err == nil, err
	}
	if likeness != external.Different {
		return false, loop.Waiting(loop.WithReason(reasonCannotUpdate, fmt.Errorf("%s, which may be the same resource, so nothing is deleted: undo the change or, "+
			"to go on without deleting it, take Delete out of spec.managementPolicies and add the annotation %s: %s", why, resource.AnnotationReplace, resource.ReplaceAllow)))
	}
	return l.destroy(ctx, why, nil)
}
