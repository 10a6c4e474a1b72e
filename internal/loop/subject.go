package loop

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"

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
	// backoff is the wait after the last pass, if that failed.
	backoff time.Duration
	// mayLagUntil is set while the status is kept back for the object's parts.
	mayLagUntil time.Time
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
			tracker: l.client.NewRankingTracker(func(waking kube.Waking) { l.queue.add(key, laneOf(waking, self)) }),
		}
	}
	return l.subjects[key]
}

func (l *Loop) refOf(key types.NamespacedName) kube.Ref {
	return kube.Ref{Kind: l.spec.Kind, Namespace: key.Namespace, Name: key.Name}
}

func laneOf(waking kube.Waking, self kube.Ref) lane {
	switch {
	case waking.Cause == self && !waking.InBulk:
		return laneEdit
	case waking.InBulk || waking.Crowd:
		return laneBulk
	}
	return laneDependency
}

// process runs one pass, and decides when the next is due.
func (l *Loop) process(ctx context.Context, j *job) {
	if ctx.Err() != nil {
		return
	}
	key, subject := j.key, l.subject(j.key)
	if !subject.limiter.Allow() {
		subject.delayedAt = time.Now()
		throttled.WithLabelValues(l.spec.Name).Inc()
		l.queue.addAfter(key, min(j.lane, laneRoutine), time.Second/passesPerSecond)
		return
	}

	client := subject.tracker.Begin().For(kube.Share{Tenant: j.tenant, Bulk: j.lane == laneBulk})
	stored, err := client.Get(ctx, l.refOf(key))
	if stored == nil && (err == nil || kube.IsNotServed(err)) {
		subject.tracker.End()
		l.forget(j, subject)
		return
	}
	var again time.Duration
	retry := min(j.lane, laneDependency)
	if err == nil {
		started := time.Now()
		pass := newPass(l, subject, client, stored)
		pass.job = j
		err = pass.run(ctx)
		again = pass.again
		recordPass(l.spec.Name, time.Since(started), err)
		if kube.IsGone(pass.stored) {
			// The pass removed the last finalizer, and its own writes wake nothing.
			l.queue.add(key, min(j.lane, laneRoutine))
		} else if err != nil && pass.overtaken(ctx, client) {
			// If the pass has read that edit, it is not woken by it.
			retry = laneEdit
		}
	}
	subject.tracker.End()

	if err == nil || errors.As(err, new(waitingError)) {
		subject.backoff = 0
	} else {
		l.log.Debug("reconcile failed", "object", l.refOf(key).String(), "error", err)
		subject.backoff = min(max(2*subject.backoff, firstBackoff), maxBackoff)
		l.queue.addAfter(key, retry, subject.backoff)
	}
	if again > 0 {
		l.queue.addAfter(key, laneRoutine, again)
	}
}

func (l *Loop) forget(j *job, subject *subject) {
	subject.tracker.Stop()
	j.gone = true
	l.mu.Lock()
	delete(l.subjects, j.key)
	l.mu.Unlock()
	if l.spec.Gone != nil {
		l.spec.Gone(l.refOf(j.key))
	}
}
