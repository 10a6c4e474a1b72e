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

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/progress"
)

const (
	defaultWorkers = 8
	maxBackoff     = time.Minute
	firstBackoff   = 100 * time.Millisecond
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
	// Synced says that the kind has a Synced condition, and honours the annotations that pause and request a reconcile.
	Synced bool
	// Pausable honours the annotation that pauses, for a kind that has a Synced condition only while it is paused.
	Pausable bool
	// OwnObservedGeneration leaves status.observedGeneration to Reconcile, for a kind that gives it a meaning of its own.
	OwnObservedGeneration bool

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
	queue   *queue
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
		subjects: map[types.NamespacedName]*subject{},
	}
	l.queue = newQueue(spec.Name, cmp.Or(spec.Workers, defaultWorkers), func(j *job) { l.process(ctx, j) })
	startMetrics(spec.Name)
	l.running.Go(func() { l.takeCensus(ctx) })
	l.running.Go(func() {
		client.Listen(ctx, spec.Kind, l.objectChanged)
		l.queue.close()
	})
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
	l.queue.add(types.NamespacedName{Namespace: namespace, Name: name}, laneDependency)
}

// objectChanged only has to bring an object to its first pass: from then on, its tracker follows it.
func (l *Loop) objectChanged(before, after *unstructured.Unstructured) {
	if after == nil {
		return
	}
	key := types.NamespacedName{Namespace: after.GetNamespace(), Name: after.GetName()}
	lane := laneEdit
	if l.client.IsWritingInBulk(l.refOf(key)) || before == nil && isHandled(after) {
		lane = laneBulk
	}
	if before != nil {
		l.queue.hasten(key, lane)
		return
	}
	tenant := key.Namespace
	if tenant == "" {
		tenant = after.GetLabels()[crossplane.LabelClaimNamespace]
	}
	l.queue.introduce(key, tenant, lane)
}

// isHandled reports whether nothing shows that an object has changed since a pass last saw it.
func isHandled(object *unstructured.Unstructured) bool {
	observed := crossplane.ConditionOf(object.Object, crossplane.TypeSynced).ObservedGeneration
	return !progress.IsNew(object) && object.GetDeletionTimestamp() == nil && (observed == 0 || observed == object.GetGeneration())
}
