package composite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

func (w *work) reportResponsiveness() {
	if w.Throttled() {
		w.SetCondition(crossplane.False(crossplane.TypeResponsive, "WatchCircuitOpen",
			"It or its children change too often, so it is reconciled only a few times a second; look for two writers undoing each other, or a Composition whose output never settles"))
		return
	}
	w.SetCondition(crossplane.True(crossplane.TypeResponsive, "WatchCircuitClosed"))
}

func (w *work) reportOutcome(outcome *compose.Outcome) {
	w.SetCondition(outcome.Readiness())
	w.SetCondition(outcome.Synced())
	var children []*unstructured.Unstructured
	for _, child := range outcome.Children {
		if child.Observed != nil {
			children = append(children, child.Observed)
		}
	}
	w.passCauseUp(children)
	w.MadeOf(children...)
}

func (w *work) passCauseUp(children []*unstructured.Unstructured) {
	if below, found := cause.Among(children); found {
		w.SetCondition(below.Condition())
	}
}

// markRefusal gives the error of composing the cause of the first child that is refused, or cannot go, for a known one.
func markRefusal(outcome *compose.Outcome, err error) error {
	for _, child := range outcome.Children {
		if child.Action == compose.Refuse && child.Cause.Reason != "" {
			return cause.Fallback(child.Cause.Reason, child.Cause.About, err)
		}
		if child.Action == compose.Remove && child.Observed != nil && cause.IsProtected(child.Observed) {
			return cause.Fallback(cause.HeldByUsage, cause.NameOf(child.Observed), err)
		}
	}
	return cause.Fallback(cause.ResourceRefused, cause.Object{}, err)
}

// isMalformed reports whether the API server refused a child for its content. An apply with a field that the schema
// lacks gets an internal error, which only its text tells from the others.
func isMalformed(err error) bool {
	return apierrors.IsInvalid(err) || err != nil && strings.Contains(err.Error(), "failed to create typed patch object")
}

// reportFunctions passes on the steps' results and conditions, up to the failure if there was one.
func (w *work) reportFunctions(ctx context.Context, outcome *compose.Outcome, failure error) {
	for _, result := range outcome.Results {
		eventType := corev1.EventTypeWarning
		if result.Severity == function.SeverityNormal {
			eventType = corev1.EventTypeNormal
		}
		reason, message := cmp.Or(result.Reason, reasonCompose), fmt.Sprintf("Step %q: %s", result.Step, result.Message)
		w.Tell(w.Stored(), eventType, reason, message)
		if claim := w.claim(ctx, result.Target); claim != nil {
			w.Tell(claim, eventType, reason, result.Message)
		}
	}

	if _, fatal := errors.AsType[*compose.FatalError](failure); fatal {
		w.Stall()
		for _, stored := range crossplane.ConditionsOf(w.Object.Object) {
			w.setCustomCondition(function.Condition{Type: stored.Type, Reason: "FatalError", Message: "A step failed before this condition was set"})
		}
	}
	for _, condition := range outcome.WantedConditions() {
		w.setCustomCondition(condition)
	}
}

func (w *work) setCustomCondition(condition function.Condition) {
	custom, allowed := compose.CustomCondition(condition)
	if !allowed {
		return
	}
	w.SetCondition(custom)
	shown, _ := w.Status()["claimConditionTypes"].([]any)
	if condition.Target == function.TargetCompositeAndClaim && w.isLegacy() && !slices.Contains(shown, any(condition.Type)) {
		w.Status()["claimConditionTypes"] = append(shown, condition.Type)
	}
}

// claim returns the claim, if there is one and it is a target.
func (w *work) claim(ctx context.Context, target function.Target) *unstructured.Unstructured {
	ref := function.Field[function.Object](w.Object.Object, "spec", "claimRef")
	if target != function.TargetCompositeAndClaim || ref == nil || !w.xr.Definition.OffersClaim() {
		return nil
	}
	// An event is not worth failing for.
	claim, _ := w.Client.Untracked().Get(ctx, kube.Ref{
		Kind: w.xr.Definition.Claim, Namespace: function.Field[string](ref, "namespace"), Name: function.Field[string](ref, "name"),
	})
	return claim
}
