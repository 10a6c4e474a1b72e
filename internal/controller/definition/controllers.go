package definition

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/monoplane/monoplane/internal/xrd"
)

// controllers are those that run for the XRDs' kinds. Each XRD's are touched by one pass at a time.
type controllers struct {
	lifetime context.Context

	mu      sync.Mutex
	running map[controllerKey]controller
}

type controllerKey struct {
	xrd  string
	role *role
}

type controller struct {
	definition xrd.Definition
	stop       func()
}

func newControllers(lifetime context.Context) *controllers {
	return &controllers{lifetime: lifetime, running: map[controllerKey]controller{}}
}

// run starts a controller, or starts it again if it has another definition. Two never run at once.
func (c *controllers) run(definition xrd.Definition, role *role) error {
	key := controllerKey{definition.Name, role}
	c.mu.Lock()
	current, running := c.running[key]
	c.mu.Unlock()
	if running && reflect.DeepEqual(current.definition, definition) {
		return nil
	}
	c.stop(definition.Name, role)
	stop, err := role.start(c.lifetime, definition)
	if err != nil {
		return fmt.Errorf("cannot start the controller: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running[key] = controller{definition, stop}
	return nil
}

func (c *controllers) stop(name string, role *role) {
	c.stopWhere(func(key controllerKey) bool { return key == controllerKey{name, role} })
}

func (c *controllers) stopAllOf(name string) {
	c.stopWhere(func(key controllerKey) bool { return key.xrd == name })
}

func (c *controllers) stopAll() {
	c.stopWhere(func(controllerKey) bool { return true })
}

func (c *controllers) stopWhere(matches func(controllerKey) bool) {
	var stopping sync.WaitGroup
	c.mu.Lock()
	for key, controller := range c.running {
		if matches(key) {
			delete(c.running, key)
			stopping.Go(controller.stop)
		}
	}
	c.mu.Unlock()
	stopping.Wait()
}
