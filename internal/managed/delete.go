package managed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/state"
)

// namedDependents is how many of the resources that hold up a deletion its message names.
const namedDependents = 3

// An inUseError holds up a deletion without anything being wrong.
type inUseError struct{ by string }

func (e inUseError) Error() string { return "Waiting for " + e.by }

func (l *look) finalize(ctx context.Context) (bool, error) {
	l.setReady(crossplane.ReasonDeleting, "")
	recordedName := l.record.ExternalName
	done, err := l.letGo(ctx)
	if inUse := (inUseError{}); errors.As(err, &inUse) {
		l.setReady(crossplane.ReasonDeleting, inUse.Error())
		if held := cause.Of(err); held.Reason != "" {
			l.pass.SetCondition(held.Condition())
		}
		return false, nil
	}
	if !done {
		return false, loop.WithReason(reasonCannotDelete, err)
	}
	if err := errors.Join(l.leave(recordedName), l.leave(l.annotation(crossplane.AnnotationExternalName))); err != nil {
		return false, loop.WithReason(reasonCannotDelete, err)
	}
	// The garbage collector would remove these too, but later than their names may be wanted again.
	if _, err := apply.ConnectionSecret(ctx, l.pass.Client, l.pass.Object, "", "", nil); err != nil {
		return false, err
	}
	if err := l.hold(ctx, nil); err != nil {
		return false, err
	}
	return true, l.removeUsage(ctx)
}

// leave has the provider clear away what it keeps on the host under an external name.
func (l *look) leave(name string) error {
	if l.kind.Leave == nil || name == "" {
		return nil
	}
	r := request{Namespace: l.pass.Object.GetNamespace(), Name: l.pass.Object.GetName(), ExternalName: name}
	if name == l.record.ExternalName {
		r.Private = l.record.Private
	}
	return l.kind.Leave(r)
}

// letGo reports whether the object has no more to do with any external resource.
func (l *look) letGo(ctx context.Context) (bool, error) {
	if !l.policy.allows(resource.ActionDelete) {
		err := l.orphan(ctx)
		return err == nil, err
	}
	if err := l.checkUnnamedCreate(ctx); err != nil {
		return false, err
	}
	if !l.mayOwn() {
		err := l.orphan(ctx)
		return err == nil, err
	}
	// The gate would say the same, but only after a call to the external system.
	if err := l.checkUnused(ctx); err != nil {
		return false, err
	}
	_, _ = l.prepare(ctx) // What it reads may be gone, and then the recorded parameters have to do.
	if err := l.connect(ctx); err != nil {
		return false, loop.WithReason(reasonCannotConnect, err)
	}
	found, err := l.observe(ctx, l.record.Place.Identity, l.recorded())
	switch {
	case err != nil:
		return false, err
	case found.Exists:
		gone, err := l.destroy(ctx, "", nil)
		if held := approval.AsHeld(err); held != nil && held.Rejected() {
			// The object's deletion cannot be taken back.
			if err = l.orphan(ctx); err == nil {
				l.pass.Event(held.Condition().Reason, "Left "+l.record.Place.Identity+" in place, since its deletion was rejected")
			}
			return err == nil, err
		}
		if !gone {
			return false, err
		}
	case l.justCreated():
		return false, nil
	}
	if l.mayYetAppear() {
		return false, nil
	}
	err = l.store.Forget(ctx, l.record)
	return err == nil, err
}

// checkUnused holds up a deletion while anything may still need the resource.
func (l *look) checkUnused(ctx context.Context) error {
	others := slices.DeleteFunc(l.pass.Object.GetFinalizers(), func(name string) bool { return name == resource.FinalizerManaged })
	if len(others) > 0 {
		return inUseError{"the other finalizers to be removed: " + strings.Join(others, ", ")}
	}
	dependents, err := l.graph.Dependents(ctx, l.pass.Client, l.kind, l.pass.Object)
	if err != nil || len(dependents) == 0 {
		return err
	}
	var names []string
	for _, ref := range dependents[:min(len(dependents), namedDependents)] {
		names = append(names, ref.String())
	}
	if more := len(dependents) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return cause.Mark(cause.HeldByDependent, dependents[0].Object(), inUseError{"the managed resources that refer to this one to be deleted: " + strings.Join(names, ", ")})
}

// destroy deletes the recorded resource, and reports whether it is gone.
func (l *look) destroy(ctx context.Context, replaces string, changes external.Diff) (bool, error) {
	r, identity := l.recorded(), l.record.Place.Identity
	var failure error
	err := l.perform(ctx, change{
		action: resource.ActionDelete, request: r, replaces: replaces, changes: changes,
		intend: func(ctx context.Context) error {
			l.setReady(crossplane.ReasonDeleting, "")
			l.record.Phase = state.Deleting
			return l.store.Save(ctx, l.record)
		},
		call: func(ctx context.Context) (external.Result, error) {
			return external.Result{}, l.kind.Handler.Delete(ctx, l.connection, r)
		},
		settle: func(_ external.Result, err error) { failure = err },
	})
	if failure != nil {
		return false, loop.WithReason(reasonCannotDelete, fmt.Errorf("cannot delete %s: %w", identity, err))
	} else if err != nil {
		return false, err
	}
	if !l.kind.DeleteIsFinal {
		if found, err := l.observe(ctx, identity, r); err != nil || found.Exists {
			l.pass.After(settlingPoll)
			return false, err
		}
	}
	l.pass.Event(reasonDeleted, "Deleted "+identity)
	return true, nil
}
