// Package pool lends connections to PostgreSQL servers.
//
// A [Pool] bounds the connections to each server, whichever users and databases they are for. [Pool.Use] lends one
// for a function's duration. [Pool.UseWithout] also keeps the pool out of a database that is being dropped or copied.
package pool

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// MaxConnections is the most connections that a Pool holds to one server.
	MaxConnections = 8
	// maxSlow leaves connections for other work while databases are copied or dropped.
	maxSlow = MaxConnections / 2

	// idleLife is how long a connection to a Target's default database waits for more work.
	idleLife = 30 * time.Second
	// visitLife is how long a connection to any other database is reused. PostgreSQL waits five seconds for
	// sessions to leave a database that someone drops or copies, so a visit never makes that fail.
	visitLife = time.Second
	// trustedIdle is how long a connection may lie idle and still be lent without a check.
	trustedIdle = time.Second
)

// Pool holds connections to any number of servers. The zero value is ready to use.
type Pool struct {
	mu      sync.Mutex
	servers map[string]*server
}

// server is the bookkeeping for one address, guarded by Pool.mu.
type server struct {
	idle     []*Conn
	lent     map[string]int // by database
	avoided  map[string]int // by database
	busy     int
	slow     int
	visitors int           // calls that are waiting or running
	changed  chan struct{} // closed when waiting calls should look again
}

type request struct {
	target   Target
	database string
	without  string
}

// Use calls work with a connection to a database.
func (p *Pool) Use(ctx context.Context, target Target, database string, work func(*Conn) error) error {
	return p.use(ctx, request{target: target, database: database}, work)
}

// UseWithout calls work with a connection to the default database, while the pool has no other to the database named.
func (p *Pool) UseWithout(ctx context.Context, target Target, database string, work func(*Conn) error) error {
	return p.use(ctx, request{target: target, database: target.DefaultDatabase, without: database}, work)
}

func (p *Pool) use(ctx context.Context, r request, work func(*Conn) error) error {
	s := p.enter(r)
	defer p.leave(s, r)
	conn, err := p.acquire(ctx, s, r)
	if err != nil {
		return err
	}
	defer func() { p.release(s, r, conn) }()
	if conn != nil && time.Since(conn.idleSince) > trustedIdle && !conn.alive(ctx) {
		conn.close()
		conn = nil
	}
	if conn == nil {
		if conn, err = dial(ctx, r.target, r.database); err != nil {
			return err
		}
	}
	return work(conn)
}

func (p *Pool) enter(r request) *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.servers[r.target.Address()]
	if s == nil {
		s = &server{lent: map[string]int{}, avoided: map[string]int{}, changed: make(chan struct{})}
		if p.servers == nil {
			p.servers = map[string]*server{}
		}
		p.servers[r.target.Address()] = s
	}
	s.visitors++
	if r.without != "" {
		s.avoided[r.without]++
	}
	return s
}

func (p *Pool) leave(s *server, r request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.visitors--
	if r.without != "" {
		decrement(s.avoided, r.without)
	}
	close(s.changed)
	s.changed = make(chan struct{})
	p.forgetUnused(r.target.Address())
}

// acquire waits for a place, and returns an idle connection to fill it if one fits.
func (p *Pool) acquire(ctx context.Context, s *server, r request) (*Conn, error) {
	p.mu.Lock()
	for !s.admits(r) {
		changed := s.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for a free connection to %s: %w", r.target.Address(), ctx.Err())
		}
		p.mu.Lock()
	}
	s.busy++
	s.lent[r.database]++
	if r.without != "" {
		s.slow++
	}
	conn := s.take(func(c *Conn) bool { return c.target == r.target && c.database == r.database })
	var unwanted []*Conn
	for {
		next := s.take(func(c *Conn) bool { return c.database == r.without || s.busy+len(s.idle) > MaxConnections })
		if next == nil {
			break
		}
		unwanted = append(unwanted, next)
	}
	p.mu.Unlock()
	for _, c := range unwanted {
		c.close()
	}
	return conn, nil
}

func (s *server) admits(r request) bool {
	if r.without == "" {
		return s.busy < MaxConnections && s.avoided[r.database] == 0
	}
	return s.busy < MaxConnections && s.slow < maxSlow && s.lent[r.without] == 0
}

// take removes the most recently used idle connection that fits, so that the others get to expire.
func (s *server) take(fits func(*Conn) bool) *Conn {
	for i, conn := range slices.Backward(s.idle) {
		if fits(conn) {
			s.idle = slices.Delete(s.idle, i, i+1)
			conn.expiry.Stop()
			return conn
		}
	}
	return nil
}

func (p *Pool) release(s *server, r request, conn *Conn) {
	life := idleLife
	if conn != nil && conn.database != conn.target.DefaultDatabase {
		life = visitLife - time.Since(conn.opened)
	}
	if conn != nil && (life <= 0 || !conn.reusable()) {
		conn.close()
		conn = nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.busy--
	decrement(s.lent, r.database)
	if r.without != "" {
		s.slow--
	}
	if conn != nil {
		conn.idleSince = time.Now()
		conn.expiry = time.AfterFunc(life, func() { p.closeIdle(func(c *Conn) bool { return c == conn }) })
		s.idle = append(s.idle, conn)
	}
}

// Close closes the idle connections. The Pool stays usable.
func (p *Pool) Close() { p.closeIdle(func(*Conn) bool { return true }) }

func (p *Pool) closeIdle(fits func(*Conn) bool) {
	var unwanted []*Conn
	p.mu.Lock()
	for address, s := range p.servers {
		for conn := s.take(fits); conn != nil; conn = s.take(fits) {
			unwanted = append(unwanted, conn)
		}
		p.forgetUnused(address)
	}
	p.mu.Unlock()
	for _, conn := range unwanted {
		conn.close()
	}
}

func (p *Pool) forgetUnused(address string) {
	if s := p.servers[address]; s.visitors == 0 && len(s.idle) == 0 {
		delete(p.servers, address)
	}
}

func decrement(counts map[string]int, key string) {
	if counts[key]--; counts[key] == 0 {
		delete(counts, key)
	}
}
