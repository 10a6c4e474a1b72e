package managed

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/state"
)

// mayFind reports whether the provider is to be asked what became of an interrupted create.
func (l *look) mayFind() bool {
	_, finds := l.kind.Handler.(external.Finder)
	return finds && l.holds() && l.record.Phase == state.Creating && l.pass.Object.GetDeletionTimestamp() == nil
}

// findInterrupted gives the object the name of what an interrupted create made, or clears the way for another
// create if it certainly made nothing. Otherwise the look stops.
func (l *look) findInterrupted(ctx context.Context) error {
	if !l.awaitsName() || l.identity != "" {
		return nil
	}
	if !l.mayFind() || !equality.Semantic.DeepEqual(l.record.Parameters, l.parameters()) {
		return l.unknownOutcome() // After an edit, the spec may describe something else.
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var (
		r       = l.initial()
		name    string
		certain bool
		err     error
	)
	l.pass.Slowly(func() { name, certain, err = l.kind.Handler.(external.Finder).Find(ctx, l.connection, r) })
	switch {
	case err != nil:
		return fmt.Errorf("cannot look for what a create that was cut short has made: %w", redact(err, r))
	case name != "":
		l.annotate(crossplane.AnnotationExternalName, name)
		return l.identify()
	case !certain:
		return l.unknownOutcome()
	}
	l.endCreate(resource.AnnotationCreateFailed)
	l.record.Phase = state.Reserved
	return nil
}

// seeThroughAlias keeps a resource that can be imported under several names from getting several owners.
func (l *look) seeThroughAlias(ctx context.Context, found observation) error {
	if found.ExternalName == "" || l.recordOfWanted() == l.record {
		return nil
	}
	r := l.wanted()
	r.ExternalName = found.ExternalName
	identity, err := l.identityOf(r)
	if err != nil || identity == l.identity {
		return redact(err, r)
	}
	if l.alias, l.identity = l.identity, identity; l.recordOfWanted() != l.record {
		return nil
	}
	l.record.Alias = l.alias
	return cmp.Or(l.store.Save(ctx, l.record), loop.ErrStale) // It was observed without its state.
}

// rename follows a resource to which an update has given another name. It returns what moves the lock, once the record is stored.
func (l *look) rename(name string) func(context.Context) error {
	former := l.record.Place
	l.record.FormerName, l.record.Alias = l.record.ExternalName, ""
	l.takeName(name)
	return func(ctx context.Context) error {
		if err := l.store.Unlock(ctx, former, l.record.Key); err != nil {
			return err
		}
		return l.take(ctx)
	}
}

// takeName puts the name that the external system picked on the object and in the record.
func (l *look) takeName(name string) {
	l.annotate(crossplane.AnnotationExternalName, name)
	if l.identify() != nil {
		l.identity = name // The name must be kept, whatever the provider makes of it.
	}
	l.record.ExternalName, l.record.Place = name, l.place(l.identity)
}
