// Package up runs a whole control plane in one process: the embedded API server, and the plane on top of it.
//
// Start returns once it serves. Stop takes it down in the order that loses nothing.
package up

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/seed"
	"github.com/monoplane/monoplane/internal/server"
)

// Options are the settings of `monoplane up`.
type Options struct {
	Dir  datadir.Dir
	Bind string
	Port int
	// Plane.LocalRoot may be relative, or empty for the data directory's own.
	Plane plane.Options
	// Manifests are applied in the background, once the plane serves.
	Manifests manifest.Set
}

// A ControlPlane is a running API server with its controllers.
type ControlPlane struct {
	server    *server.Server
	plane     *plane.Plane
	libraries logs.Libraries
	// undo holds a step for each thing that was started, in the order of starting.
	undo []func() error
}

// Start brings a control plane up. The context bounds only the start.
func Start(ctx context.Context, options Options) (*ControlPlane, error) {
	c := &ControlPlane{libraries: logs.Capture(options.Plane.Logger)}
	if err := c.start(ctx, options); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, options Options) (err error) {
	logger := options.Plane.Logger
	if options.Plane.LocalRoot == "" {
		options.Plane.LocalRoot = options.Dir.Local()
	}
	if options.Plane.LocalRoot, err = filepath.Abs(options.Plane.LocalRoot); err != nil {
		return err
	}
	unlock, err := options.Dir.Lock(ctx)
	if err != nil {
		return err
	}
	c.undo = append(c.undo, unlock)

	c.server, err = server.Start(ctx, server.Options{
		Dir: options.Dir, Bind: options.Bind, Port: options.Port,
		Metrics: plane.Metrics(), Clock: clock.RealClock{}, Logger: logger, Libraries: c.libraries.Logger(),
	})
	if err != nil {
		return err
	}
	c.undo = append(c.undo, c.server.Stop)
	if withdraw, err := options.Dir.Announce(); err != nil {
		logger.Debug("Client commands need KUBECONFIG to find this plane", "err", err)
	} else {
		c.undo = append(c.undo, withdraw)
	}

	if c.plane, err = plane.Install(ctx, c.server.Config(), options.Plane); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { c.plane.Stop(); return nil })
	if err := c.server.Open(c.plane.Reviewer()); err != nil {
		return err
	}
	if err := c.plane.Start(ctx); err != nil {
		return err
	}
	if len(options.Manifests.Documents)+len(options.Manifests.Problems) > 0 {
		c.applyManifests(ctx, options)
	}
	return nil
}

func (c *ControlPlane) applyManifests(ctx context.Context, options Options) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var applying sync.WaitGroup
	applying.Go(func() {
		if err := seed.Apply(ctx, c.server.Config(), options.Manifests, options.Dir.Applied(), options.Plane.Logger); err != nil {
			options.Plane.Logger.Error("Cannot apply manifests", "err", err)
		}
	})
	c.undo = append(c.undo, func() error { cancel(); applying.Wait(); return nil })
}

// URL is where clients on this machine reach the plane.
func (c *ControlPlane) URL() string { return c.server.URL() }

// Failed delivers the reason if the API server stops by itself.
func (c *ControlPlane) Failed() <-chan error { return c.server.Failed() }

// ExternalChanges describes what Stop is waiting for.
func (c *ControlPlane) ExternalChanges() []string { return c.plane.ExternalChanges() }

// Stop ends the controllers, waits for external changes to finish and be recorded, and then ends the API server.
func (c *ControlPlane) Stop() error {
	c.libraries.Hush()
	var errs []error
	for _, undo := range slices.Backward(c.undo) {
		errs = append(errs, undo())
	}
	if c.plane != nil {
		c.plane.Close()
	}
	return errors.Join(errs...)
}
