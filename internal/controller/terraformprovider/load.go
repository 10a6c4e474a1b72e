package terraformprovider

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/monoplane/monoplane/internal/provider/terraform"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds"
	"github.com/monoplane/monoplane/internal/provider/terraform/install"
)

const (
	firstRetry   = time.Second
	longestRetry = 5 * time.Minute
)

var errLoading = errors.New("the provider is being loaded")

// A request is what a load is for.
type request struct {
	source  install.Source
	version string
	pin     install.Pin
}

// A load fetches and opens a provider in the background, so that a slow one holds up nothing, and an edit can end it.
// It tries until it succeeds.
type load struct {
	request request
	cancel  context.CancelFunc
	ended   chan struct{}
	outcome atomic.Pointer[outcome]
}

type outcome struct {
	release *release
	err     error
}

// await returns how the last try at a request went, or errLoading. The provider is woken after each.
func (w *work) await(wanted request) (*release, error) {
	p := w.provider
	if p.load == nil || p.load.request != wanted {
		w.Slowly(p.abandonLoad)
		p.load = w.startLoad(p.name, wanted)
	}
	if last := p.load.outcome.Load(); last != nil {
		return last.release, last.err
	}
	return nil, errLoading
}

func (p *provider) abandonLoad() {
	if p.load != nil {
		p.load.cancel()
		<-p.load.ended
		p.load = nil
	}
}

func (c *Controller) startLoad(name string, wanted request) *load {
	ctx, cancel := context.WithCancel(c.lifetime)
	l := &load{request: wanted, cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(l.ended)
		for pause := firstRetry; ; pause = min(2*pause, longestRetry) {
			opened, err := c.open(ctx, name, wanted)
			if ctx.Err() != nil {
				return
			}
			l.outcome.Store(&outcome{opened, err})
			if c.wake(name); err == nil {
				return
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
		}
	}()
	return l
}

func (c *Controller) open(ctx context.Context, name string, wanted request) (*release, error) {
	constraint, err := install.ParseConstraint(wanted.version)
	if err != nil {
		return nil, fmt.Errorf("spec.version: %w", err)
	}
	files, err := c.options.Installer.Install(ctx, install.Request{Owner: name, Source: wanted.source, Constraint: constraint, Pin: wanted.pin})
	if err != nil {
		return nil, withWayOut(err)
	}
	binary := terraform.Binary{Source: wanted.source.String(), Version: files.Version, Path: files.Executable(), Verify: files.Verify}
	dialect, err := clouds.Dialect(binary.Source)
	if err != nil {
		return nil, err
	}
	opened, err := terraform.Open(ctx, binary, files.Home, dialect)
	if err != nil {
		return nil, err
	}
	return newRelease(wanted.source, files, opened), nil
}

func withWayOut(err error) error {
	if errors.Is(err, install.ErrChanged) {
		return fmt.Errorf("%w. Put the pinned files back, or remove status.hash to accept the change", err)
	}
	return err
}
