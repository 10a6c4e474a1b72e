package managed

import (
	"cmp"
	"context"
	"fmt"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
)

// ask makes a call that changes nothing.
func (l *look) ask(ctx context.Context, r request, call func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(l.kind.ObserveTimeout, readTimeout))
	defer cancel()
	l.pass.Slowly(func() { err = call(ctx) })
	return redact(err, r)
}

// rehearse keeps the recorded resource from being given up for one that cannot be created.
func (l *look) rehearse(ctx context.Context, why string) error {
	if l.imported() {
		return loop.Waiting(loop.WithReason(reasonCannotUpdate, fmt.Errorf("%s, and an imported resource is not replaced: undo the change, or remove the annotation %s",
			why, resource.AnnotationImported)))
	}
	rehearser, can := l.kind.Handler.(external.Rehearser[external.Connection, external.Fields])
	if !can {
		return nil
	}
	former, successor := l.recorded(), l.initial()
	if err := l.ask(ctx, successor, func(ctx context.Context) error { return rehearser.Rehearse(ctx, l.connection, former, successor) }); err != nil {
		return loop.WithReason(reasonCannotUpdate, fmt.Errorf("%s, and nothing is deleted, since its successor could not be created: %w", why, err))
	}
	return nil
}

// compare says whether the resource that the spec asks for is the recorded one under another identity.
func (l *look) compare(ctx context.Context) (likeness external.Likeness, err error) {
	comparer, can := l.kind.Handler.(external.Comparer[external.Connection, external.Fields])
	if !can {
		return external.Different, nil
	}
	former, wanted := l.recorded(), l.wanted()
	err = l.ask(ctx, wanted, func(ctx context.Context) (err error) {
		likeness, err = comparer.Compare(ctx, l.connection, former, wanted)
		return err
	})
	if err != nil {
		return external.Unsure, loop.WithReason(reasonCannotObserve, fmt.Errorf("cannot tell whether %s is %s: %w", l.identity, l.record.Place.Identity, err))
	}
	return likeness, nil
}

// follow records the resource under the identity that the spec gives it by now.
func (l *look) follow(ctx context.Context) error {
	l.record.ExternalName, l.record.Alias = l.annotation(crossplane.AnnotationExternalName), l.alias
	return cmp.Or(l.move(ctx, l.place(l.identity)), loop.ErrStale) // It was observed without its state.
}

func (l *look) imported() bool { return l.annotation(resource.AnnotationImported) == "true" }

// checkNotImport refuses to create in place of a missing resource whose name only a user can have given.
func (l *look) checkNotImport() error {
	if l.imported() {
		if !l.owns() || l.identity == l.record.Place.Identity {
			l.setReady(crossplane.ReasonUnavailable, "")
		}
		return loop.WithReason(reasonCannotObserve, fmt.Errorf("%s was not found, and nothing is created for an imported resource: correct the annotation %s or, to have it created, remove the annotation %s",
			cmp.Or(l.identity, "the resource"), crossplane.AnnotationExternalName, resource.AnnotationImported))
	}
	name := l.annotation(crossplane.AnnotationExternalName)
	if !l.kind.NamedByProvider || name == "" || l.owns() && (name == l.record.ExternalName || l.identity == l.record.Place.Identity) {
		return nil
	}
	if !l.owns() {
		l.setReady(crossplane.ReasonUnavailable, "")
	}
	next := "remove it to have a resource created"
	if l.owns() {
		next = "remove it to go on with " + l.record.Place.Identity
	}
	return loop.WithReason(reasonCannotObserve, fmt.Errorf("%s was not found, and a resource of this kind cannot be created under a given name: correct the annotation %s, or %s",
		l.identity, crossplane.AnnotationExternalName, next))
}

// checkOverwrite applies the rules of adoption to what a create would overwrite, and returns its identity, if any.
func (l *look) checkOverwrite(ctx context.Context) (identity string, err error) {
	overwriter, may := l.kind.Handler.(external.Overwriter)
	if !may || !l.kind.NamedByProvider {
		return "", nil
	}
	var found observation
	r := l.initial()
	err = l.ask(ctx, r, func(ctx context.Context) (err error) {
		found, err = overwriter.Occupant(ctx, l.connection, r)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot look for what a create would overwrite: %w", err)
	} else if !found.Exists {
		return "", nil
	}
	r.ExternalName = found.ExternalName
	if identity, err = l.identityOf(r); err != nil || l.owns() && identity == l.record.Place.Identity {
		return "", redact(err, r)
	}
	if err := l.checkAvailable(ctx, identity, found); err != nil {
		return "", err
	}
	if !l.policy.allows(resource.ActionUpdate) {
		return "", loop.Waiting(fmt.Errorf("%s already exists, and spec.managementPolicies lacks Update: add it, or import the resource with the annotation %s=%q",
			identity, crossplane.AnnotationExternalName, found.ExternalName))
	}
	return identity, nil
}
