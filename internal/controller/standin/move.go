package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/move"
)

// TypeMoved is the condition of a Provider that has been asked to give way to its substitute.
const TypeMoved = "Moved"

const (
	reasonMoving  = "Moving"
	reasonRefused = "Refused"
	reasonUndone  = "Undone"
	reasonMoved   = "Moved"

	// stepPause comes between steps, since a pass is not woken by its own writes.
	stepPause = 500 * time.Millisecond
	// A refused move is checked again, but no sooner than this, and for no more than a tenth of the time.
	checkPause = 5 * time.Second
)

func asksToMove(provider *unstructured.Unstructured) bool {
	return provider.GetAnnotations()[pkg.AnnotationBuiltIn] == "true"
}

// advanceMove lets the first Provider of a family do the work for all.
func (w *work) advanceMove(ctx context.Context) error {
	said := w.Condition(TypeMoved)
	switch {
	case w.move.Done() && said.Status != "":
		w.SetCondition(crossplane.True(TypeMoved, reasonMoved))
		return nil
	case w.move.Done() || !asksToMove(w.Object):
		w.RemoveCondition(TypeMoved)
		return nil
	}
	if i := slices.IndexFunc(w.family, asksToMove); i >= 0 && w.family[i].GetName() != w.Object.GetName() {
		if first := crossplane.ConditionOf(w.family[i].Object, TypeMoved); first.IsFalse() {
			w.SetCondition(first)
		}
		return nil
	}
	if others := slices.DeleteFunc(slices.Clone(w.family), asksToMove); len(others) > 0 && len(w.move.Revisions) > 0 {
		w.SetCondition(crossplane.False(TypeMoved, reasonRefused, fmt.Sprintf(
			`The packages of a cloud share their configs, and move together: also annotate %s with %s: "true"`, kube.NameSome(others), pkg.AnnotationBuiltIn)))
		return w.move.Undo(ctx)
	}
	if said.Reason == reasonUndone {
		return w.move.Undo(ctx)
	}
	successor, loaded := w.Successor(w.substitute)
	if !loaded {
		w.SetCondition(crossplane.False(TypeMoved, reasonMoving, fmt.Sprintf("Waiting for the TerraformProvider of %s to be downloaded: see its conditions", w.substitute.Bridge.Source)))
		w.After(2 * stepPause)
		return nil
	}
	return w.step(ctx, successor)
}

func (w *work) step(ctx context.Context, successor move.Successor) (err error) {
	if w.Condition(TypeMoved).Status == "" {
		w.SetCondition(crossplane.False(TypeMoved, reasonMoving, "Checking every resource"))
		if err := w.SaveStatus(ctx); err != nil {
			return err
		}
	}
	var awaited string
	began := time.Now()
	w.Slowly(func() { awaited, err = w.move.Advance(ctx, successor) })
	refusal, refused := errors.AsType[*move.Refusal](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case refused && refusal.Late:
		// Trying again by itself would stop the provider over and over.
		w.SetCondition(crossplane.False(TypeMoved, reasonUndone, fmt.Sprintf(
			"The real provider runs again; to try once more, remove the annotation %s and put it back. %s", pkg.AnnotationBuiltIn, refusal)))
		if err := w.SaveStatus(ctx); err != nil {
			return err
		}
		return w.move.Undo(ctx)
	case refused:
		w.SetCondition(crossplane.False(TypeMoved, reasonRefused, refusal.Error()))
		w.After(max(checkPause, 9*time.Since(began)))
	case err == nil:
		w.SetCondition(crossplane.False(TypeMoved, reasonMoving, awaited))
		w.After(stepPause)
	}
	if refused {
		return nil
	}
	return err
}
