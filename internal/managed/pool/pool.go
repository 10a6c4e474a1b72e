// Package pool shares one connection among all the resources of a ProviderConfig, renews it when the
// config or its credentials change, and limits how fast it is used.
package pool

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"golang.org/x/time/rate"

	"github.com/monoplane/monoplane/internal/external"
)

// A Lane is a queue with a rate limit of its own, so that a user's change never waits behind polling.
type Lane int

// The lanes of each config.
const (
	Routine Lane = iota
	Urgent
)

// A Pool holds the connections of one provider, by the name of their config.
type Pool struct {
	connect func(context.Context, external.Config) (external.Connection, error)
	rate    int

	mu      sync.Mutex
	configs map[string]*entry
}

type entry struct {
	lanes   [2]*rate.Limiter
	current *shared
}

// A shared is one connection, or the attempt to make it.
type shared struct {
	digest     [sha256.Size]byte
	ready      chan struct{}
	connection external.Connection
	err        error
	// holders counts the callers, and the pool itself while the connection is current.
	holders int
}

// New returns a pool that lets perSecond callers through each lane of each config.
func New(connect func(context.Context, external.Config) (external.Connection, error), perSecond int) *Pool {
	return &Pool{connect: connect, rate: perSecond, configs: map[string]*entry{}}
}

func (p *Pool) entry(name string) *entry {
	if p.configs[name] == nil {
		limiter := func() *rate.Limiter { return rate.NewLimiter(rate.Limit(p.rate), p.rate) }
		p.configs[name] = &entry{lanes: [2]*rate.Limiter{limiter(), limiter()}}
	}
	return p.configs[name]
}

// Wait blocks until the config's rate limit lets one more caller through.
func (p *Pool) Wait(ctx context.Context, name string, lane Lane) error {
	p.mu.Lock()
	limiter := p.entry(name).lanes[lane]
	p.mu.Unlock()
	return limiter.Wait(ctx)
}

// Get returns the config's connection, which stays open at least until release is called.
func (p *Pool) Get(ctx context.Context, name string, config external.Config) (connection external.Connection, release func(), err error) {
	encoded, err := json.Marshal(config)
	if err != nil {
		return nil, nil, err
	}
	s, outdated, first := p.join(name, sha256.Sum256(encoded))
	p.leave(outdated)
	if first {
		p.dial(ctx, s, config)
	}
	select {
	case <-s.ready:
		err = s.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		p.leave(s)
		return nil, nil, err
	}
	return s.connection, func() { p.leave(s) }, nil
}

func (p *Pool) dial(ctx context.Context, s *shared, config external.Config) {
	var connection external.Connection
	err := context.Canceled // What the others see if connect panics.
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if s.err = err; err == nil {
			s.connection = connection
		}
		close(s.ready)
	}()
	connection, err = p.connect(ctx, config)
}

func (p *Pool) join(name string, digest [sha256.Size]byte) (s, outdated *shared, first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.entry(name)
	if first = e.current == nil || e.current.digest != digest || e.current.err != nil; first {
		outdated, e.current = e.current, &shared{digest: digest, ready: make(chan struct{}), holders: 1}
	}
	e.current.holders++
	return e.current, outdated, first
}

func (p *Pool) leave(s *shared) {
	if s == nil {
		return
	}
	p.mu.Lock()
	s.holders--
	unused := s.holders == 0 && s.connection != nil
	p.mu.Unlock()
	if unused {
		s.connection.Close()
	}
}

// Drop closes the connection of a config that is gone, once its last caller has released it.
func (p *Pool) Drop(name string) {
	p.mu.Lock()
	current := p.entry(name).current
	delete(p.configs, name)
	p.mu.Unlock()
	p.leave(current)
}

// Close drops every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	configs := p.configs
	p.configs = map[string]*entry{}
	p.mu.Unlock()
	for _, e := range configs {
		p.leave(e.current)
	}
}
