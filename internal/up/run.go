package up

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"
)

var errForced = errors.New("forced to stop")

// Run runs a control plane until a signal comes, and calls ready with its URL once it serves.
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
			err = c.serve(signals, ready)
		}
	case <-signals:
		cancel()
		select {
		case <-started: // Its error, if any, is that it was cut short.
		case <-signals:
			return errForced
		}
	}
	return errors.Join(err, c.shutDown(signals, options.Plane.Logger))
}

func (c *controlPlane) serve(signals <-chan os.Signal, ready func(url string) error) error {
	if err := ready(c.server.URL()); err != nil {
		return err
	}
	select {
	case <-signals:
		return nil
	case err := <-c.server.Failed():
		return err
	}
}

// shutDown stops the control plane, and says which external changes hold it up.
func (c *controlPlane) shutDown(force <-chan os.Signal, logger *slog.Logger) error {
	stopped := make(chan error, 1)
	go func() { stopped <- c.stop() }()
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	var reported []string
	for {
		select {
		case err := <-stopped:
			return err
		case <-force:
			if changes := c.externalChanges(); len(changes) > 0 {
				return fmt.Errorf("%w in the middle of: %s", errForced, strings.Join(changes, "; "))
			}
			return errForced
		case <-ticker.C:
			for _, change := range c.externalChanges() {
				if !slices.Contains(reported, change) {
					reported = append(reported, change)
					logger.Warn("Waiting for an external change to finish; press Ctrl-C again to stop at once", "change", change)
				}
			}
		}
	}
}
