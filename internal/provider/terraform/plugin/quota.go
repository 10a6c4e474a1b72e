package plugin

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// quotaPatience is how long a start waits for a busy plugin to make room.
	quotaPatience = 30 * time.Second
	quotaRetry    = 50 * time.Millisecond
)

// A Quota limits the plugins that the pools of tenants run at once. To make room, it stops an idle one.
type Quota struct {
	// Each is the limit for one namespace, and All for all of them together.
	Each, All int

	mu sync.Mutex
	// slots has the oldest first.
	slots []slot
}

type slot struct {
	pool   *Pool
	key    string
	plugin *shared
}

// NewPool returns a pool whose plugins count towards a namespace's share.
func (q *Quota) NewPool(idle time.Duration, namespace string) *Pool {
	pool := NewPool(idle)
	pool.quota, pool.namespace = q, namespace
	return pool
}

// admit returns once there is room for a plugin. It is then counted until it has ended, or failed to start.
func (q *Quota) admit(ctx context.Context, wanted slot) error {
	ctx, cancel := context.WithTimeout(ctx, quotaPatience)
	defer cancel()
	for {
		rivals, full := q.take(wanted)
		if full == nil {
			return nil
		}
		for _, rival := range rivals {
			if rival.pool.retire(rival.key, rival.plugin) {
				break
			}
		}
		select {
		case <-time.After(quotaRetry):
		case <-ctx.Done():
			return full
		}
	}
}

// take gives a plugin its slot, or else returns those of which one has to end first.
func (q *Quota) take(wanted slot) (rivals []slot, full error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.slots = slices.DeleteFunc(q.slots, func(s slot) bool { return s.plugin.ended() })
	own := slices.DeleteFunc(slices.Clone(q.slots), func(s slot) bool { return s.pool.namespace != wanted.pool.namespace })
	const message = "the ProviderConfigs of %s may run %d processes of the provider at once, and all are busy: wait, or use fewer configs"
	switch {
	case len(own) >= q.Each:
		return own, fmt.Errorf(message, "a namespace", q.Each)
	case len(q.slots) >= q.All:
		return slices.Clone(q.slots), fmt.Errorf(message, "all namespaces together", q.All)
	}
	q.slots = append(q.slots, wanted)
	return nil, nil
}
