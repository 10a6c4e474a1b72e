package kube

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// A share has enough writes in flight to keep an API server busy. While another share is writing too, it has so
	// few that the other's are soon through. Bulk work has half as many.
	writesAlone, writesInCompany = 24, 8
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

// Unpaced returns a client whose writes wait for no share, for those that are lost if they are late.
func (c *Client) Unpaced() *Client {
	unpaced := *c
	unpaced.share = nil
	return &unpaced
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
	inFlight int
	// waiting has a channel to close for each write, oldest first.
	waiting []chan struct{}
}

func (l *lines) limit(share Share) int {
	limit := writesAlone
	if len(l.byShare) > 1 {
		limit = writesInCompany
	}
	if share.Bulk {
		return limit / 2
	}
	return limit
}

func (l *lines) enter(ctx context.Context, share Share) (leave func(), err error) {
	admitted := make(chan struct{})
	l.mu.Lock()
	own := l.byShare[share]
	if own == nil {
		own = &line{}
		l.byShare[share] = own
	}
	if own.waiting = append(own.waiting, admitted); len(own.waiting) == 1 {
		l.admit(share)
	}
	l.mu.Unlock()

	select {
	case <-admitted:
	case <-ctx.Done():
		if l.withdraw(own, admitted) {
			return nil, ctx.Err()
		}
	}
	slow := time.AfterFunc(slowWrite, func() { l.release(share) })
	return func() {
		if slow.Stop() {
			l.release(share)
		}
	}, nil
}

func (l *lines) admit(share Share) {
	if own := l.byShare[share]; len(own.waiting) > 0 && own.inFlight < l.limit(share) {
		close(own.waiting[0])
		own.waiting = own.waiting[1:]
		own.inFlight++
	}
}

// withdraw reports false for a write that has been admitted meanwhile.
func (l *lines) withdraw(own *line, admitted chan struct{}) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(own.waiting, admitted)
	if i >= 0 {
		own.waiting = slices.Delete(own.waiting, i, i+1)
	}
	return i >= 0
}

func (l *lines) release(share Share) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.byShare[share]
	own.inFlight--
	// No more than two, so that the moment between two writes of another share does not let a flood in.
	l.admit(share)
	l.admit(share)
	if own.inFlight == 0 {
		delete(l.byShare, share)
	}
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
