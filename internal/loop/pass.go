package loop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Pass is one look at one object. It is not safe for concurrent use, but its Client is.
type Pass struct {
	// Object is the reconciler's own copy to edit, status included. Save replaces its content.
	Object *unstructured.Unstructured
	// Client tracks what the pass reads.
	Client *kube.Client

	loop       *Loop
	subject    *subject
	job        *job // Nil in a rehearsal.
	stored     *unstructured.Unstructured
	conditions []crossplane.Condition
	notices    map[notice]bool
	again      time.Duration
	wrote      bool
	undecided  bool
	verdict    verdict
}

func newPass(loop *Loop, subject *subject, client *kube.Client, stored *unstructured.Unstructured) *Pass {
	return &Pass{Object: editable(stored), Client: client, loop: loop, subject: subject, stored: stored, notices: map[notice]bool{}}
}

// editable copies an object but for its managed fields, which are large, and which a write that omits them keeps.
func editable(object *unstructured.Unstructured) *unstructured.Unstructured {
	return (&unstructured.Unstructured{Object: without(object.Object, "")}).DeepCopy()
}

// without is a shallow copy of an object that lacks its managed fields and one top-level field.
func without(object map[string]any, field string) map[string]any {
	object = maps.Clone(object)
	delete(object, field)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		metadata = maps.Clone(metadata)
		delete(metadata, "managedFields")
		object["metadata"] = metadata
	}
	return object
}

// Stored returns the object as the API server last gave it. It must not be changed.
func (p *Pass) Stored() *unstructured.Unstructured { return p.stored }

// Ref names the object.
func (p *Pass) Ref() kube.Ref { return kube.RefOf(p.stored) }

// Log returns a logger that names the controller and the object.
func (p *Pass) Log() *slog.Logger { return p.loop.log.With("object", p.Ref().String()) }

// Save stores the edits to everything but the status now, if there are any: call it to record an intent before
// acting on it. It fails if anyone else has changed the object; return that error, and the pass is run again.
func (p *Pass) Save(ctx context.Context) error {
	if sameContent(without(p.Object.Object, "status"), without(p.stored.Object, "status")) {
		return nil
	}
	saved, err := p.Client.Update(ctx, p.Object)
	if err != nil {
		return fmt.Errorf("cannot update %s: %w", p.Ref(), err)
	}
	p.Refresh(saved)
	return nil
}

// Refresh continues the pass from the answer to a write that the reconciler made to the object itself.
// Edits to the status are kept, and all others are dropped.
func (p *Pass) Refresh(written *unstructured.Unstructured) {
	status, hasStatus := p.Object.Object["status"]
	p.stored, p.wrote = written, true
	p.Object.Object = editable(written).Object
	if hasStatus {
		p.Object.Object["status"] = status
	}
}

// SaveStatus stores the status now, if it changed. It is for showing progress before something slow.
func (p *Pass) SaveStatus(ctx context.Context) error {
	p.writeConditions()
	p.writeProgress()
	if sameContent(p.Object.Object["status"], p.stored.Object["status"]) {
		return nil
	}
	saved, err := p.Client.UpdateStatus(ctx, p.Object)
	if err != nil {
		return fmt.Errorf("cannot update the status of %s: %w", p.Ref(), err)
	}
	if !reflect.DeepEqual(saved.Object["spec"], p.stored.Object["spec"]) {
		p.After(time.Millisecond) // It was read by an older schema, and a pass is not woken by its own write.
	}
	p.stored, p.wrote = saved, true
	p.Object.SetResourceVersion(saved.GetResourceVersion())
	return nil
}

// sameContent takes 1 and 1.0 to be the same, as the API server does.
func sameContent(a, b any) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	left, leftErr := json.Marshal(a)
	right, rightErr := json.Marshal(b)
	return leftErr == nil && rightErr == nil && bytes.Equal(left, right)
}

// After asks for another pass within a time. The soonest request wins.
func (p *Pass) After(delay time.Duration) {
	if delay > 0 && (p.again == 0 || delay < p.again) {
		p.again = delay
	}
}

// Poll asks for a pass a little early, so that it has begun when the interval is up. The time varies, so that objects
// made together are not polled together for ever.
func (p *Pass) Poll(interval time.Duration) {
	p.After(time.Duration(float64(interval) * (0.85 + 0.1*rand.Float64())))
}

// PollInterval returns the interval that the object's annotation asks for, or else the fallback.
func (p *Pass) PollInterval(fallback time.Duration) time.Duration {
	text, set := p.Object.GetAnnotations()[crossplane.AnnotationPollInterval]
	if !set {
		return fallback
	}
	interval, err := time.ParseDuration(text)
	if err != nil || interval <= 0 {
		p.Warn("InvalidPollInterval", fmt.Sprintf("annotation %s: %q is not a positive duration, and has no effect; write one such as 30s or 10m",
			crossplane.AnnotationPollInterval, text))
		return fallback
	}
	return max(interval, time.Second)
}

// Slowly runs work that mostly waits, such as a call to an external system, without holding one of the loop's workers.
func (p *Pass) Slowly(work func()) { p.job.slowly(work) }

// InBulk reports whether the pass is one of a crowd, such as after a start or a change to a Composition, and can wait.
func (p *Pass) InBulk() bool { return p.job != nil && p.job.lane == laneBulk }

// Throttled reports whether the object has lately been woken more often than it is allowed to run.
// If so, another pass follows once it has calmed down.
func (p *Pass) Throttled() bool {
	remaining := calmAfter - time.Since(p.subject.delayedAt)
	p.After(remaining)
	return remaining > 0
}
