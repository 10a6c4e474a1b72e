package trace

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

const (
	// settle lets a burst of changes lead to one look.
	settle = 200 * time.Millisecond
	// poll is the pace for what cannot be watched: kinds that are not served, or that the caller may only get.
	poll = 2 * time.Second
	// mostByName is how many objects of a shelf get a watch each. A watch of all of it begins with every object.
	mostByName = 16
)

// Watch calls look, and again whenever anything that it has read through the client may have changed, until look is
// done or fails, or the context ends. The client must not be used by anything else meanwhile.
func (c *Client) Watch(ctx context.Context, look func() (done bool, err error)) error {
	ctx, cancel := context.WithCancel(ctx)
	w := &watcher{changed: make(chan struct{}, 1), read: map[shelf]map[string]bool{}}
	var following sync.WaitGroup
	w.start = func(place shelf, name string) { following.Go(func() { c.follow(ctx, w, place, name) }) }
	c.watcher = w
	defer func() { cancel(); following.Wait(); c.watcher = nil }()
	for {
		if done, err := look(); done || err != nil {
			return err
		}
		var retry <-chan time.Time
		if w.unserved.Swap(false) {
			c.Rediscover()
			retry = time.After(poll)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-retry:
		case <-w.changed:
			time.Sleep(settle)
		}
	}
}

// follow starts each watch with the objects that exist, so that a change between a read and the watch is not missed.
// An empty name stands for the whole shelf.
func (c *Client) follow(ctx context.Context, w *watcher, place shelf, name string) {
	var options metav1.ListOptions
	if name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
	}
	for {
		if events, err := c.names.Resource(place.resource).Namespace(place.namespace).Watch(ctx, options); err == nil {
			w.wake() // For what was deleted before the watch began.
			for event := range events.ResultChan() {
				if object, is := event.Object.(metav1.Object); is && w.hasRead(place, object.GetName()) {
					w.wake()
				}
			}
			events.Stop()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(poll):
			w.wake()
		}
	}
}

// A watcher remembers what has been read. A nil one does not.
type watcher struct {
	start    func(place shelf, name string)
	changed  chan struct{}
	unserved atomic.Bool

	mu sync.Mutex
	// read has the empty name for a shelf that was listed.
	read map[shelf]map[string]bool
}

func (w *watcher) note(place shelf, name string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.read[place] == nil {
		w.read[place] = map[string]bool{}
	}
	switch read := w.read[place]; {
	case read[name] || read[""] || len(read) > mostByName: // It is watched already.
	case len(read) == mostByName:
		w.start(place, "")
	default:
		w.start(place, name)
	}
	w.read[place][name] = true
}

func (w *watcher) noteUnserved() {
	if w != nil {
		w.unserved.Store(true)
	}
}

func (w *watcher) hasRead(place shelf, name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.read[place][name] || w.read[place][""]
}

func (w *watcher) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
