// Package loop runs a reconciler over every object of a kind, and does what all reconcilers need: pausing,
// the finalizer, the Synced condition, events, metrics, backoff, throttling and the single status write.
//
// A reconciler is given a Pass. It reads through the pass's client, which is all it takes to be run again when
// what it read changes; edits the pass's copy of the object; and returns an error that says what is wrong.
// Whatever it changed in that copy is written on the way out, and nothing is written if it changed nothing.
package loop

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/monoplane/monoplane/internal/kube"
)

const (
	defaultWorkers    = 8
	defaultMaxBackoff = time.Minute
	firstBackoff      = 100 * time.Millisecond
)

// What a user has just done goes before the work that follows from it, and that before timers and restarts.
const (
	priorityRoutine = iota
	priorityDependency
	priorityEdit
)

// A Spec describes a loop.
type Spec struct {
	// Name labels the loop's logs and metrics, as in "composite/apps.example.org".
	Name string
	// Kind need not be served yet.
	Kind schema.GroupVersionKind
	// FieldManager is the name that the loop's writes go under; by default, the client's.
	FieldManager string
	// Workers is how many passes run at once, not counting those inside Pass.Slowly.
	Workers int
	// MaxBackoff is the longest wait before a failed pass is tried again; a minute by default.
	MaxBackoff time.Duration
	// Synced says that the kind has a Synced condition, and honours the annotations that pause and request a reconcile.
	Synced bool
	// Pausable honours the annotation that pauses, for a kind that has a Synced condition only while it is paused.
	Pausable bool

	// Reconcile is called for an object that is not being deleted.
	Reconcile func(ctx context.Context, pass *Pass) error
	// Finalizer, if set, is in the object that Reconcile is given, and so stored by the first Pass.Save.
	Finalizer string
	// Finalize is called for a deleted object that has the finalizer, until it reports that it is done.
	Finalize func(ctx context.Context, pass *Pass) (done bool, err error)
	// Gone, if set, is called once an object no longer exists, to let go of what is kept in memory for it.
	Gone func(ref kube.Ref)
}

// A Loop is a running reconciler.
type Loop struct {
	spec    Spec
	client  *kube.Client
	log     *slog.Logger
	queue   priorityqueue.PriorityQueue[types.NamespacedName]
	workers chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	subjects map[types.NamespacedName]*subject
}

// Start runs a loop until the context ends or it is stopped.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, spec Spec) *Loop {
	if spec.FieldManager != "" {
		client = client.As(spec.FieldManager)
	}
	ctx, cancel := context.WithCancel(ctx)
	l := &Loop{
		spec: spec, client: client, log: log.With("controller", spec.Name), cancel: cancel,
		workers:  make(chan struct{}, cmp.Or(spec.Workers, defaultWorkers)),
		subjects: map[types.NamespacedName]*subject{},
		queue: priorityqueue.New(spec.Name, func(options *priorityqueue.Opts[types.NamespacedName]) {
			options.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](
				firstBackoff, cmp.Or(spec.MaxBackoff, defaultMaxBackoff))
		}),
	}
	startMetrics(spec.Name)
	context.AfterFunc(ctx, l.queue.ShutDown)
	l.running.Go(func() { client.Listen(ctx, spec.Kind, l.objectChanged) })
	l.running.Go(func() { l.dispatch(ctx) })
	return l
}

// Stop cancels the context of the passes that are running, and waits until they have written their results.
func (l *Loop) Stop() {
	l.cancel()
	l.running.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, subject := range l.subjects {
		subject.tracker.Stop()
	}
	clear(l.subjects)
}

// Wake runs a pass for an object soon, for a change that the API server knows nothing of.
func (l *Loop) Wake(namespace, name string) {
	l.enqueue(types.NamespacedName{Namespace: namespace, Name: name}, priorityDependency, 0)
}

// objectChanged only has to introduce an object: from its first pass on, its tracker follows it.
func (l *Loop) objectChanged(before, after *unstructured.Unstructured) {
	if before != nil {
		return
	}
	priority := priorityRoutine
	if _, handled := after.Object["status"]; !handled {
		priority = priorityEdit
	}
	l.enqueue(types.NamespacedName{Namespace: after.GetNamespace(), Name: after.GetName()}, priority, 0)
}

func (l *Loop) enqueue(key types.NamespacedName, priority int, after time.Duration) {
	l.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &priority, After: after}, key)
}

func (l *Loop) dispatch(ctx context.Context) {
	for {
		key, priority, shutdown := l.queue.GetWithPriority()
		if shutdown {
			return
		}
		select {
		case l.workers <- struct{}{}:
		case <-ctx.Done():
			return
		}
		l.running.Go(func() {
			defer func() { <-l.workers }()
			defer l.queue.Done(key)
			l.process(ctx, key, priority)
		})
	}
}
