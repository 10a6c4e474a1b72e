// Package composite reconciles composite resources: it composes each one, makes its children match, and reports.
//
// One Controller serves every XRD; Start runs it for one.
package composite

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	finalizer    = "composite.apiextensions.crossplane.io"
	fieldManager = "apiextensions.crossplane.io/composite"
	workers      = 16
	// A pass that is still writing after maxRounds reports, and goes on after unsettledDelay.
	maxRounds      = 4
	unsettledDelay = 50 * time.Millisecond
)

// Reasons of events.
const (
	reasonSelect  = "SelectComposition"
	reasonCompose = "ComposeResources"
	reasonPublish = "PublishConnectionSecret"
	reasonDelete  = "DeleteCompositeResource"
)

// A Controller holds what the composite resources of all kinds share.
type Controller struct {
	client    *kube.Client
	log       *slog.Logger
	functions gather.Functions
	activate  gather.Activator
	pipelines *gather.Pipelines
	approvals *approval.Gate
}

// New returns a controller that runs nothing yet.
func New(client *kube.Client, log *slog.Logger, functions gather.Functions, activate gather.Activator) *Controller {
	return &Controller{client: client, log: log, functions: functions, activate: activate, pipelines: gather.NewPipelines()}
}

// Start reconciles one XRD's composite resources until the context ends or stop is called.
func (c *Controller) Start(ctx context.Context, definition xrd.Definition) (stop func(), err error) {
	return loop.Start(ctx, c.client, c.log, c.Spec(definition)).Stop, nil
}

// Spec returns the reconciler of one XRD's composite resources.
func (c *Controller) Spec(definition xrd.Definition) loop.Spec {
	r := &reconciler{Controller: c, definition: definition, unrests: cache.NewExpiring()}
	return loop.Spec{
		Name: "composite/" + definition.Name, Kind: definition.Composite, FieldManager: fieldManager, Workers: workers,
		Synced: true, Reconcile: r.reconcile, Finalizer: finalizer, Finalize: r.finalize, Gone: c.approvals.Gone,
		OwnObservedGeneration: definition.OwnObservedGeneration,
	}
}

type reconciler struct {
	*Controller
	definition xrd.Definition
	status     statusSchema
	pending    pendingRevisions
	unrests    *cache.Expiring // A UID to an *unrest.
}

// work is one pass over one composite resource.
type work struct {
	*loop.Pass
	xr gather.Composite
	// family is what existed when the pipeline last ran, and changed says that a child has been written since.
	family  gather.Family
	changed atomic.Bool
	// shared are the inputs that the pipeline has read, and that other composite resources may have too.
	shared map[string]approval.Input
	holds  *holds
	pacing pacing
}

func (r *reconciler) newWork(pass *loop.Pass) *work {
	return &work{Pass: pass, xr: gather.Composite{Unstructured: pass.Object, Definition: r.definition}}
}

func (r *reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	w := r.newWork(pass)
	compose.Identify(w.Object)
	compose.KeepFirstUID(w.Object)
	w.reportResponsiveness()
	pipeline, err := r.selectPipeline(ctx, w)
	if err != nil {
		return loop.WithReason(reasonSelect, err)
	}
	if err := w.nameByPosition(ctx, pipeline.Templates()); err != nil {
		return loop.WithReason(reasonCompose, err)
	}
	outcome, err := r.composeWithStatus(ctx, w, pipeline)
	if outcome == nil {
		return loop.WithReason(reasonCompose, err)
	}
	pass.Poll(pollInterval(pass, outcome))
	if err := w.publish(ctx, outcome); err != nil {
		return loop.WithReason(reasonPublish, err)
	}
	w.reportFunctions(ctx, outcome, nil)
	w.reportOutcome(outcome)
	w.reportHolds(observedOf(outcome))
	return loop.WithReason(reasonCompose, cmp.Or(markRefusal(outcome, err), r.reportUnrest(w)))
}

// composeWithStatus composes again after changing the status, through which one child's values reach another.
// Nothing else would, since a pass is not woken by its own write.
func (r *reconciler) composeWithStatus(ctx context.Context, w *work, pipeline *compose.Pipeline) (*compose.Outcome, error) {
	for round := 1; ; round++ {
		outcome, err := r.composeUntilSettled(ctx, w, pipeline)
		if outcome == nil {
			return nil, err
		}
		seen := function.CopyObject(w.Status())
		if err := r.status.set(ctx, w, outcome, pipeline.Legacy()); err != nil {
			return nil, err
		}
		if round == maxRounds || reflect.DeepEqual(seen, w.Status()) {
			return outcome, err
		}
	}
}

// composeUntilSettled composes again after writing children, since the functions may have more to say about what
// now exists. It returns an outcome with an error if only some children failed.
func (r *reconciler) composeUntilSettled(ctx context.Context, w *work, pipeline *compose.Pipeline) (*compose.Outcome, error) {
	for round := 1; ; round++ {
		outcome, err := r.compose(ctx, w, pipeline)
		if err != nil {
			return nil, err
		}
		if pipeline.Legacy() {
			outcome.PatchSelf(w.Object)
		}
		r.beginRound(w, outcome)
		grants, err := r.holdBack(ctx, w, outcome)
		if err != nil {
			return nil, err
		}
		err = w.convergeWith(ctx, outcome, grants)
		r.endRound(w, outcome)
		switch {
		case loop.IsStale(err):
			return nil, err
		case !w.changed.Swap(false):
			return outcome, err
		case round == maxRounds:
			w.After(unsettledDelay)
			return outcome, err
		}
	}
}

func (r *reconciler) selectPipeline(ctx context.Context, w *work) (*compose.Pipeline, error) {
	revision, err := gather.SelectRevision(ctx, w.Client, w.xr)
	if r.pending.isBrief(w.xr, err) {
		return nil, loop.ErrStale
	}
	if err != nil {
		return nil, err
	}
	w.defaultConnectionSecret(revision)
	w.noteRevision(revision)
	pipeline, err := r.pipelines.Of(revision)
	if err != nil {
		return nil, loop.Waiting(fmt.Errorf("revision %s: %w", revision.GetName(), err))
	}
	return pipeline, nil
}

// compose runs the pipeline on all of the children, those that no reference leads to included.
func (r *reconciler) compose(ctx context.Context, w *work, pipeline *compose.Pipeline) (*compose.Outcome, error) {
	var err error
	if w.family, err = gather.Children(ctx, w.Client, w.xr); err != nil {
		return nil, err
	}
	for {
		input, err := gather.Observe(ctx, w.Client, w.xr, w.family.Children)
		if err != nil {
			return nil, err
		}
		sources := notingSources{gather.Sources{Client: w.Client, Functions: r.functions, Activate: r.activate}, w}
		outcome, err := compose.Run(function.WithSlowly(ctx, w.Slowly), pipeline, input, sources)
		if err != nil {
			w.reportFunctions(ctx, outcome, err)
			return nil, err
		}
		if err := w.limitNesting(ctx, outcome); err != nil {
			return nil, err
		}
		if found, err := w.findStrays(ctx, outcome); err != nil || !found {
			return outcome, err
		}
	}
}

// pollInterval is zero unless asked for: everything that a pipeline reads is watched.
func pollInterval(pass *loop.Pass, outcome *compose.Outcome) time.Duration {
	if outcome.TTL > 0 {
		return max(outcome.TTL, time.Second)
	}
	return pass.PollInterval(0)
}
