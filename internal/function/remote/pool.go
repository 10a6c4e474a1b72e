package remote

import (
	"errors"
	"sync"
)

// A Pool keeps one Connection for each name. The zero value is ready, and it is safe for concurrent use.
type Pool struct {
	mu          sync.Mutex
	connections map[string]*Connection
	changed     func(name string)
	closed      bool
}

// OnChange sets what is called when a connection is opened, and when its function is found or lost. It must not block.
func (p *Pool) OnChange(changed func(name string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changed = changed
}

// Connect returns the name's connection. One to another target is closed and replaced.
func (p *Pool) Connect(name string, target Target) (*Connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the plane is stopping")
	}
	if current := p.connections[name]; current != nil && current.target == target {
		return current, nil
	}
	p.disconnect(name)
	connection, err := Dial(target)
	if err != nil {
		return nil, err
	}
	if p.connections == nil {
		p.connections = map[string]*Connection{}
	}
	p.connections[name] = connection
	go connection.watch(func() { p.notify(name) })
	return connection, nil
}

func (p *Pool) notify(name string) {
	p.mu.Lock()
	changed := p.changed
	p.mu.Unlock()
	if changed != nil {
		changed(name)
	}
}

// Disconnect closes the name's connection, if it has one.
func (p *Pool) Disconnect(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disconnect(name)
}

func (p *Pool) disconnect(name string) {
	if connection := p.connections[name]; connection != nil {
		connection.Close()
		delete(p.connections, name)
	}
}

// Close closes every connection, and refuses to make more.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for name := range p.connections {
		p.disconnect(name)
	}
}
