package plane

import (
	"context"
	"sync"

	"k8s.io/client-go/kubernetes"

	"github.com/monoplane/monoplane/internal/backup/pause"
)

// superviseControllers runs them whenever no restore has paused the plane.
func (p *Plane) superviseControllers(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(p.config)
	if err == nil {
		p.wait, err = pause.Supervise(ctx, client, p.options.Logger, p.runControllers)
	}
	return err
}

func (p *Plane) runControllers(ctx context.Context) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stops, p.changes = nil, nil
	err = p.startControllers(ctx)
	stops := p.stops
	return func() {
		cancel()
		var stopping sync.WaitGroup
		for _, stop := range stops {
			stopping.Go(stop)
		}
		stopping.Wait()
	}, err
}
