// Package dormant answers lists and watches of custom kinds that hold no objects, so that the API server need not
// build their storage: validators, field managers, a watch cache and a connection to etcd, for each version.
//
// Put a Gate in front of the handler of custom kinds, behind authorisation. A kind is dormant from when the database
// says that it is empty until the first request that the gate cannot answer, which every write is. That request wakes
// the kind for good: it waits while the open watches move to the real handler, so they miss nothing.
// In any doubt, the gate wakes the kind.
package dormant

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdinformers "k8s.io/apiextensions-apiserver/pkg/client/informers/externalversions/apiextensions/v1"
	crdlisters "k8s.io/apiextensions-apiserver/pkg/client/listers/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/tools/cache"
)

// movePatience is how long a write waits for a kind's watches to move. One that is later has to list again.
const movePatience = 5 * time.Second

// Options connect a Gate to the API server.
type Options struct {
	// Next serves custom kinds. Nothing may write an object of one except through the gate.
	Next http.Handler
	// Unknown answers for a kind that has no CRD.
	Unknown http.Handler
	CRDs    crdinformers.CustomResourceDefinitionInformer
	// Empty asks the database whether a kind holds no objects, and at which revision that is so.
	Empty func(context.Context, schema.GroupResource) (empty bool, revision int64, err error)
}

// A Gate is an http.Handler that keeps empty kinds dormant.
type Gate struct {
	options Options
	crds    crdlisters.CustomResourceDefinitionLister
	// kinds holds a *kind for each CRD's name. It outlives the CRD, as a write to it may.
	kinds sync.Map

	mu sync.Mutex
	// crdChanged is closed and replaced when a CRD may have stopped serving a version.
	crdChanged chan struct{}
}

type kind struct {
	mu sync.Mutex
	// emptySince is the revision from which a dormant kind is known to be empty. It is blank until the database is asked.
	emptySince string
	// held counts the watches that have yet to move.
	held sync.WaitGroup
	// waking is closed when the watches are to move, and awake when requests go through.
	waking, awake chan struct{}
}

// New returns a gate. Call it before the informer starts.
func New(options Options) (*Gate, error) {
	g := &Gate{options: options, crds: options.CRDs.Lister(), crdChanged: make(chan struct{})}
	announce := func(any) {
		g.mu.Lock()
		defer g.mu.Unlock()
		close(g.crdChanged)
		g.crdChanged = make(chan struct{})
	}
	_, err := options.CRDs.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, crd any) { announce(crd) }, DeleteFunc: announce})
	return g, err
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	info, found := request.RequestInfoFrom(r.Context())
	if !found || !info.IsResourceRequest || info.APIGroup == extv1.GroupName {
		g.options.Next.ServeHTTP(w, r)
		return
	}
	resource := schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
	crd, err := g.crds.Get(resource.Resource + "." + resource.Group)
	// A resource with a dot in it spells the name of another group's CRD, whose objects are not where it would be counted.
	if err != nil || crd.Spec.Group != resource.Group {
		// Next might know the CRD a moment later, and would then store an object unseen.
		g.options.Unknown.ServeHTTP(w, r)
		return
	}
	k := g.kindOf(crd.Name)
	if !closed(k.awake) {
		if q, answerable := parse(r, info, crd); answerable && g.answer(w, r, k, q, resource) {
			return
		}
		k.wake()
	}
	g.options.Next.ServeHTTP(w, r)
}

func (g *Gate) kindOf(name string) *kind {
	k, found := g.kinds.Load(name)
	if !found {
		k, _ = g.kinds.LoadOrStore(name, &kind{waking: make(chan struct{}), awake: make(chan struct{})})
	}
	return k.(*kind)
}

// answer reports false, having written nothing, unless the kind is dormant.
func (g *Gate) answer(w http.ResponseWriter, r *http.Request, k *kind, q question, resource schema.GroupResource) bool {
	k.mu.Lock()
	if k.emptySince == "" && !closed(k.waking) {
		// A client that gives up is no reason to wake the kind.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), movePatience)
		if empty, revision, err := g.options.Empty(ctx, resource); err == nil && empty {
			k.emptySince = strconv.FormatInt(revision, 10)
		}
		cancel()
	}
	revision := k.emptySince
	// A client that names any other revision may know of objects that have gone since.
	dormant := revision != "" && !closed(k.waking) && (q.ResourceVersion == "" || q.ResourceVersion == "0" || q.ResourceVersion == revision)
	if dormant && q.Watch {
		k.held.Add(1)
	}
	k.mu.Unlock()

	switch {
	case dormant && q.Watch:
		g.hold(w, r, k, q, revision)
	case dormant:
		return q.sendEmptyList(w, r, revision)
	}
	return dormant
}

// wake returns once requests may go through.
func (k *kind) wake() {
	k.mu.Lock()
	first := !closed(k.waking)
	if first {
		close(k.waking)
	}
	k.mu.Unlock()
	if first {
		open := sync.OnceFunc(func() { close(k.awake) })
		timer := time.AfterFunc(movePatience, open)
		go func() {
			k.held.Wait()
			timer.Stop()
			open()
		}()
	}
	<-k.awake
}

// stillServed reports whether a question's kind is, and returns what is closed once that may have changed.
func (g *Gate) stillServed(q question) (served bool, changed <-chan struct{}) {
	g.mu.Lock()
	changed = g.crdChanged
	g.mu.Unlock()
	crd, err := g.crds.Get(q.crd.Name)
	return err == nil && crd.UID == q.crd.UID && apihelpers.HasServedCRDVersion(crd, q.version.Name), changed
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
