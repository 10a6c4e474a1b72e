package kube

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A topic is something that can be read: one object, or with an index, the objects filed under key.name.
type topic struct {
	kind  schema.GroupVersionKind
	index *Index
	key   objectKey
}

// A change is a new version of an object, or its end.
type change struct {
	ref     Ref
	version uint64
	gone    bool
	// inBulk and crowd are those of a Waking.
	inBulk, crowd bool
}

// crowdSize is how many trackers a change may wake before they count as a crowd.
const crowdSize = 32

// A Waking says why a tracker's work is to run again.
type Waking struct {
	Cause Ref
	// InBulk says that bulk work made the change, and Crowd that the change woke many others too.
	InBulk, Crowd bool
}

func (c change) waking() Waking { return Waking{Cause: c.ref, InBulk: c.inBulk, Crowd: c.crowd} }

// topics knows which trackers follow what.
type topics struct {
	mu        sync.RWMutex
	followers map[topic]map[*Tracker]struct{}
	bulk      bulkWrites
}

func (t *topics) add(topic topic, tracker *Tracker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.followers[topic] == nil {
		t.followers[topic] = map[*Tracker]struct{}{}
	}
	t.followers[topic][tracker] = struct{}{}
}

func (t *topics) remove(topic topic, tracker *Tracker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.followers[topic], tracker); len(t.followers[topic]) == 0 {
		delete(t.followers, topic)
	}
}

func (t *topics) publish(affected []topic, event change) {
	var trackers []*Tracker
	t.mu.RLock()
	for _, topic := range affected {
		for tracker := range t.followers[topic] {
			trackers = append(trackers, tracker)
		}
	}
	t.mu.RUnlock()
	event.inBulk, event.crowd = t.bulk.has(event.ref), len(trackers) > crowdSize
	for _, tracker := range trackers {
		tracker.notify(event)
	}
}

// publishKind tells everyone who read anything of a kind.
func (t *topics) publishKind(kind schema.GroupVersionKind) {
	var affected []topic
	t.mu.RLock()
	for topic := range t.followers {
		if topic.kind == kind {
			affected = append(affected, topic)
		}
	}
	t.mu.RUnlock()
	t.publish(affected, change{ref: Ref{Kind: kind}, gone: true})
}

// A Tracker follows what one piece of repeated work has read. The work's own writes do not wake it.
type Tracker struct {
	client *Client
	wake   func(Waking)

	mu        sync.Mutex
	following map[topic]bool // True if read since Begin.
	running   bool
	seen      map[Ref]change // What the work's own requests returned.
	missed    map[Ref]change // What changed while it ran.
}

// NewTracker returns a tracker that calls wake when something it follows changes. Wake must not block or use a Client.
func (c *Client) NewTracker(wake func(cause Ref)) *Tracker {
	return c.NewRankingTracker(func(waking Waking) { wake(waking.Cause) })
}

// NewRankingTracker is NewTracker for work that is more or less urgent by what woke it.
func (c *Client) NewRankingTracker(wake func(Waking)) *Tracker {
	return &Tracker{client: c, wake: wake, following: map[topic]bool{}}
}

// Begin starts one run of the work, and returns the client that it is to use.
func (t *Tracker) Begin() *Client {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running, t.seen, t.missed = true, map[Ref]change{}, map[Ref]change{}
	for topic := range t.following {
		t.following[topic] = false
	}
	return &Client{connection: t.client.connection, tracker: t, manager: t.client.manager}
}

// End stops following what this run did not read, and wakes the work if it is already out of date.
func (t *Tracker) End() {
	t.mu.Lock()
	for topic, read := range t.following {
		if !read {
			delete(t.following, topic)
			t.client.topics.remove(topic, t)
		}
	}
	seen, missed := t.seen, t.missed
	t.running, t.seen, t.missed = false, nil, nil
	t.mu.Unlock()

	for ref, event := range missed {
		if own, found := seen[ref]; !found || !own.covers(event) {
			t.wake(event.waking())
		}
	}
}

// Stop follows nothing more.
func (t *Tracker) Stop() {
	t.Begin()
	t.End()
}

func (c change) covers(other change) bool {
	if c.gone || other.gone {
		return c.gone == other.gone
	}
	return c.version >= other.version
}

// follow must come before the read, or a change between the two would be lost.
func (t *Tracker) follow(topic topic) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.running {
		return
	}
	if _, known := t.following[topic]; !known {
		t.client.topics.add(topic, t)
	}
	t.following[topic] = true
}

func (t *Tracker) saw(event change) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running {
		t.seen[event.ref] = event
	}
}

// notify waits for the end of a run, since the change may be the run's own, reported before the request returned.
func (t *Tracker) notify(event change) {
	t.mu.Lock()
	running := t.running
	if running {
		t.missed[event.ref] = event
	}
	t.mu.Unlock()
	if !running {
		t.wake(event.waking())
	}
}
