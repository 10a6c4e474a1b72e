package managed

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// A topic is a config, or the identity of an external resource.
type topic struct {
	config   kube.Ref
	identity string
}

// wakers runs objects again for the changes that read tracking does not cover.
type wakers struct {
	mu        sync.Mutex
	loops     map[schema.GroupVersionKind]*loop.Loop
	followers map[topic]map[kube.Ref]bool
	following map[kube.Ref][]topic
	// woken holds the objects that were woken since their last look began.
	woken map[kube.Ref]bool
}

func newWakers() *wakers {
	return &wakers{
		loops: map[schema.GroupVersionKind]*loop.Loop{}, followers: map[topic]map[kube.Ref]bool{},
		following: map[kube.Ref][]topic{}, woken: map[kube.Ref]bool{},
	}
}

// serve also delivers the wakes that came before the loop was known.
func (w *wakers) serve(kind schema.GroupVersionKind, running *loop.Loop) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.loops[kind] = running
	for ref := range w.woken {
		if ref.Kind == kind {
			running.Wake(ref.Namespace, ref.Name)
		}
	}
}

// follow must come before the read that it is to keep fresh.
func (w *wakers) follow(ref kube.Ref, t topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Contains(w.following[ref], t) {
		return
	}
	if w.followers[t] == nil {
		w.followers[t] = map[kube.Ref]bool{}
	}
	w.followers[t][ref] = true
	w.following[ref] = append(w.following[ref], t)
}

// forget ends all that an object follows, and reports whether its external resource said that it changed.
func (w *wakers) forget(ref kube.Ref) (changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.following[ref] {
		if delete(w.followers[t], ref); len(w.followers[t]) == 0 {
			delete(w.followers, t)
		}
	}
	changed = w.woken[ref]
	delete(w.following, ref)
	delete(w.woken, ref)
	return changed
}

func (w *wakers) wake(t topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ref := range w.followers[t] {
		w.woken[ref] = w.woken[ref] || t.identity != ""
		if running := w.loops[ref.Kind]; running != nil {
			running.Wake(ref.Namespace, ref.Name)
		}
	}
}
