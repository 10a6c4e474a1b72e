package composite

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	parallelWrites = 8
	// raceTries is how often a write to a child is tried while others, such as its own controller, keep writing it.
	raceTries     = 4
	problemsShown = 3
)

// findStrays adds to the family the children that are about to be created but exist, and reports whether there were any.
func (w *work) findStrays(ctx context.Context, outcome *compose.Outcome) (found bool, err error) {
	for i := range outcome.Children {
		child := &outcome.Children[i]
		if child.Action != compose.Apply || child.Observed != nil {
			continue
		}
		stray, err := gather.Stray(ctx, w.Client, w.xr, *child)
		known := func(object *unstructured.Unstructured) bool { return object.GetUID() == stray.GetUID() }
		switch _, taken := errors.AsType[*gather.TakenError](err); {
		case taken:
			outcome.Refuse(i, err.Error())
		case err != nil:
			return false, fmt.Errorf("resource %q: %w", child.Name, err)
		case stray != nil && slices.ContainsFunc(w.family.Children, known):
			outcome.Refuse(i, fmt.Sprintf("%s already goes by resource name %q", kube.RefOf(stray), compose.ResourceName(stray)))
		case stray != nil:
			w.family.Children, found = append(w.family.Children, stray), true
		}
	}
	return found, nil
}

// converge makes the children what the outcome says. One that fails does not stop the others.
func (w *work) converge(ctx context.Context, outcome *compose.Outcome) error {
	if err := w.confirmIfInDoubt(ctx); err != nil {
		return err
	}
	// Every name is on record before its object is made, so that a crash cannot lose track of one.
	w.setRefs(outcome)
	if err := w.Save(ctx); err != nil {
		return err
	}

	failures := inParallel(len(outcome.Children), func(i int) error { return w.settle(ctx, &outcome.Children[i]) })
	if slices.ContainsFunc(failures, isMalformed) {
		w.Stall()
	}
	// As with a refused resource, what was dropped may be what the failed one was meant to be.
	failed := slices.ContainsFunc(failures, func(err error) bool { return err != nil })
	pruned := w.prune(ctx, outcome, !failed)
	w.setRefs(outcome)
	return summarize(outcome, failures, pruned)
}

func inParallel(count int, do func(i int) error) []error {
	failures := make([]error, count)
	var writers errgroup.Group
	writers.SetLimit(parallelWrites)
	for i := range count {
		writers.Go(func() error {
			failures[i] = do(i)
			return nil
		})
	}
	_ = writers.Wait()
	return failures
}

// confirmIfInDoubt reads the composite resource live when a child is missing or has lost its owner. The collector
// does both once the resource is deleted, which the cache may not show yet.
func (w *work) confirmIfInDoubt(ctx context.Context) error {
	if !w.family.Missing && !slices.ContainsFunc(w.family.Children, func(child *unstructured.Unstructured) bool { return !w.xr.Controls(child) }) {
		return nil
	}
	live, err := w.Client.GetLive(ctx, w.Ref())
	if err == nil && (live == nil || live.GetResourceVersion() != w.Stored().GetResourceVersion()) {
		return loop.ErrStale
	}
	return err
}

func (w *work) refsOf(outcome *compose.Outcome) []kube.Ref {
	refs := slices.Clone(w.family.Unreachable)
	for _, child := range outcome.Referenced() {
		refs = append(refs, kube.RefOf(child))
	}
	return refs
}

// settle adopts and applies one child, and leaves in it what then exists.
func (w *work) settle(ctx context.Context, child *compose.Child) (err error) {
	if child.Observed != nil && !w.xr.Controls(child.Observed) {
		adopted, err := w.Client.Adopt(ctx, child.Observed, w.Stored())
		if err != nil {
			return err
		}
		child.Observed = adopted
	}
	if child.Action != compose.Apply {
		return nil
	}
	applyTo := func(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		if live != nil && live.GetDeletionTimestamp() != nil {
			// It is made again once it has gone.
			child.Ready = false
			return live, nil
		}
		return apply.Object(ctx, w.Client, w.childManager(), child.Desired, live)
	}
	created := child.Observed == nil
	applied, err := w.whileOurs(ctx, child.Observed, applyTo)
	if err != nil {
		child.Ready = child.Ready && !created
		return err
	}
	if created || applied != child.Observed {
		w.changed.Store(true)
	}
	child.Observed = applied
	return nil
}

// whileOurs repeats a write that lost a race, for as long as the child is still the composite resource's own.
func (w *work) whileOurs(ctx context.Context, child *unstructured.Unstructured, write func(*unstructured.Unstructured) (*unstructured.Unstructured, error)) (*unstructured.Unstructured, error) {
	for try := 1; ; try++ {
		written, err := write(child)
		if child == nil || try == raceTries || !kube.IsLostRace(err) {
			return written, err
		}
		if child, err = w.Client.GetLive(ctx, kube.RefOf(child)); err != nil {
			return nil, err
		}
		if child == nil || !w.xr.Controls(child) {
			return nil, loop.ErrStale
		}
	}
}

func (w *work) childManager() string {
	digest := sha256.Sum256([]byte(w.Stored().GetName() + w.xr.Definition.Composite.GroupKind().String()))
	return "apiextensions.crossplane.io/composed/" + hex.EncodeToString(digest[:])
}

// summarize names the first few children that are not as they should be.
func summarize(outcome *compose.Outcome, failures []error, pruned error) error {
	var problems []string
	retry := pruned != nil
	for i, child := range outcome.Children {
		switch err := failures[i]; {
		case loop.IsStale(err):
			return err
		case err != nil:
			problems = append(problems, fmt.Sprintf("resource %q: %s", child.Name, explain(err, child)))
			retry = true
		case child.Action == compose.Refuse:
			problems = append(problems, fmt.Sprintf("resource %q: %s", child.Name, child.Reason))
		}
	}
	switch more := len(problems) - problemsShown; {
	case len(problems) == 0:
		return pruned
	case more > 0:
		problems = append(problems[:problemsShown], fmt.Sprintf("and %d more", more))
	}
	err := errors.New(strings.Join(problems, ". "))
	if !retry {
		return loop.Waiting(err)
	}
	return err
}

func explain(err error, child compose.Child) string {
	if kube.IsTooLarge(err) {
		err = kube.ErrTooLarge
	}
	if child.Desired == nil || apierrors.IsInvalid(err) {
		return err.Error()
	}
	return fmt.Sprintf("cannot apply %s: %s", kube.RefOf(child.Desired), err)
}
