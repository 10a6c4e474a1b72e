package kube

import (
	"context"
	"sync"
	"time"
)

const (
	// writesInFlight keeps an API server busy, with so short a line in it that another share's write is soon through.
	writesInFlight = 16
	// slowWrite is when a write stops counting, so that a webhook that hangs holds up only the writes that it reviews.
	slowWrite = 250 * time.Millisecond
)

// A Share says on whose behalf a client writes. Each share has only a few writes in flight at once.
type Share struct {
	Tenant string
	// Bulk work is that of all tenants together. What it writes is bulk work for whoever is woken by it.
	Bulk bool
}

// For returns a client whose writes count towards a share.
func (c *Client) For(share Share) *Client {
	if share.Bulk {
		share.Tenant = ""
	}
	shared := *c
	shared.share = &share
	return &shared
}

// IsWritingInBulk reports whether a change that is being reported is likely to be bulk work's. A listener may call it.
func (c *Client) IsWritingInBulk(ref Ref) bool { return c.topics.bulk.has(ref) }

// beginWrite waits for the turn of the client's share. The answer must be in the store before end is called.
func (c *Client) beginWrite(ctx context.Context, store *store, ref Ref) (end func(), err error) {
	if c.share == nil {
		return func() {}, nil
	}
	leave, err := c.lines.enter(ctx, *c.share)
	if err != nil || !c.share.Bulk {
		return leave, err
	}
	ref.Namespace = store.keyOf(ref.Namespace, ref.Name).namespace
	c.topics.bulk.count(ref, 1)
	return func() {
		c.topics.bulk.count(ref, -1)
		leave()
	}, nil
}

// lines holds the writes of each share that has any.
type lines struct {
	mu      sync.Mutex
	byShare map[Share]*line
}

type line struct {
	inFlight chan struct{}
	writers  int
}

func (l *lines) enter(ctx context.Context, share Share) (leave func(), err error) {
	own := l.join(share, 1)
	select {
	case own.inFlight <- struct{}{}:
	case <-ctx.Done():
		l.join(share, -1)
		return nil, ctx.Err()
	}
	release := func() {
		<-own.inFlight
		l.join(share, -1)
	}
	slow := time.AfterFunc(slowWrite, release)
	return func() {
		if slow.Stop() {
			release()
		}
	}, nil
}

func (l *lines) join(share Share, writers int) *line {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.byShare[share]
	if own == nil {
		own = &line{inFlight: make(chan struct{}, writesInFlight)}
		l.byShare[share] = own
	}
	if own.writers += writers; own.writers == 0 {
		delete(l.byShare, share)
	}
	return own
}

// bulkWrites counts the writes of bulk work that are in flight, by object. The watch may report one before it returns.
type bulkWrites struct {
	mu       sync.Mutex
	byObject map[Ref]int
}

func (b *bulkWrites) count(ref Ref, by int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byObject == nil {
		b.byObject = map[Ref]int{}
	}
	ref = ref.Unversioned()
	if b.byObject[ref] += by; b.byObject[ref] == 0 {
		delete(b.byObject, ref)
	}
}

func (b *bulkWrites) has(ref Ref) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.byObject[ref.Unversioned()] > 0
}
