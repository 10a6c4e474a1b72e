package managed

import (
	"cmp"
	"context"
	"fmt"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/state"
)

// recall loads the record and squares it with the lock. A record is written before its lock, so a
// crash may have come between the two.
func (l *look) recall(ctx context.Context) (err error) {
	if l.record, err = l.store.Load(ctx, state.KeyOf(l.pass.Ref())); err != nil || l.record.Place.Identity == "" {
		return err
	}
	lock, err := l.store.LockOf(ctx, l.record.Place)
	switch {
	case err != nil || lock != nil && lock.Holder == l.record.Key:
		return err
	case lock == nil && l.owns():
		if lock, err = l.store.Take(ctx, l.record.Place, l.record.Key); lock == nil {
			return err
		}
	}
	return l.store.Forget(ctx, l.record)
}

// checkHeir keeps a record from passing to another tenant's object of the same name, as it could while the owner
// waits to be restored. Such an object has nothing to delete.
func (l *look) checkHeir() error {
	uid := string(l.pass.Object.GetUID())
	switch {
	case l.mayOwn() && l.tenant() != "" && l.tenant() != l.record.Tenant && uid != l.record.UID:
		l.record = &state.Record{Key: l.record.Key}
		if l.pass.Object.GetDeletionTimestamp() == nil {
			return loop.Waiting(fmt.Errorf("an earlier %s, which was not namespace %q's, is still on record as the owner of a resource: choose another name",
				l.record.Key, l.tenant()))
		}
	case l.holds():
		l.inherit()
		l.record.Tenant = cmp.Or(l.tenant(), l.record.Tenant)
	}
	return nil
}

// inherit passes the record to this object. One that is applied afresh lacks what was late-initialized in the
// earlier one, and has not thereby asked for that to be reset.
func (l *look) inherit() {
	if uid := string(l.pass.Object.GetUID()); uid != l.record.UID {
		l.record.UID, l.record.Applied = uid, false
	}
}

// holds reports whether the object has a place, even one where nothing has been created yet.
func (l *look) holds() bool { return l.record.Phase != "" && !l.record.Released }

// owns reports whether the object is known to have created or adopted its resource.
func (l *look) owns() bool {
	return l.holds() && (l.record.Phase == state.Exists || l.record.Phase == state.Deleting)
}

// mayOwn is owns, but also true after a create whose end is not known.
func (l *look) mayOwn() bool { return l.holds() && l.record.Phase != state.Reserved }

// recordOfWanted returns the record if it is about the resource that the spec asks for, and else an empty one.
func (l *look) recordOfWanted() *state.Record {
	if l.record.Place != l.place(l.identity) || l.record.Tenant != l.tenant() && !l.holds() {
		return &state.Record{}
	}
	return l.record
}

// orphan gives up the resource without touching it.
func (l *look) orphan(ctx context.Context) error {
	if l.record.Phase == state.Reserved || l.record.Place.Identity == "" {
		return l.store.Forget(ctx, l.record)
	}
	l.record.Released = true
	if err := l.store.Save(ctx, l.record); err != nil {
		return err
	}
	return l.store.Release(ctx, l.record.Place, l.record.Key)
}

// resume takes back what an object of this name orphaned, if nobody has taken it since.
func (l *look) resume(ctx context.Context) error {
	if !l.policy.changes() || !l.record.Released || l.recordOfWanted() != l.record || l.borrowsTrust() {
		return nil
	}
	if err := l.save(ctx); err != nil {
		return err
	}
	if err := l.take(ctx); err != nil {
		return err
	}
	l.inherit()
	l.record.Released, l.record.OwnCredentials = false, l.config.Tenant()
	return l.store.Save(ctx, l.record)
}

// checkServer stops a look whose config leads somewhere other than where the resource is.
func (l *look) checkServer(ctx context.Context) error {
	former := l.record.Place
	switch {
	case !l.holds():
		return nil
	case !l.mayOwn() && (former.Server != l.server || l.borrowsTrust()):
		return l.store.Forget(ctx, l.record)
	case l.borrowsTrust():
		return l.adoptionRefused(former.Identity + " has been managed through a namespaced ProviderConfig")
	case former.Server != l.server && !l.config.MovedFrom(former.Server):
		return fmt.Errorf("%s is on %q, but %s leads to %q, so nothing is created, changed or deleted: point the config back or, "+
			"if the resources have moved, annotate it with %s=%q", former.Identity, former.Server, l.config.Ref, l.server, resource.AnnotationMovedFrom, former.Server)
	}
	l.record.OwnCredentials = l.config.Tenant()
	if former.Server != l.server {
		return l.move(ctx, l.place(former.Identity))
	}
	return nil
}

// borrowsTrust reports whether ownership that only a tenant's config vouches for is being used with shared
// credentials. Such a config can lead to a server of the tenant's that poses as any other.
func (l *look) borrowsTrust() bool {
	return l.record.OwnCredentials && !l.config.Tenant() && !l.config.AllowsAdoption(l.tenant())
}

func (l *look) move(ctx context.Context, to state.Place) error {
	former := l.record.Place
	l.record.Place = to
	if lock, err := l.store.Take(ctx, l.record.Place, l.record.Key); lock != nil || err != nil {
		return l.barred(lock, err)
	}
	if err := l.store.Save(ctx, l.record); err != nil {
		return err
	}
	return l.store.Unlock(ctx, former, l.record.Key)
}

// own makes the object the owner of a resource that exists, by adopting it if need be.
func (l *look) own(ctx context.Context, found observation) error {
	if l.mayOwn() {
		if l.record.Phase == state.Creating {
			l.pass.Event(reasonCreated, "Found "+l.identity+" after a create that was cut short")
		}
		l.record.Phase = state.Exists
		return l.store.Save(ctx, l.record)
	}
	// The record of an orphan may hold its only password, and is not given up for something that cannot be had.
	refusal := l.checkAvailable(ctx, l.identity, found)
	if refusal != nil && l.record.Released {
		return refusal
	}
	if err := cmp.Or(l.store.Forget(ctx, l.record), refusal); err != nil {
		return err
	}
	if err := l.save(ctx); err != nil {
		return err
	}
	if err := l.begin(ctx, state.Exists); err != nil {
		return err
	}
	l.pass.Event(reasonAdopted, "Took over "+l.identity+", which already existed")
	return nil
}

// checkAvailable refuses a resource that another object owns, or that this one may not adopt.
func (l *look) checkAvailable(ctx context.Context, identity string, found observation) error {
	lock, err := l.store.LockOf(ctx, l.place(identity))
	if err != nil || lock.Bars(l.record.Key) {
		return l.barred(lock, err)
	}
	if !found.Exists {
		return nil
	}
	if allowed, err := l.mayAdopt(ctx, found); allowed || err != nil {
		return err
	}
	return l.adoptionRefused(identity + " already exists, and this object did not create it")
}

func (l *look) mayAdopt(ctx context.Context, found observation) (bool, error) {
	if l.tenant() == "" || l.config.Tenant() || found.Adoptable || l.config.AllowsAdoption(l.tenant()) {
		return true, nil
	}
	return l.tenantOwns(ctx, found.PartOf)
}

// tenantOwns reports whether any object of this one's tenant owns a resource.
func (l *look) tenantOwns(ctx context.Context, identity string) (bool, error) {
	lock, err := l.store.LockOf(ctx, l.place(identity))
	if lock == nil || lock.Released {
		return false, err
	}
	record, err := l.store.Load(ctx, lock.Holder)
	return record.Phase == state.Exists && record.Place == lock.Place && record.Tenant == l.tenant() && !record.OwnCredentials, err
}

func (l *look) adoptionRefused(why string) error {
	return loop.Waiting(fmt.Errorf("%s: choose another name, or ask an administrator to list namespace %q in the annotation %s of %s (%s)",
		why, l.tenant(), resource.AnnotationAllowAdoption, l.config.Ref, l.config.Ref.Kind.Group))
}

// begin records that the object holds the wanted resource, and then takes the lock.
func (l *look) begin(ctx context.Context, phase state.Phase) error {
	r := l.wanted()
	if !l.holds() {
		l.record.Tenant, l.record.OwnCredentials = l.tenant(), l.config.Tenant()
	}
	l.record.Phase, l.record.Place, l.record.UID = phase, l.place(l.identity), string(l.pass.Object.GetUID())
	l.record.ExternalName, l.record.Parameters, l.record.Applied = r.ExternalName, r.Parameters, false
	l.record.Alias, l.record.Guards = l.alias, l.guards
	if err := l.store.Save(ctx, l.record); err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.Unlocked)
	return l.take(ctx)
}

// take gets the lock that goes with the record, and forgets the record if another object was first.
func (l *look) take(ctx context.Context) error {
	lock, err := l.store.Take(ctx, l.record.Place, l.record.Key)
	if lock != nil && err == nil {
		err = l.store.Forget(ctx, l.record)
	}
	return l.barred(lock, err)
}

// barred passes an error on, or else explains the lock, if there is one.
func (l *look) barred(lock *state.Lock, err error) error {
	if err != nil || lock == nil {
		return err
	}
	holder := lock.Holder.String()
	if own := l.pass.Object.GetNamespace(); own != "" && own != lock.Holder.Namespace {
		holder = "a " + lock.Holder.Kind + " outside this namespace"
	}
	return loop.Waiting(fmt.Errorf("%s is already owned by %s, as %s records: choose another name, or set spec.managementPolicies to [Observe]",
		lock.Place.Identity, holder, lock.Secret()))
}
