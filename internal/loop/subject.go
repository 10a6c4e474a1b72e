package loop

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/monoplane/monoplane/internal/kube"
)

// An object gets a burst of passes, and then a few a second: a storm of changes costs little, and its last change
// is still acted on.
const (
	passBurst       = 50
	passesPerSecond = 4
	// calmAfter is how long after the last delayed pass an object stops counting as throttled.
	calmAfter = 5 * time.Second
)

// A subject is what a loop remembers of one object between passes. Only the object's own pass touches it.
type subject struct {
	tracker   *kube.Tracker
	limiter   *rate.Limiter
	delayedAt time.Time
	// notices are those of the last pass, and nil before the first.
	notices map[notice]bool
}

func (l *Loop) subject(key types.NamespacedName) *subject {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.subjects[key] == nil {
		self := l.refOf(key)
		l.subjects[key] = &subject{
			limiter: rate.NewLimiter(passesPerSecond, passBurst),
			tracker: l.client.NewTracker(func(cause kube.Ref) {
				if cause == self {
					l.enqueue(key, priorityEdit, 0)
				} else {
					l.enqueue(key, priorityDependency, 0)
				}
			}),
		}
	}
	return l.subjects[key]
}

func (l *Loop) refOf(key types.NamespacedName) kube.Ref {
	return kube.Ref{Kind: l.spec.Kind, Namespace: key.Namespace, Name: key.Name}
}

// process runs one pass, and decides when the next is due.
func (l *Loop) process(ctx context.Context, key types.NamespacedName, priority int) {
	subject := l.subject(key)
	if !subject.limiter.Allow() {
		subject.delayedAt = time.Now()
		throttled.WithLabelValues(l.spec.Name).Inc()
		l.enqueue(key, priorityRoutine, time.Second/passesPerSecond)
		return
	}

	client := subject.tracker.Begin()
	stored, err := client.Get(ctx, l.refOf(key))
	if stored == nil && (err == nil || kube.IsNotServed(err)) {
		subject.tracker.End()
		l.forget(key, subject)
		return
	}
	var again time.Duration
	if err == nil {
		started := time.Now()
		pass := newPass(l, subject, client, stored)
		err = pass.run(ctx)
		again = pass.again
		recordPass(l.spec.Name, time.Since(started), err)
		if kube.IsGone(pass.stored) {
			// The pass removed the last finalizer, and its own writes wake nothing.
			l.enqueue(key, priorityRoutine, 0)
		}
	}
	subject.tracker.End()

	if err == nil || errors.As(err, new(waitingError)) {
		l.queue.Forget(key)
	} else {
		l.log.Debug("reconcile failed", "object", l.refOf(key).String(), "error", err)
		l.queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: new(min(priority, priorityDependency))}, key)
	}
	if again > 0 {
		l.enqueue(key, priorityRoutine, again)
	}
}

func (l *Loop) forget(key types.NamespacedName, subject *subject) {
	subject.tracker.Stop()
	l.queue.Forget(key)
	l.mu.Lock()
	delete(l.subjects, key)
	l.mu.Unlock()
	if l.spec.Gone != nil {
		l.spec.Gone(l.refOf(key))
	}
}
