package managed

import (
	"maps"
	"slices"
	"sync"
)

// Changes lists the external creates, updates and deletes that are running. The zero value is ready to use.
type Changes struct {
	mu      sync.Mutex
	running map[*string]string
}

// Running describes each change, as in "creating Database shop".
func (c *Changes) Running() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Values(c.running))
}

func (c *Changes) begin(description string) (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*string]string{}
	}
	c.running[&description] = description
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, &description)
	}
}
