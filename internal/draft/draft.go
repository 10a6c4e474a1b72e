// Package draft is an API server in memory, on top of what a real one holds. It writes nothing to that one.
//
// Whatever is given World.Client works as it would in earnest: its writes are merged, pruned, defaulted and validated,
// and its later reads see them. Options.Written hears of each change.
package draft

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/conversion"
)

// Options are all required.
type Options struct {
	// Guess makes up the UIDs.
	Guess external.Guess
	// Stock defaults an object of one of Kubernetes' own kinds in place, or refuses it.
	Stock func(ctx context.Context, object *unstructured.Unstructured) error
	// Finalized reports whether anything works on the draft that removes a kind's finalizers. If not, they hold nothing up.
	Finalized func(kind schema.GroupKind) bool
	// Written is called with the writer's context, in the order of each object's changes. It must not write.
	Written func(ctx context.Context, event Event)
}

// An Event is one change. Before is nil for an object that is new, and After for one that is gone.
type Event struct {
	Verb          kube.Verb
	Before, After *unstructured.Unstructured
}

// A World is one draft. It is safe for concurrent use.
type World struct {
	Client  *kube.Client
	options Options
	draft   *kube.Draft
	counter atomic.Uint64
	locks   sync.Map // A kube.Ref without a version to a *sync.Mutex.
	rules   sync.Map // A schema.GroupVersionKind to a *lazyRules.
}

// New returns a world whose Client must be closed.
func New(live *kube.Client, options Options) (w *World, err error) {
	w = &World{options: options}
	if w.draft, err = live.NewDraft(w); err != nil {
		return nil, err
	}
	w.Client = w.draft.Client
	return w, nil
}

type frozenKey struct{}

// Frozen returns a context whose writes all fail, as if they had lost a race.
func Frozen(ctx context.Context) context.Context { return context.WithValue(ctx, frozenKey{}, true) }

func (w *World) lock(ref kube.Ref) (unlock func()) {
	known, _ := w.locks.LoadOrStore(ref.Unversioned(), &sync.Mutex{})
	mu := known.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// Store takes an object that is already as an API server would store it, such as the answer to a dry run.
func (w *World) Store(ctx context.Context, before, after *unstructured.Unstructured) {
	defer w.lock(kube.RefOf(after))()
	w.commit(ctx, kube.VerbApply, before, after.DeepCopy())
}

// Touch wakes those who read an object, without changing it.
func (w *World) Touch(object *unstructured.Unstructured) {
	object = object.DeepCopy()
	object.SetResourceVersion(strconv.FormatUint(w.next(), 10))
	w.draft.Put(object)
}

func (w *World) next() uint64 { return kube.FirstDraftVersion + w.counter.Add(1) }

// commit takes over after, and sets what an API server does.
func (w *World) commit(ctx context.Context, verb kube.Verb, before, after *unstructured.Unstructured) *unstructured.Unstructured {
	version := w.next()
	if before == nil {
		after.SetUID(types.UID(fmt.Sprint(w.options.Guess.Text(), "-", version-kube.FirstDraftVersion)))
		after.SetCreationTimestamp(metav1.Now())
		after.SetGeneration(1)
	} else {
		stored, next := metadataOf(before), metadataOf(after)
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"} {
			if value, set := stored[field]; set {
				next[field] = value
			}
		}
		if !reflect.DeepEqual(bodyOf(before), bodyOf(after)) {
			after.SetGeneration(before.GetGeneration() + 1)
		} else if reflect.DeepEqual(stored, next) && reflect.DeepEqual(before.Object["status"], after.Object["status"]) {
			return before
		}
	}
	after.SetResourceVersion(strconv.FormatUint(version, 10))
	if kube.IsGone(after) {
		w.draft.Remove(kube.RefOf(after))
		w.options.Written(ctx, Event{Verb: verb, Before: before})
	} else {
		w.draft.Put(after)
		w.options.Written(ctx, Event{Verb: verb, Before: before, After: after})
	}
	return after
}

func metadataOf(object *unstructured.Unstructured) map[string]any {
	metadata, _ := object.Object["metadata"].(map[string]any)
	return metadata
}

func bodyOf(object *unstructured.Unstructured) map[string]any {
	body := maps.Clone(object.Object)
	delete(body, "metadata")
	delete(body, "status")
	return body
}

// Convert implements kube.DraftServer. It calls no webhook, and knows only how the built-in providers' versions differ.
func (w *World) Convert(object *unstructured.Unstructured, kind schema.GroupVersionKind) *unstructured.Unstructured {
	converted := object.DeepCopy()
	converted.SetGroupVersionKind(kind)
	crds, _ := w.Client.CRDsOf(context.Background(), kind.GroupKind()) // They were read before any object of the kind.
	for _, stored := range crds {
		if strategy, _, _ := unstructured.NestedString(stored.Object, "spec", "conversion", "strategy"); strategy != string(extv1.WebhookConverter) {
			continue
		}
		if crd, err := kube.Decode[extv1.CustomResourceDefinition](stored); err == nil {
			_ = conversion.Convert(crd, converted.Object, kind.GroupVersion().String()) // It fails only for a version without a schema.
		}
	}
	return converted
}
