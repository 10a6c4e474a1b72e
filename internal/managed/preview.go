package managed

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	plan "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/pool"
	"github.com/monoplane/monoplane/internal/managed/reference"
)

// previewRate is high, since whoever previews bounds how many resources are looked at together.
const previewRate = 1000

var errNotAsked = errors.New("the provider was not asked")

// A Preview runs the life cycle on a kube.Draft, with providers that observe but only note what they would change.
// Its connections are its own, since the draft's configs may not be the real ones.
type Preview struct {
	options   Options
	providers []*external.Provider
	pools     []*pool.Pool
	// answers keeps each rehearsal from asking a provider what an earlier one did.
	answers sync.Map
}

// NewPreview returns a preview of the providers that run with the same options. It must be closed.
func NewPreview(options Options) *Preview {
	p := &Preview{options: options, providers: options.Changes.runningProviders()}
	for _, provider := range p.providers {
		p.pools = append(p.pools, pool.New(func(ctx context.Context, config external.Config) (external.Connection, error) {
			if isGuessedConfig(config) {
				return unreached{}, nil
			}
			return provider.Connect(ctx, config)
		}, previewRate))
	}
	return p
}

// Close ends the connections.
func (p *Preview) Close() {
	for _, connections := range p.pools {
		connections.Close()
	}
}

// A Rehearsal is one run of a preview, on one draft.
type Rehearsal struct {
	// Specs have the reconciler of each kind. Those of Scouts read the same objects, but stop short of connecting.
	Specs, Scouts map[schema.GroupKind]loop.Spec

	preview *Preview
	guess   external.Guess
	stories sync.Map // A kube.Ref without a version to a *story.
	// casts has the providers that can gain kinds. What runs is a copy of each, with the same set.
	casts map[*external.KindSet]*cast
}

// A cast is what plays one provider in a rehearsal.
type cast struct {
	asking, scouting engine
	kinds            []external.Kind
}

// Rehearse starts a run in which the guess stands for what is known only after apply.
func (p *Preview) Rehearse(guess external.Guess) *Rehearsal {
	r := &Rehearsal{Specs: map[schema.GroupKind]loop.Spec{}, Scouts: map[schema.GroupKind]loop.Spec{}, preview: p, guess: guess}
	r.casts = map[*external.KindSet]*cast{}
	nowhere := pool.New(func(context.Context, external.Config) (external.Connection, error) { return nil, errNotAsked }, previewRate*previewRate)
	for i, provider := range p.providers {
		kinds, _ := provider.CurrentKinds()
		asking := engine{Options: p.options, provider: provider, graph: &reference.Graph{}, pool: p.pools[i], wakers: newWakers(), matched: &lastMatched{}}
		asking.Changes, asking.Activate = &Changes{}, nil
		scouting := asking
		scouting.pool = nowhere
		c := &cast{asking: asking, scouting: scouting}
		if r.add(c, kinds...); provider.Activated != nil {
			r.casts[provider.Activated] = c
		}
	}
	return r
}

// Add rehearses a further kind of a provider, and reports whether that one runs. No pass may be running.
func (r *Rehearsal) Add(provider *external.Provider, kind external.Kind) bool {
	c, runs := r.casts[provider.Activated]
	if runs {
		r.add(c, kind)
	}
	return runs
}

func (r *Rehearsal) add(c *cast, kinds ...external.Kind) {
	c.kinds = append(c.kinds, kinds...)
	c.asking.graph.Follow(c.kinds)
	for _, kind := range kinds {
		for _, namespaced := range kind.Scopes() {
			served := kind.GroupVersionKind(namespaced)
			r.Specs[served.GroupKind()], r.Scouts[served.GroupKind()] = r.spec(&c.asking, kind, served), r.spec(&c.scouting, kind, served)
		}
	}
}

func (r *Rehearsal) spec(e *engine, kind external.Kind, served schema.GroupVersionKind) loop.Spec {
	run := func(ctx context.Context, pass *loop.Pass, step func(*look, context.Context) error) error {
		if !pass.Client.IsDraft() {
			return errors.New("a preview needs the client of a draft")
		}
		known, _ := r.stories.LoadOrStore(pass.Ref().Unversioned(), &story{rehearsal: r, kind: kind, ref: pass.Ref()})
		s := known.(*story)
		if s.Busy = s.Busy || r.isBusy(pass.Ref()); s.Busy {
			return nil
		}
		acted := kind
		acted.Handler = s
		return e.with(external.WithPreview(ctx), pass, acted, func(l *look, ctx context.Context) error {
			s.begin(l)
			return s.end(l, step(l, ctx))
		})
	}
	return loop.Spec{
		Name: "preview", Kind: served, FieldManager: fieldManager, Synced: true, Finalizer: resource.FinalizerManaged,
		Reconcile: func(ctx context.Context, pass *loop.Pass) error { return run(ctx, pass, (*look).reconcile) },
		Finalize: func(ctx context.Context, pass *loop.Pass) (done bool, err error) {
			err = run(ctx, pass, func(l *look, ctx context.Context) error {
				done, err = l.finalize(ctx)
				return err
			})
			return done, err
		},
	}
}

func (r *Rehearsal) isBusy(ref kube.Ref) bool {
	return slices.ContainsFunc(r.preview.options.Changes.Running(), func(change string) bool { return strings.HasSuffix(change, " "+ref.String()) })
}

// Foreseen is what would happen to one external resource.
type Foreseen struct {
	// Action is empty if nothing would.
	Action   plan.Action
	Identity string
	// Changes are the provider's. For a new resource, Before and After say the rest.
	Changes       external.Diff
	Before, After external.Fields
	// Waits says what consent is missing.
	Waits string
	// Unsure is set if an input is known only after apply, and the provider could not be asked about it.
	Unsure bool
	// Busy is set if a real change is under way, so that nothing was looked at.
	Busy bool
}

// Foreseen returns the outcome for an object. No pass over it may be running.
func (r *Rehearsal) Foreseen(ref kube.Ref) Foreseen {
	if known, found := r.stories.Load(ref.Unversioned()); found {
		return known.(*story).Foreseen
	}
	return Foreseen{}
}

// begin notes, on the first look, how things really stand.
func (s *story) begin(l *look) {
	if s.look = l; s.begun {
		return
	}
	s.begun = true
	if l.mayOwn() {
		s.owned, s.formerly = l.record.Place.Identity, l.record.Parameters
	}
}

// end sums up all the looks so far. A change that only lacks consent is an outcome, not an error.
func (s *story) end(l *look, err error) error {
	if loop.IsStale(err) || errors.Is(err, errNotAsked) {
		return err
	}
	waits := err != nil && strings.Contains(err.Error(), resource.AnnotationReplace)
	moves := s.owned != "" && s.owned != l.identity
	f := Foreseen{Identity: s.owned, Unsure: s.unsure}
	switch {
	case waits:
		f.Action, f.Waits, f.Changes = plan.Replace, err.Error(), s.found.Changes
		if moves {
			f.Changes, f.Before, f.After = nil, s.shown(s.formerly), s.shown(l.input())
		} else if len(f.Changes.Replacements()) == 0 {
			f.Action = plan.Update
		}
	case s.deleted && s.created == nil && (!l.owns() || l.pass.Object.GetDeletionTimestamp() != nil):
		f.Action = plan.Delete
	case s.deleted && moves && len(s.found.Changes.Replacements()) == 0:
		f.Action, f.Before, f.After = plan.Replace, s.shown(s.formerly), s.shown(l.input())
	case s.deleted:
		f.Action, f.Changes = plan.Replace, s.found.Changes
	case s.created != nil:
		f.Action, f.Identity, f.After, f.Changes = plan.Create, l.identity, s.created.planned, s.created.secrets
	case s.owned == "" && l.owns():
		f.Action, f.Identity, f.Changes = plan.Adopt, l.identity, s.updated
	case len(s.updated) > 0:
		f.Action, f.Changes = plan.Update, s.updated
	case s.owned != "" && l.record.Released:
		f.Action = plan.Orphan
	}
	if s.Foreseen = f; waits {
		return nil
	}
	return err
}

// shown withholds prepared parameters, which may hold what was read from Secrets.
func (s *story) shown(parameters external.Fields) external.Fields {
	if s.kind.Prepare != nil {
		return nil
	}
	return parameters
}
