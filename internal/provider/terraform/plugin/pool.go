package plugin

import (
	"context"
	"sync"
	"time"
)

// failurePause spares a hundred resources with bad credentials a hundred processes.
const failurePause = 2 * time.Second

// A Pool shares plugins by key. It replaces one that has crashed, and stops one that is idle.
type Pool struct {
	idle time.Duration
	// quota is nil for a pool without a limit.
	quota     *Quota
	namespace string

	mu      sync.Mutex
	running map[string]*shared
}

type shared struct {
	ready chan struct{}
	// Set before ready is closed.
	client    *Client
	err       error
	startedAt time.Time

	users int
	timer *time.Timer
}

// NewPool returns a pool whose plugins stop after a time without use.
func NewPool(idle time.Duration) *Pool { return &Pool{idle: idle, running: map[string]*shared{}} }

// Use returns the plugin for a key, which runs at least until done is called. It calls start if there is none.
func (p *Pool) Use(ctx context.Context, key string, start func(context.Context) (*Client, error)) (client *Client, done func(), err error) {
	s, first := p.join(key)
	if first {
		// Others may be waiting for it too, so the caller's patience is not the limit.
		starting, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
		go func() {
			defer p.leave(key, s)
			defer cancel()
			defer close(s.ready)
			if p.quota != nil {
				s.err = p.quota.admit(starting, slot{p, key, s})
			}
			if s.err == nil {
				s.client, s.err = start(starting)
			}
			s.startedAt = time.Now()
		}()
	}
	select {
	case <-s.ready:
		err = s.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		p.leave(key, s)
		return nil, nil, err
	}
	return s.client, func() { p.leave(key, s) }, nil
}

// join counts the start of a plugin as one more user.
func (p *Pool) join(key string) (s *shared, first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s = p.running[key]; s == nil || s.dead() {
		if s != nil && s.client != nil {
			go s.client.Stop()
		}
		s, first = &shared{ready: make(chan struct{}), users: 1}, true
		p.running[key] = s
	}
	if s.users++; s.timer != nil {
		s.timer.Stop()
	}
	return s, first
}

func (s *shared) dead() bool {
	return s.ended() && (s.err == nil || time.Since(s.startedAt) > failurePause)
}

// ended reports whether the process is gone, or has failed to start.
func (s *shared) ended() bool {
	select {
	case <-s.ready:
		return s.err != nil || s.client.Exited()
	default:
		return false
	}
}

func (p *Pool) leave(key string, s *shared) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	wait := p.idle
	if p.running[key] != s {
		wait = 0
	}
	s.timer = time.AfterFunc(wait, func() { p.retire(key, s) })
}

// retire stops a plugin, unless it has found a user meanwhile, and reports whether it had none.
func (p *Pool) retire(key string, s *shared) bool {
	p.mu.Lock()
	unused := s.users == 0
	if unused && p.running[key] == s {
		delete(p.running, key)
	}
	p.mu.Unlock()
	if unused && s.client != nil {
		s.client.Stop()
	}
	return unused
}

// Close stops the idle plugins at once, and each of the others when its last user is done.
func (p *Pool) Close() {
	p.mu.Lock()
	running := p.running
	p.running = map[string]*shared{}
	p.mu.Unlock()
	for key, s := range running {
		p.retire(key, s)
	}
}
