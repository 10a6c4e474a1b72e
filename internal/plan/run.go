package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/draft"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	workers = 16
	// maxPasses, maxNesting and maxObjects end the plan of a Composition that never settles, or that composes itself.
	maxPasses  = 64
	maxNesting = 32
	maxObjects = 100_000
	// unfinished is the longest wait by which a pass says that it has more to do, rather than that it polls.
	unfinished = 100 * time.Millisecond
)

var errUnsettled = errors.New("it keeps changing: look for a Composition whose output never settles")

// A role is what the objects of a kind are. Earlier roles go first, so that a provider is asked about the final spec.
type role int

const (
	roleComposition role = iota + 1
	roleClaim
	roleComposite
	roleManaged
)

// controlled is a kind whose reconciler is rehearsed.
type controlled struct {
	role role
	// scout reads the same objects as spec, and calls no provider.
	spec, scout loop.Spec
	definition  xrd.Definition
}

// A subject is an object that has had a pass.
type subject struct {
	tracker *kube.Tracker
	passes  int
	err     error
	// secrets are the Secrets that its passes read.
	secrets []*unstructured.Unstructured
}

// A run is one rehearsal on one draft. Its maps are keyed without versions.
type run struct {
	planner     *Planner
	controllers Controllers
	rehearsal   *managed.Rehearsal
	caller      *caller
	guess       external.Guess
	world       *draft.World
	// kinds changes only while no pass runs.
	kinds map[schema.GroupKind]controlled
	// given are the objects that the caller was found to have the right to write.
	given            map[kube.Ref]bool
	errors, warnings []api.Message
	scoutedManaged   bool
	// awoken says, for each kind that was found not to be served, whether the draft serves it in a provider's place.
	awoken  map[schema.GroupKind]bool
	missing *missingKinds

	mu       sync.Mutex
	subjects map[kube.Ref]*subject
	pending  map[kube.Ref]bool
	ledger   map[kube.Ref]*entry
	// unattended are the changes that something other than the rehearsed controllers would act on.
	unattended []draft.Event
}

func newRun(ctx context.Context, p *Planner, controllers Controllers, rehearsal *managed.Rehearsal, who *caller, guess external.Guess) (r *run, err error) {
	r = &run{
		planner: p, controllers: controllers, rehearsal: rehearsal, caller: who, guess: guess, given: map[kube.Ref]bool{},
		kinds:    map[schema.GroupKind]controlled{controllers.Composition.Kind.GroupKind(): {role: roleComposition, spec: controllers.Composition}},
		subjects: map[kube.Ref]*subject{}, pending: map[kube.Ref]bool{}, ledger: map[kube.Ref]*entry{}, awoken: map[schema.GroupKind]bool{},
	}
	for kind, spec := range rehearsal.Specs {
		crds, err := p.Client.CRDsOf(ctx, kind)
		if err != nil {
			return nil, err
		}
		// A package may serve a kind in a built-in provider's place.
		if !slices.ContainsFunc(crds, custody.Taken) {
			r.kinds[kind] = controlled{role: roleManaged, spec: spec, scout: rehearsal.Scouts[kind]}
		}
	}
	if err := r.learnDefinitions(ctx); err != nil {
		return nil, err
	}
	r.world, err = draft.New(p.Client, draft.Options{
		Guess: guess, Stock: p.Stock, Written: r.written, Finalized: func(kind schema.GroupKind) bool { return r.kinds[kind].spec.Finalizer != "" },
	})
	return r, err
}

func (r *run) roleOf(ref kube.Ref) role { return r.kinds[ref.Kind.GroupKind()].role }

// get returns nil unless the object exists and is of a controlled kind.
func (r *run) get(ctx context.Context, ref kube.Ref) *unstructured.Unstructured {
	kind, isControlled := r.kinds[ref.Kind.GroupKind()]
	if !isControlled {
		return nil
	}
	ref.Kind = kind.spec.Kind
	object, _ := r.world.Client.Get(ctx, ref) // A kind that cannot be read fails the pass of whoever needs it.
	return object
}

func (r *run) wake(ref kube.Ref) {
	if r.roleOf(ref) != 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.pending[ref.Unversioned()] = true
	}
}

// settle runs passes until nothing is left to do.
func (r *run) settle(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := r.attend(ctx); err != nil {
			return err
		}
		if r.tooLarge() {
			return fmt.Errorf("the plan has more than %d objects: plan fewer files at once, or look for a Composition that composes itself", maxObjects)
		}
		if len(r.pending) == 0 {
			if err := r.wakeDependents(ctx); err != nil || len(r.pending) == 0 {
				return err
			}
		}
		due := slices.Collect(maps.Keys(r.pending))
		first := r.roleOf(slices.MinFunc(due, func(a, b kube.Ref) int { return int(r.roleOf(a) - r.roleOf(b)) }))
		due = slices.DeleteFunc(due, func(ref kube.Ref) bool { return r.roleOf(ref) != first })
		for _, ref := range due {
			delete(r.pending, ref)
		}
		each(due, func(ref kube.Ref) { r.reconcile(ctx, ref) })
		if err := r.serveMissing(ctx, due); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// tooLarge is also asked before each pass, since one round of them can multiply the objects.
func (r *run) tooLarge() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ledger) > maxObjects
}

func each[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // None fails.
}

// reconcile runs nothing for an object that the caller may not see.
func (r *run) reconcile(ctx context.Context, ref kube.Ref) {
	object := r.get(ctx, ref)
	if object == nil || ctx.Err() != nil {
		return
	}
	line := r.lineage(ctx, object)
	if len(line) == 0 {
		return
	}
	s := r.subject(ref)
	if s.passes++; s.passes > maxPasses || len(line) > maxNesting {
		s.err = errUnsettled
		return
	}
	if r.tooLarge() {
		return
	}
	var again time.Duration
	if again, s.err = r.pass(ctx, s, r.kinds[ref.Kind.GroupKind()].spec, object); loop.IsStale(s.err) || again > 0 && again <= unfinished && r.roleOf(ref) == roleComposite {
		r.wake(ref)
	}
}

// scout finds out what objects read as things stand, so that a change to any of that wakes them.
func (r *run) scout(ctx context.Context, objects []*unstructured.Unstructured) {
	each(objects, func(object *unstructured.Unstructured) {
		ref := kube.RefOf(object)
		if r.known(ref) || ctx.Err() != nil || len(r.lineage(ctx, object)) == 0 {
			return
		}
		_, _ = r.pass(draft.Frozen(ctx), r.subject(ref), r.kinds[ref.Kind.GroupKind()].scout, object) // It is bound to fail at its first write.
	})
}

func (r *run) pass(ctx context.Context, s *subject, spec loop.Spec, object *unstructured.Unstructured) (again time.Duration, err error) {
	client := s.tracker.Begin()
	if object, err = client.Get(ctx, kube.RefOf(object)); object != nil {
		again, err = loop.Rehearse(ctx, client, r.planner.Log, spec, object)
	}
	s.tracker.End()
	s.secrets = append(s.secrets, s.tracker.Followed(kube.SecretKind)...)
	return again, err
}

func (r *run) known(ref kube.Ref) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.subjects[ref.Unversioned()] != nil
}

func (r *run) subject(ref kube.Ref) *subject {
	ref = ref.Unversioned()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.subjects[ref] == nil {
		r.subjects[ref] = &subject{tracker: r.world.Client.NewTracker(func(kube.Ref) { r.wake(ref) })}
	}
	return r.subjects[ref]
}

// list returns the objects of the controlled kinds that are wanted.
func (r *run) list(ctx context.Context, namespace string, wanted func(controlled) bool) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, kind := range r.kinds {
		if !wanted(kind) {
			continue
		}
		objects, err := r.world.Client.List(ctx, kind.spec.Kind, namespace, nil)
		// The controllers do not act either on a kind that the plane may not read.
		if err != nil && !kube.IsNotServed(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return namespace != "" && object.GetNamespace() == "" })...)
	}
	return all, nil
}

func isResource(kind controlled) bool { return kind.role > roleComposition }
