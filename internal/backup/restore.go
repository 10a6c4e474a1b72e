package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/backup/pause"
)

const (
	concurrentWrites = 16
	// mostNamed is how many objects an error or a note names.
	mostNamed = 10
)

// A wave is when an object is created.
type wave int

const (
	namespacesWave wave = iota
	// Admission checks Compositions against XRDs, and those against CRDs, and may have reason to refuse what was stored long ago.
	compositionsWave
	definitionsWave
	crdsWave
	mainWave
	// dependentsWave has what needs another object's new UID, or its existence, from the start.
	dependentsWave
	// gatesWave has what can refuse writes. It comes once all else is finished.
	gatesWave
)

func waveOf(object archive.Object) wave {
	switch resource := object.Resource; {
	case resource.GroupResource().String() == namespaces:
		return namespacesWave
	case resource.GroupResource().String() == compositions:
		return compositionsWave
	case resource.GroupResource().String() == definitions:
		return definitionsWave
	case resource.GroupResource().String() == crds:
		return crdsWave
	case slices.Contains([]string{secrets, approvals}, resource.GroupResource().String()), strings.HasSuffix(resource.Resource, "usages"):
		return dependentsWave
	case resource.Group == "admissionregistration.k8s.io", slices.Contains([]string{"resourcequotas", apiServices}, resource.GroupResource().String()):
		return gatesWave
	}
	return mainWave
}

// An item is an object of the backup, and what has become of it.
type item struct {
	archive.Object
	wave wave
	// version is the resourceVersion of what was created. It is empty if the item needs no finishing.
	version string
	// hasStatus says that creating it stored its status too.
	hasStatus bool
	// hold, if set, edits it so that it stops short of what the original may have done since the backup.
	hold func(*unstructured.Unstructured) error
}

func (i *item) resource() string { return i.Resource.GroupResource().String() }

// some names the first few.
func some(items []*item) string {
	var names []string
	for _, item := range items[:min(len(items), mostNamed)] {
		names = append(names, item.String())
	}
	if more := len(items) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

type restoring struct {
	*Plane
	backup *archive.Backup
	// items are to be restored, and omitted are those that the user leaves out.
	items, omitted []*item
	// leftovers are what an earlier run has made of the omitted.
	leftovers map[*item]*unstructured.Unstructured
	// staying are the omitted that the plane has, and keeps.
	staying map[*item]bool
	// custom has the backup's CRDs, without their schemas, by name.
	custom map[string]customKind
	// authority is what the plane's own conversion webhook is trusted by, in base64.
	authority string
	// formerSystem is the UID of kube-system, if all that was in that cluster is in the backup.
	formerSystem types.UID

	mu sync.Mutex
	Summary
	// uids leads from the backup's UIDs to the plane's.
	uids map[types.UID]types.UID
}

type customKind struct {
	claim, composite, managed bool
	// version is that of the backup's objects, if it has any.
	version string
}

// Restore fills an empty plane, which it pauses first and leaves paused. After a failure it can be run again.
// Without lists the resources and objects to leave out, as the archive names them.
//
// Objects are created without owners, so the garbage collector has nothing to act on. Once all new UIDs are known, each is
// finished with its owners and references.
func (p *Plane) Restore(ctx context.Context, backup *archive.Backup, without []string) (Summary, error) {
	r := &restoring{Plane: p, backup: backup, custom: map[string]customKind{}, uids: map[types.UID]types.UID{}}
	if err := r.choose(without); err != nil {
		return Summary{}, err
	}
	paused, err := r.pause(ctx)
	if err != nil {
		return Summary{}, err
	}
	if paused.Phase() != pause.Writing {
		r.note("an earlier run had written every object that it was asked for, so this one wrote none")
	}
	for _, step := range []struct {
		from, to pause.Phase
		run      func(context.Context) error
	}{{pause.Writing, pause.Deleting, r.write}, {pause.Deleting, pause.Restored, r.deleteAgain}} {
		if paused.Phase() != step.from {
			continue
		}
		if err = step.run(ctx); err == nil {
			err = paused.Advance(ctx, step.to)
		}
		if err != nil {
			return Summary{}, fmt.Errorf("the restore is unfinished, and the plane stays paused. Run it again once this is put right: %w", err)
		}
	}
	r.Objects = len(r.items)
	slices.Sort(r.Notes)
	return r.Summary, nil
}

func (r *restoring) note(format string, values ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Summary.note(format, values...)
}

func (r *restoring) pause(ctx context.Context) (*pause.Pause, error) {
	paused, err := pause.Get(ctx, r.typed)
	again := paused != nil
	if err == nil && !again {
		if err = r.checkTarget(ctx); err == nil {
			paused, err = pause.Begin(ctx, r.typed, r.backup.Checksum)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case paused.Backup() != r.backup.Checksum:
		return nil, errors.New("another backup is being restored into this plane, or has been: go on with that one, or restore into a new plane")
	}
	if again {
		if err := r.findLeftovers(ctx); err != nil {
			return nil, err
		}
	}
	if err := paused.Publish(ctx); err != nil {
		return nil, err
	}
	return paused, paused.AwaitStop(ctx)
}

func (r *restoring) write(ctx context.Context) (err error) {
	if r.authority, err = r.ownAuthority(ctx); err != nil {
		return err
	}
	type step struct {
		from, to wave
		do       func(context.Context, *item) error
	}
	var steps []step
	for wave := namespacesWave; wave < gatesWave; wave++ {
		steps = append(steps, step{wave, wave, r.create})
	}
	// CRDs get their schemas back last.
	steps = append(steps, step{namespacesWave, definitionsWave, r.finish}, step{mainWave, dependentsWave, r.finish}, step{crdsWave, crdsWave, r.finish},
		step{gatesWave, gatesWave, r.create}, step{gatesWave, gatesWave, r.finish})
	for _, step := range steps {
		if err := each(ctx, r.items, func(i *item) bool { return step.from <= i.wave && i.wave <= step.to }, step.do); err != nil {
			return fmt.Errorf("%w\n--without leaves one out", err)
		}
	}
	return r.removeLeftovers(ctx)
}

// each goes on past an item that fails, so that one run names them all.
func each(ctx context.Context, items []*item, wanted func(*item) bool, do func(context.Context, *item) error) error {
	var group errgroup.Group
	group.SetLimit(concurrentWrites)
	refusedUntil := time.Now().Add(retryFor)
	failures := make([]error, len(items))
	for i, item := range items {
		if wanted(item) && ctx.Err() == nil {
			group.Go(func() error {
				if err := retry(ctx, refusedUntil, func() error { return do(ctx, item) }); err != nil {
					failures[i] = fmt.Errorf("  %s: %s", item, err.Error()) // A refusal here is not for want of rights.
				}
				return nil
			})
		}
	}
	_ = group.Wait() // They are in failures.
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%d of the objects failed:\n%w", len(failures), errors.Join(failures[:min(len(failures), mostNamed)]...))
}
