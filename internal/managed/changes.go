package managed

import (
	"maps"
	"slices"
	"sync"

	"github.com/monoplane/monoplane/internal/external"
)

// Changes lists the external creates, updates and deletes that are running. The zero value is ready to use.
type Changes struct {
	mu      sync.Mutex
	running map[*string]string
	// providers are those that run, and so may make changes.
	providers []*external.Provider
}

// Running describes each change, as in "creating Database shop".
func (c *Changes) Running() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Values(c.running))
}

func (c *Changes) join(provider *external.Provider) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.providers = append(c.providers, provider)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.Index(c.providers, provider)
		c.providers = slices.Delete(c.providers, i, i+1)
	}
}

func (c *Changes) runningProviders() []*external.Provider {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.providers)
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
