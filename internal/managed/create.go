package managed

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/state"
)

const defaultCreationGrace = 30 * time.Second

func (o Options) grace() time.Duration { return cmp.Or(o.CreationGrace, defaultCreationGrace) }

// name gives the object its external name, and stops if a create may have made something that has none.
func (l *look) name(ctx context.Context) error {
	if name := l.annotation(crossplane.AnnotationExternalName); name == "" || name == l.record.FormerName && l.owns() {
		switch {
		case l.mayOwn() && l.record.ExternalName != "":
			l.annotate(crossplane.AnnotationExternalName, l.record.ExternalName)
		case !l.kind.NamedByProvider:
			l.annotate(crossplane.AnnotationExternalName, l.pass.Object.GetName())
		}
	}
	return l.checkUnnamedCreate(ctx)
}

func (l *look) checkUnnamedCreate(ctx context.Context) error {
	if !l.kind.NamedByProvider || l.owns() || l.record.Phase == state.Reserved {
		return nil
	}
	interrupted := l.record.Phase == state.Creating
	if uid := string(l.pass.Object.GetUID()); interrupted && l.record.WarnedUID != uid {
		// A restored object may lack the annotation, without anybody having checked.
		l.annotateBeginning(l.record.CreatedAt)
		if err := l.save(ctx); err != nil {
			return err
		}
		l.record.WarnedUID = uid
		if err := l.store.Save(ctx, l.record); err != nil {
			return err
		}
	}
	named := l.annotation(crossplane.AnnotationExternalName) != "" && l.pass.Object.GetDeletionTimestamp() == nil
	switch {
	case l.createPending() && !named && !l.mayFind():
		return l.unknownOutcome()
	case interrupted && !l.createPending():
		l.record.Phase = state.Reserved // The user has checked that nothing was made.
	}
	return nil
}

// awaitsName reports whether a create may have made something whose name only the user can tell.
func (l *look) awaitsName() bool {
	return l.kind.NamedByProvider && !l.owns() && l.record.Phase != state.Reserved && l.createPending()
}

// recoverNamed takes over what the user has named after an interrupted create. It needs the same leave
// as any adoption, but keeps the passwords that went into the create.
func (l *look) recoverNamed(ctx context.Context, found observation) error {
	if !found.Exists {
		return l.unknownOutcome()
	}
	if err := l.checkAvailable(ctx, l.identity, found); err != nil {
		return err
	}
	if err := l.save(ctx); err != nil {
		return err
	}
	if l.record.Released {
		if err := l.store.Forget(ctx, l.record); err != nil {
			return err
		}
	}
	return cmp.Or(l.begin(ctx, state.Exists), loop.ErrStale) // It was observed without those passwords.
}

func (l *look) unknownOutcome() error {
	next := "if it is there, put its name in the annotation " + crossplane.AnnotationExternalName + ", and if not,"
	if l.pass.Object.GetDeletionTimestamp() != nil {
		next = "delete it there if you find it, and then"
	}
	answer := ""
	if l.record.CreateFailure != "" {
		answer = ". The provider said: " + l.record.CreateFailure
	}
	return loop.Waiting(fmt.Errorf("a create began at %s, and how it ended is not known: look for the resource in the external system; "+
		"%s remove the annotation %s%s",
		l.annotation(resource.AnnotationCreatePending), next, resource.AnnotationCreatePending, answer))
}

// annotateBeginning removes the endings of earlier creates, since one in the same second would hide it.
func (l *look) annotateBeginning(at time.Time) {
	l.annotate(resource.AnnotationCreatePending, stamp(at))
	l.annotate(resource.AnnotationCreateSucceeded, "")
	l.annotate(resource.AnnotationCreateFailed, "")
}

// createPending reports whether the newest of the annotations is the one that a create begins with.
func (l *look) createPending() bool {
	at := func(annotation string) time.Time {
		parsed, _ := time.Parse(time.RFC3339, l.annotation(annotation))
		return parsed
	}
	began := at(resource.AnnotationCreatePending)
	return began.After(at(resource.AnnotationCreateSucceeded)) && began.After(at(resource.AnnotationCreateFailed))
}

// endCreate annotates how a create ended, at a time that no clock change can put before its beginning.
func (l *look) endCreate(annotation string) {
	began, _ := time.Parse(time.RFC3339, l.annotation(resource.AnnotationCreatePending))
	now := time.Now()
	if now.Before(began) {
		now = began
	}
	l.annotate(annotation, stamp(now))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// justCreated reports whether it is too early to believe that the resource is missing.
// One that is named by its object may be created again at once: it cannot be made twice.
func (l *look) justCreated() bool {
	if !l.kind.NamedByProvider || l.record.Phase != state.Exists || !l.holds() || time.Since(l.record.CreatedAt) > l.grace() {
		return false
	}
	l.pass.Inform(reasonPending, "Waiting for the external system to show "+l.record.Place.Identity)
	l.pass.After(settlingPoll)
	return true
}

// mayYetAppear reports whether a create that was never answered may still be under way in the external system.
func (l *look) mayYetAppear() bool {
	began := l.record.UnansweredAt
	if l.record.Phase == state.Creating {
		began = l.record.CreatedAt
	}
	if time.Since(began).Abs() > l.grace() {
		return false
	}
	l.setReady(crossplane.ReasonDeleting, "Waiting to see whether a create that was cut short still makes "+l.record.Place.Identity)
	l.pass.After(min(settlingPoll, l.grace()))
	return true
}

func (l *look) create(ctx context.Context) error {
	if l.justCreated() {
		return nil
	}
	if !l.policy.allows(resource.ActionCreate) {
		return l.missing()
	}
	if err := l.checkNotImport(); err != nil {
		return err
	}
	if err := l.checkAvailable(ctx, l.identity, observation{}); err != nil {
		return err
	}
	overwritten, err := l.checkOverwrite(ctx)
	if err != nil {
		return err
	}
	l.setReady(crossplane.ReasonCreating, "")
	// The gate would say the same, but only after the record has been given up.
	if _, err := l.visit.Check(ctx, l.requestFor(change{action: resource.ActionCreate})); err != nil {
		return err
	}
	what, before := cmp.Or(l.identity, "the resource"), l.record.Phase
	if !l.mayOwn() || l.kind.NamedByProvider || before == state.Deleting {
		before = state.Reserved
	}
	again := l.owns() && l.record.Phase == state.Exists

	if err := l.prepareCreate(ctx); err != nil {
		return err
	}
	r := l.initial()
	err = l.perform(ctx, change{
		action: resource.ActionCreate, request: r, intend: l.intendCreate,
		call:   func(ctx context.Context) (external.Result, error) { return l.kind.Handler.Create(ctx, l.connection, r) },
		settle: func(result external.Result, err error) { l.settleCreate(before, r, result, err) },
	})
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", what, err)
	}
	if l.record.Phase != state.Exists {
		return fmt.Errorf("the provider created %s, but did not give its name", what)
	}
	message := "Created " + l.identity
	if again {
		message += " again, because it had been removed outside the control plane"
	} else if overwritten != "" {
		message += " in place of what was there"
	}
	l.pass.Event(reasonCreated, message)
	return l.take(context.WithoutCancel(ctx))
}

// prepareCreate drops what is recorded of a resource that is known to be gone, apart from its passwords.
func (l *look) prepareCreate(ctx context.Context) error {
	if !l.holds() || l.kind.NamedByProvider && l.record.Place.Identity != "" {
		if l.kind.NamedByProvider {
			// The old name must go first, or it would be taken for that of the new resource.
			l.annotate(crossplane.AnnotationExternalName, "")
			if err := l.save(ctx); err != nil {
				return err
			}
		}
		var passwords map[string]string
		if l.holds() {
			passwords = l.record.Passwords
		}
		if err := l.store.Forget(ctx, l.record); err != nil {
			return err
		}
		l.record.Passwords = passwords
	}
	if l.kind.NamedByProvider {
		l.identity = ""
	}
	if !l.holds() {
		l.record.Tenant = l.tenant()
	}
	l.record.Place = l.place(l.identity)
	l.record.Digests, l.record.Private, l.record.ConnectionDetails = nil, nil, nil
	l.generatePasswords()
	return nil
}

func (l *look) intendCreate(ctx context.Context) error {
	if l.record.Phase == state.Creating {
		l.record.UnansweredAt = l.record.CreatedAt
	}
	l.record.CreatedAt, l.record.WarnedUID = time.Now(), string(l.pass.Object.GetUID())
	l.record.CreateFailure = ""
	l.annotateBeginning(l.record.CreatedAt)
	if err := l.save(ctx); err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.Annotated)
	err := l.begin(ctx, state.Creating)
	if err != nil {
		l.endCreate(resource.AnnotationCreateFailed)
	}
	return err
}

func (l *look) settleCreate(before state.Phase, r request, result external.Result, err error) {
	named := l.kind.NamedByProvider && result.ExternalName != ""
	if named {
		l.takeName(result.ExternalName)
	}
	switch {
	case named || err == nil && !l.kind.NamedByProvider:
		l.record.Phase, l.record.CreatedAt = state.Exists, time.Now()
	case external.IsNothingCreated(err):
		l.record.Phase = before
	case l.kind.NamedByProvider:
		if err != nil {
			l.record.CreateFailure = fmt.Sprintf("%.2000s", redact(err, r))
		}
		return // Something may exist that has no name here. The annotations go on saying so.
	}
	if err != nil {
		l.endCreate(resource.AnnotationCreateFailed)
		return
	}
	l.noteApplied()
	l.endCreate(resource.AnnotationCreateSucceeded)
}
