package up

import (
	"context"
	"errors"
	"os"

	"github.com/monoplane/monoplane/internal/shutdown"
)

// Run runs a control plane until a signal comes, and calls ready with its URL once it serves and has applied what manifests it can.
// After a second signal it returns without waiting for anything: the process must then exit,
// and its next start recovers as it would from a crash.
func Run(ctx context.Context, options Options, signals <-chan os.Signal, ready func(url string) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := newControlPlane(options)
	started := make(chan error, 1)
	go func() { started <- c.start(ctx) }()

	var err error
	select {
	case err = <-started:
		if err == nil {
			paceCollector()
			err = c.serve(signals, ready)
		}
	case <-signals:
		cancel()
		select {
		case <-started: // Its error, if any, is that it was cut short.
		case <-signals:
			return shutdown.ErrForced
		}
	}
	return errors.Join(err, shutdown.Await(c.stop, c.externalChanges, signals, options.Plane.Logger))
}

func (c *controlPlane) serve(signals <-chan os.Signal, ready func(url string) error) error {
	for seeded := c.seeded; ; seeded = nil {
		select {
		case <-seeded:
			if err := ready(c.server.URL()); err != nil {
				return err
			}
		case <-signals:
			return nil
		case err := <-c.server.Failed():
			return err
		}
	}
}
