// Package inventory knows, by watch, every claim, composite resource and package that one user may list, and how each
// is doing. It keeps a row for each, and no object.
package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/web/feed"
)

// A Class is a sort of kind.
type Class string

// The classes. Managed has only the managed resources that are part of nothing; the others report to their owners.
const (
	Claim      Class = "claim"
	Composite  Class = "composite"
	Managed    Class = "managed"
	Package    Class = "package"
	Definition Class = "definition"
	Approval   Class = "approval"
	// Events has no rows. It is there to Subscribe to.
	Events Class = "events"
)

// listsAtOnce keeps a provider with a thousand kinds from flooding the API server.
const listsAtOnce = 8

// A Scope says where to look.
type Scope struct {
	// Namespace is the only one if Only is set, and otherwise the one to fall back on.
	Namespace string
	Only      bool
}

// An Inventory reads nothing until it is first subscribed to.
type Inventory struct {
	lifetime context.Context
	scope    Scope
	objects  dynamic.Interface
	names    metadata.Interface
	served   *discovery.DiscoveryClient
	turns    chan struct{}
	start    sync.Once
	// kindsDue asks for the kinds to be discovered again.
	kindsDue chan struct{}

	mu        sync.RWMutex
	shelves   map[schema.GroupKind]*shelf
	events    map[string]*feed.Feed[Event]
	discovery feed.State

	listenersMu sync.Mutex
	listeners   map[chan struct{}][]Class
}

// A shelf is the rows of one kind.
type shelf struct {
	Kind
	rows *feed.Feed[Row]
	stop context.CancelFunc
}

// New returns an inventory that lasts as long as the context.
func New(ctx context.Context, config *rest.Config, scope Scope) (inv *Inventory, err error) {
	inv = &Inventory{
		lifetime: ctx, scope: scope, turns: make(chan struct{}, listsAtOnce), kindsDue: make(chan struct{}, 1),
		shelves: map[schema.GroupKind]*shelf{}, events: map[string]*feed.Feed[Event]{}, listeners: map[chan struct{}][]Class{},
	}
	if inv.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if inv.names, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	inv.served, err = discovery.NewDiscoveryClientForConfig(config)
	return inv, err
}

// Subscribe returns a channel that is ready after any change to those classes, until the context ends.
func (inv *Inventory) Subscribe(ctx context.Context, classes ...Class) <-chan struct{} {
	changed := make(chan struct{}, 1)
	inv.listenersMu.Lock()
	if inv.listeners[changed] = classes; len(inv.listeners) == 1 {
		wake(inv.kindsDue)
	}
	inv.listenersMu.Unlock()
	context.AfterFunc(ctx, func() {
		inv.listenersMu.Lock()
		defer inv.listenersMu.Unlock()
		delete(inv.listeners, changed)
	})
	inv.start.Do(func() { go inv.followKinds(inv.lifetime) })
	return changed
}

func (inv *Inventory) hasListeners() bool {
	inv.listenersMu.Lock()
	defer inv.listenersMu.Unlock()
	return len(inv.listeners) > 0
}

func (inv *Inventory) notify(classes ...Class) {
	inv.listenersMu.Lock()
	defer inv.listenersMu.Unlock()
	for changed, wanted := range inv.listeners {
		if slices.ContainsFunc(classes, func(class Class) bool { return slices.Contains(wanted, class) }) {
			wake(changed)
		}
	}
}

func wake(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}

func (inv *Inventory) shelvesOf(classes []Class) (shelves []*shelf) {
	inv.mu.RLock()
	for _, s := range inv.shelves {
		if slices.Contains(classes, s.Class) {
			shelves = append(shelves, s)
		}
	}
	inv.mu.RUnlock()
	slices.SortFunc(shelves, func(a, b *shelf) int {
		return cmp.Or(cmp.Compare(a.Kind.Kind, b.Kind.Kind), cmp.Compare(a.Group, b.Group))
	})
	return shelves
}

// Kinds returns the served kinds of some classes by name, whether or not the user may list them.
func (inv *Inventory) Kinds(classes ...Class) (kinds []Kind) {
	for _, s := range inv.shelvesOf(classes) {
		kinds = append(kinds, s.Kind)
	}
	return kinds
}

// Rows returns those of some classes, in no order.
func (inv *Inventory) Rows(classes ...Class) (rows []Row) {
	for _, s := range inv.shelvesOf(classes) {
		if s.rows != nil {
			rows = s.rows.AppendTo(rows)
		}
	}
	return rows
}
