// Package up runs a whole control plane in one process: the embedded API server, and the plane on top of it.
//
// Run starts the parts in the order that leaves no write unreviewed, and stops them in the order that loses nothing.
package up

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/backup"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/seed"
	"github.com/monoplane/monoplane/internal/server"
	"github.com/monoplane/monoplane/internal/server/etcd"
)

// Options are the settings of `monoplane up`.
type Options struct {
	Dir  datadir.Dir
	Bind string
	Port int
	// Database says how large that may grow.
	Database etcd.Options
	// Access must have passed its Check.
	Access server.Access
	// Snapshots.Keep also says whether the database is copied before an upgrade.
	Snapshots backup.Snapshots
	// Plane.LocalRoot may be relative, or empty for the data directory's own.
	Plane plane.Options
	// Manifests are applied once the plane serves. One that has to wait is applied in the background.
	Manifests manifest.Set
}

type controlPlane struct {
	options   Options
	libraries logs.Libraries
	server    *server.Server
	plane     *plane.Plane
	// idle keeps the controllers from being started.
	idle bool
	// seeded is closed once the manifests are applied, but for those that have to wait.
	seeded chan struct{}
	// undo holds a step for each thing that was started, in the order of starting.
	undo []func() error
}

func newControlPlane(options Options) *controlPlane {
	return &controlPlane{options: options, libraries: logs.Capture(options.Plane.Logger), seeded: make(chan struct{})}
}

// start must be followed by stop, even if it fails. The context bounds only the start.
func (c *controlPlane) start(ctx context.Context) error {
	if err := c.takeDirectory(ctx); err != nil {
		return err
	}
	if err := c.startServer(ctx); err != nil {
		return err
	}
	if err := c.startPlane(ctx); err != nil {
		return err
	}
	c.takeSnapshots(ctx)
	if len(c.options.Manifests.Documents)+len(c.options.Manifests.Problems) > 0 {
		c.applyManifests(ctx)
	} else {
		close(c.seeded)
	}
	return nil
}

func (c *controlPlane) startServer(ctx context.Context) (err error) {
	logger := c.options.Plane.Logger
	programs := c.newRunner()
	c.options.Plane.Runner = programs
	c.server, err = server.Start(ctx, server.Options{
		Dir: c.options.Dir, Bind: c.options.Bind, Port: c.options.Port, Database: c.options.Database, Access: c.options.Access, Services: programs.Resolve,
		Metrics: plane.Metrics(), Clock: clock.RealClock{}, Logger: logger, Libraries: c.libraries.Logger(),
	})
	if err != nil {
		return err
	}
	c.undo = append(c.undo, c.server.Stop)
	if withdraw, err := c.options.Dir.Announce(); err != nil {
		logger.Debug("Client commands need KUBECONFIG to find this plane", "err", err)
	} else {
		c.undo = append(c.undo, withdraw)
	}
	return c.connectRunner(programs)
}

func (c *controlPlane) startPlane(ctx context.Context) (err error) {
	options := c.options.Plane
	options.Plugins.Cache = c.options.Dir.Plugins()
	options.Packages.Cache = c.options.Dir.Packages()
	options.Workspaces.Dir = c.options.Dir.Workspaces()
	if options.LocalRoot == "" {
		options.LocalRoot = c.options.Dir.Local()
	}
	if options.LocalRoot, err = filepath.Abs(options.LocalRoot); err != nil {
		return err
	}
	if c.plane, err = plane.New(c.server.Config(), options); err != nil {
		return err
	}
	if err := c.plane.Install(ctx); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { c.plane.Stop(); return nil })
	endpoints, err := c.plane.Endpoints()
	if err != nil {
		return err
	}
	for _, endpoint := range endpoints {
		c.server.Handle(endpoint.Path(), endpoint.Handler)
	}
	if err := c.server.Open(c.plane.Reviewer()); err != nil || c.idle {
		return err
	}
	return c.plane.Start(ctx)
}

func (c *controlPlane) applyManifests(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	logger := c.options.Plane.Logger
	var applying sync.WaitGroup
	done := sync.OnceFunc(func() { close(c.seeded) })
	applying.Go(func() {
		defer done()
		if err := seed.Apply(ctx, c.server.Config(), c.options.Manifests, c.options.Dir.Applied(), c.plane.Activate, logger, done); err != nil {
			logger.Error("Cannot apply manifests", "err", err)
		}
	})
	c.undo = append(c.undo, func() error { cancel(); applying.Wait(); return nil })
}

func (c *controlPlane) externalChanges() []string {
	if c.plane == nil {
		return nil
	}
	return c.plane.ExternalChanges()
}

// stop ends the controllers, waits for external changes to finish and be recorded, and then ends the API server.
func (c *controlPlane) stop() error {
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
