// Package cluster runs one replica of a plane against an existing Kubernetes cluster.
//
// Every replica answers the API server: admission, conversion and the aggregated API. The one that holds the lease
// also installs the kinds and runs the controllers. Until then it changes nothing that Crossplane could be using.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/cluster/certificate"
	"github.com/monoplane/monoplane/internal/cluster/lease"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/shutdown"
)

const (
	// upkeepInterval is how often certificates, and what leads the API server here, are checked.
	upkeepInterval = 20 * time.Second
	// farewellTimeout bounds each request of a clean stop that is only a courtesy.
	farewellTimeout = 10 * time.Second
)

var errLost = errors.New("lost the lease, and stopped at once so that no two replicas change anything at the same time")

// Options are the settings of `monoplane controller`.
type Options struct {
	Config *rest.Config
	// Bind is the address to listen on, at which the other replicas must be able to reach this one.
	Bind string
	// Port serves the API server, and HealthPort probes and metrics.
	Port, HealthPort int
	// CacheDir holds only what can be fetched again. SharedDir, if set, is the same folder for all replicas.
	CacheDir, SharedDir string
	// LeaseDuration is how long a leader that has died is waited for.
	LeaseDuration time.Duration
	// Plane.Namespace must be set.
	Plane plane.Options
}

type replica struct {
	options      Options
	libraries    logs.Libraries
	client       kubernetes.Interface
	certificates *certificate.Keeper
	plane        *plane.Plane
	endpoints    []plane.Endpoint
	reviews      plane.Endpoint
	election     atomic.Pointer[lease.Election]
	// ready is set once the kinds are installed or are another's job, and leading while the controllers run.
	ready, leading atomic.Bool
	failed         chan error
	// undo holds a step for each thing that was started, in the order of starting.
	undo []func() error
}

// Run runs a replica until a signal comes. If it loses the lease, or gets a second signal, it returns without
// waiting for anything: the process must then exit, which ends its plugins.
func Run(ctx context.Context, options Options, signals <-chan os.Signal) error {
	r, err := newReplica(options)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	force, done := make(chan os.Signal, 1), make(chan error, 2)
	go func() {
		err := r.run(ctx, done)
		if ctx.Err() != nil {
			err = nil // It was only cut short.
		}
		done <- errors.Join(err, shutdown.Await(r.stop, r.plane.ExternalChanges, force, options.Plane.Logger))
	}()
	for {
		select {
		case err := <-done:
			return err
		case signal := <-signals:
			if ctx.Err() != nil {
				force <- signal
				signals = nil
			}
			cancel()
		}
	}
}

// run returns when the replica is to stop. At any time, even after that, it may report the loss of the lease.
func (r *replica) run(ctx context.Context, lost chan<- error) error {
	address, err := r.serve(ctx)
	if err != nil {
		return err
	}
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	// A connection of its own, so that renewals never queue behind the controllers' requests.
	config := rest.CopyConfig(r.options.Config)
	config.Timeout, config.Dial = r.options.LeaseDuration/2, (&net.Dialer{}).DialContext
	leases, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	election, err := lease.Campaign(leases.CoordinationV1(), r.options.Plane.Namespace, lease.NewHolder(host, address), r.options.LeaseDuration, r.options.Plane.Logger)
	if err != nil {
		return err
	}
	r.election.Store(election)
	r.undoPolitely(election.End)
	go func() { <-election.Lost; lost <- errLost }()

	for won, waiting := election.Won, election.Waiting; ; {
		select {
		case <-waiting:
			waiting = nil
			r.ready.Store(true)
		case <-won:
			won = nil
			if err := r.lead(ctx); err != nil {
				return err
			}
		case err := <-r.failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

// lead puts the webhooks in place before the kinds, so that no write to those goes unreviewed.
func (r *replica) lead(ctx context.Context) error {
	registrar, err := r.newRegistrar(ctx)
	if err != nil {
		return err
	}
	r.undoPolitely(registrar.withdrawAPIs)
	if err := registrar.register(ctx); err != nil {
		return err
	}
	r.keep("Cannot keep the webhooks and the aggregated API registered", registrar.register)
	if err := r.plane.Install(ctx); err != nil {
		return err
	}
	r.undo = append(r.undo, func() error { r.leading.Store(false); r.plane.Stop(); return nil })
	if err := r.plane.Start(ctx); err != nil {
		return err
	}
	r.leading.Store(true)
	r.ready.Store(true)
	r.options.Plane.Logger.Info("Monoplane is ready, and this replica leads")
	return nil
}

// keep repeats a chore until the replica stops.
func (r *replica) keep(complaint string, chore func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		_ = wait.PollUntilContextCancel(ctx, upkeepInterval, false, func(ctx context.Context) (bool, error) {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				r.options.Plane.Logger.Error(complaint, "err", err)
			}
			return false, nil
		})
	})
	r.undo = append(r.undo, func() error { cancel(); running.Wait(); return nil })
}

func (r *replica) undoPolitely(step func(context.Context) error) {
	r.undo = append(r.undo, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
		defer cancel()
		return step(ctx)
	})
}

// stop ends the controllers, waits for external changes to finish and be recorded, and only then lets go of the lease.
func (r *replica) stop() error {
	r.libraries.Hush()
	var errs []error
	for _, undo := range slices.Backward(r.undo) {
		errs = append(errs, undo())
	}
	r.plane.Close()
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("while stopping: %w", err)
	}
	return nil
}
