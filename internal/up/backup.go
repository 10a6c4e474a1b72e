package up

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"k8s.io/client-go/kubernetes"

	"github.com/monoplane/monoplane/internal/backup"
	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/server/etcd"
	"github.com/monoplane/monoplane/internal/version"
)

// takeDirectory locks it, and copies the database before a new release can touch that.
func (c *controlPlane) takeDirectory(ctx context.Context) error {
	unlock, err := c.options.Dir.Lock(ctx)
	if err != nil {
		return err
	}
	c.undo = append(c.undo, unlock)
	if _, err := os.Stat(c.options.Dir.Restoring()); err == nil && !c.idle {
		return fmt.Errorf("the restore into %s has not finished: run it again, or delete the directory", c.options.Dir)
	}
	copied, err := c.options.Dir.Adopt(version.Monoplane(), c.options.Snapshots.Keep > 0)
	if copied != "" {
		c.options.Plane.Logger.Info("Copied the database, which another release used last", "to", string(copied))
	}
	return err
}

func (c *controlPlane) takeSnapshots(ctx context.Context) {
	c.inBackground(ctx, func(ctx context.Context) {
		c.options.Snapshots.Run(ctx, c.server.Config(), c.options.Dir, c.options.Plane.Logger)
	})
}

func (c *controlPlane) inBackground(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	c.undo = append(c.undo, func() error { cancel(); working.Wait(); return nil })
}

// Restore makes a data directory from a backup, keys included. The plane is paused when it is next started.
func Restore(ctx context.Context, dir datadir.Dir, from *archive.Backup, without []string, logger *slog.Logger) (summary backup.Summary, err error) {
	var files int
	prepare := func() (err error) {
		empty := etcd.Empty(dir.Etcd())
		// Until the pause is stored, a start would give an empty plane that makes everything afresh.
		if empty {
			err = datadir.WriteFile(dir.Restoring(), nil)
		}
		if err == nil {
			files, err = backup.RestoreFiles(dir, from, empty)
		}
		return err
	}
	err = withIdlePlane(ctx, dir, logger, prepare, func(target *backup.Plane) (err error) {
		if summary, err = target.Restore(ctx, from, without); err != nil {
			return err
		}
		return os.RemoveAll(dir.Restoring())
	})
	summary.Files = files
	return summary, err
}

// Visit lets a backup be taken of a plane that has been stopped.
func Visit(ctx context.Context, dir datadir.Dir, logger *slog.Logger, save func(*backup.Plane) error) error {
	return withIdlePlane(ctx, dir, logger, dir.Check, save)
}

// withIdlePlane runs the API server, and no controller. Prepare is called once the directory is locked.
func withIdlePlane(ctx context.Context, dir datadir.Dir, logger *slog.Logger, prepare func() error, work func(*backup.Plane) error) (err error) {
	c := newControlPlane(Options{
		Dir: dir, Bind: "127.0.0.1", Plane: plane.Options{Logger: logger}, Snapshots: backup.Snapshots{Keep: 1},
		Database: etcd.Options{Limit: 1 << 40}, // The limit is for the plane to apply when it runs.
	})
	c.idle = true
	defer func() { err = errors.Join(err, c.stop()) }()
	if err := c.takeDirectory(ctx); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	if err := c.startWithoutControllers(ctx); err != nil {
		return err
	}
	idle, err := backup.Connect(ctx, c.server.Config())
	if err != nil {
		return err
	}
	return work(idle)
}

func (c *controlPlane) startWithoutControllers(ctx context.Context) error {
	if err := c.startServer(ctx); err != nil {
		return err
	}
	if err := c.startPlane(ctx); err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(c.server.Config())
	if err != nil {
		return err
	}
	// The restore waits to be told that no controller runs.
	ctx, cancel := context.WithCancel(ctx)
	wait, err := pause.Supervise(ctx, client, slog.New(slog.DiscardHandler), func(context.Context) (func(), error) { return func() {}, nil })
	c.undo = append(c.undo, func() error { cancel(); wait(); return nil })
	return err
}
