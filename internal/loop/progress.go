package loop

import (
	"errors"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/progress"
)

// The parts have so long to take an edit before the status is written to say that they are at it. In a crowd they
// wait their turn, and that write would only lengthen the wait.
const (
	lagPatience     = 5 * time.Second
	bulkLagPatience = 5 * time.Minute
)

// verdict is what a pass knows of its object's progress that the conditions do not say.
type verdict struct {
	parts []*unstructured.Unstructured
	// final says that the pass has ended, with this outcome.
	final   bool
	outcome error
	stalled bool
}

// MadeOf names the object's parts. It is not current while one of them fails or has yet to take a change.
func (p *Pass) MadeOf(parts ...*unstructured.Unstructured) { p.verdict.parts = parts }

// Stall says that the error which the pass is about to return needs a person, although it is retried.
func (p *Pass) Stall() { p.verdict.stalled = true }

// writeProgress adds what kstatus reads to a status that has its conditions. It follows from them, so it changes
// when they do and costs no write of its own.
func (p *Pass) writeProgress() {
	goal := progress.GoalOf(p.loop.spec.Kind.GroupKind(), p.loop.spec.Synced)
	if goal == nil || len(p.conditions) == 0 {
		return
	}
	obstacle, found := progress.Judge(p.Object, goal, p.verdict.parts)
	// Only an edit is followed down. A part that is busy for reasons of its own is no news.
	if p.stored.GetDeletionTimestamp() != nil || obstacle.Lagging && progress.Of(p.stored) == progress.Current {
		obstacle, found = progress.Obstacle{}, false
	}
	if obstacle.Lagging && p.canWaitForParts() {
		p.Object.Object["status"] = runtime.DeepCopyJSONValue(p.stored.Object["status"])
		return
	}
	p.subject.mayLagUntil = time.Time{}
	if !p.loop.spec.OwnObservedGeneration {
		p.Status()[crossplane.FieldObservedGeneration] = p.stored.GetGeneration()
	}

	var shown string
	obstacle.Message = shorten(obstacle.Message)
	switch ready := p.Condition(crossplane.TypeReady); {
	case !found:
	case obstacle.Stalled || p.needsPerson(obstacle):
		shown = crossplane.TypeStalled
	case ready.Status == "" || ready.IsTrue(): // Otherwise Ready says it already.
		shown = crossplane.TypeReconciling
	}
	for _, conditionType := range []string{crossplane.TypeReconciling, crossplane.TypeStalled} {
		switch {
		case p.conditionIndex(conditionType) >= 0: // A function has set it.
		case conditionType == shown:
			condition := crossplane.True(shown, obstacle.Reason)
			condition.Message = obstacle.Message
			p.writeCondition(condition)
		default:
			p.RemoveCondition(conditionType)
		}
	}
}

// needsPerson takes an error that no timer retries to need one, unless it waits for another object.
func (p *Pass) needsPerson(obstacle progress.Obstacle) bool {
	v := p.verdict
	if !v.final || p.conditionIndex(obstacle.Condition) < 0 {
		// It is for the end of the pass, or for the kind's other loop, to say otherwise.
		stalled := crossplane.ConditionOf(p.stored.Object, crossplane.TypeStalled)
		return obstacle.Condition != "" && stalled.IsTrue() && stalled.ObservedGeneration == p.stored.GetGeneration() && stalled.Message == obstacle.Message
	}
	return v.outcome != nil && v.stalled ||
		obstacle.Decisive() && errors.As(v.outcome, new(waitingError)) && cause.Of(v.outcome).About == cause.Object{}
}

// canWaitForParts saves the write between an edit and its end: until the status is written, it reads as in progress
// by its old generation. That is only for a short while, and only if the status has no other news.
func (p *Pass) canWaitForParts() bool {
	rehearsing := p.job == nil
	observed, reported := progress.Observed(p.stored)
	if rehearsing || p.loop.spec.OwnObservedGeneration || !reported || observed == p.stored.GetGeneration() || !sameContent(ageless(p.Object), ageless(p.stored)) {
		return false
	}
	if p.subject.mayLagUntil.IsZero() {
		patience := lagPatience
		if p.InBulk() {
			patience = bulkLagPatience
		}
		p.subject.mayLagUntil = time.Now().Add(patience)
	}
	remaining := time.Until(p.subject.mayLagUntil)
	p.After(remaining)
	return remaining > 0
}

// ageless is a shallow copy of a status whose conditions lack their generations.
func ageless(object *unstructured.Unstructured) map[string]any {
	conditions := crossplane.ConditionsOf(object.Object)
	for i := range conditions {
		conditions[i].ObservedGeneration = 0
	}
	status, _ := object.Object["status"].(map[string]any)
	copied := map[string]any{}
	maps.Copy(copied, status)
	copied["conditions"] = conditions
	return copied
}
