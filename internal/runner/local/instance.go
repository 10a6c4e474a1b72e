package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/runner/sandbox"
	"github.com/monoplane/monoplane/internal/runner/unpack"
)

const (
	firstBackoff = 500 * time.Millisecond
	// maxBackoff is also how long a program must have run for its next restart to be quick again.
	maxBackoff = time.Minute
	// settling is how long a program that need not listen must last to count as running.
	settling = 2 * time.Second
	// patience is how long one that must listen has before the condition says that it does not.
	patience      = 30 * time.Second
	upkeepPeriod  = time.Minute
	probeInterval = 50 * time.Millisecond
)

// An instance keeps one program running until its context ends.
type instance struct {
	runner *Runner
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	// updated is signalled when task is replaced by one for the same program.
	updated chan struct{}

	task    atomic.Pointer[task]
	status  atomic.Pointer[runner.Status]
	process atomic.Pointer[sandbox.Process]
}

func newInstance(r *Runner, first *task) *instance {
	i := &instance{runner: r, done: make(chan struct{}), updated: make(chan struct{}, 1)}
	i.ctx, i.cancel = context.WithCancel(context.Background())
	i.task.Store(first)
	i.status.Store(&runner.Status{Message: "Starting"})
	return i
}

func (i *instance) update(next *task) {
	i.task.Store(next)
	select {
	case i.updated <- struct{}{}:
	default:
	}
}

func (i *instance) report(status runner.Status) {
	if old := i.status.Swap(&status); old.Message != status.Message || old.Endpoint != status.Endpoint {
		i.runner.notify(i.task.Load().Revision)
	}
}

func (i *instance) supervise() {
	for backoff := firstBackoff; i.ctx.Err() == nil; backoff = min(2*backoff, maxBackoff) {
		started := time.Now()
		err := i.runOnce()
		if i.ctx.Err() != nil {
			return
		}
		if time.Since(started) > maxBackoff {
			backoff = firstBackoff
		}
		i.report(runner.Status{Message: "Restarting with backoff: " + err.Error()})
		select {
		case <-i.ctx.Done():
		case <-time.After(backoff):
		}
	}
}

// A run is one life of a program.
type run struct {
	*instance
	folder   string
	launcher sandbox.Launcher
	token    token
	last     lastOutput
}

// runOnce says why the program is not running, unless it was told to stop.
func (i *instance) runOnce() error {
	options, task := i.runner.options, i.task.Load()
	launcher, err := i.runner.findLauncher(i.ctx)
	if err != nil {
		return err
	}
	held, err := hold(filepath.Join(options.Dir, "locks", task.name().Kind, task.Package))
	if err != nil {
		return err
	}
	defer held.Close()
	r := &run{instance: i, folder: filepath.Join(options.Dir, task.name().Kind, task.Package), launcher: launcher}
	defer func() { _ = removeAll(r.folder) }() // The next run tries again.
	spec, err := r.prepare(task)
	if err != nil {
		return err
	}
	log, err := options.Logs.Append(task.name())
	if err != nil {
		return err
	}
	defer log.Close()

	spec.Held, spec.Output = held, io.MultiWriter(&r.last, log)
	process, err := launcher.Start(i.ctx, spec)
	if err != nil {
		return fmt.Errorf("cannot start: %w", err)
	}
	i.process.Store(process)
	defer i.process.Store(nil)
	return r.attend(process)
}

func (r *run) prepare(task *task) (spec sandbox.Spec, err error) {
	spec = task.pod.Spec(r.volumes())
	spec.Port, spec.Scratch = task.port(), filepath.Join(r.folder, "scratch")
	if spec.Image, err = unpack.Image(r.ctx, r.runner.options.Packages, task.Image); err != nil {
		return spec, err
	}
	if err := errors.Join(removeAll(r.folder), os.MkdirAll(spec.Scratch, 0o700)); err != nil {
		return spec, err
	}
	if err := r.connect(&spec, task); err != nil {
		return spec, err
	}
	return spec, r.refresh()
}

func (r *run) volumes() string { return filepath.Join(r.folder, "volumes") }

// refresh brings the files that the program reads up to date.
func (r *run) refresh() error {
	task := r.task.Load()
	return errors.Join(task.pod.Write(r.volumes()), r.renewToken(task))
}

// attend follows a program until it has ended.
func (r *run) attend(process *sandbox.Process) error {
	probing, stopProbing := context.WithCancel(r.ctx)
	probed := make(chan struct{})
	go func() {
		defer close(probed)
		r.probe(probing, process)
	}()
	defer func() { stopProbing(); <-probed }()

	upkeep := time.NewTicker(upkeepPeriod)
	defer upkeep.Stop()
	log := r.runner.options.Logger.With("revision", r.task.Load().Revision.String())
	for {
		select {
		case <-r.ctx.Done():
			process.Stop(r.task.Load().grace())
			return nil
		case <-process.Done():
			log.Warn("A package's program has ended", "outcome", process.Outcome())
			return r.last.explain(process, append([]string{r.token.text}, r.task.Load().pod.Secrets...))
		case <-r.updated:
		case <-upkeep.C:
		}
		if err := r.refresh(); err != nil && r.ctx.Err() == nil {
			log.Warn("Cannot renew a package's files; trying again in a minute", "err", err)
		}
	}
}

// probe reports the program as ready once it is.
func (r *run) probe(ctx context.Context, process *sandbox.Process) {
	started := time.Now()
	for {
		task := r.task.Load()
		address, age := process.Address(task.port()), time.Since(started)
		if speaksTLS(ctx, address) || !task.Serves && age > settling {
			r.report(runner.Status{Ready: true, Message: "Runs as " + r.launcher.Name(), Endpoint: address})
			return
		}
		if age > patience {
			r.report(runner.Status{Message: fmt.Sprintf("The program runs, but does not answer TLS on port %d; see 'monoplane logs %s'", task.port(), task.name())})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(probeInterval, min(age/10, 5*time.Second))):
		}
	}
}

// hold locks a file that the program keeps open, so that no two run for one package, not even from two lives of the plane.
func hold(name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("an earlier program of this package still holds %s; end it if this lasts: %w", name, err), file.Close())
	}
	return file, nil
}

// removeAll also removes folders that a program has made read-only.
func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // The removal reports what matters.
		}
		return nil
	})
	return os.RemoveAll(folder)
}
