// Package lease elects the one replica that runs the controllers. The Lease is Crossplane's, so that the two never
// work at the same time.
//
// Campaign takes part until End. Whoever has Won must stop all work, without finishing any, once it has Lost.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// Name is that of the Lease, in the plane's namespace.
const Name = "crossplane-leader-election-core"

// MinDuration leaves a leader that gives up time to exit before another starts.
const MinDuration = 9 * time.Second

const retry = time.Second

// A Holder is whoever the Lease names. One of Monoplane's reads monoplane/HOST/ADDRESS/RANDOM.
type Holder string

// NewHolder names a replica that the others can reach at an address.
func NewHolder(host, address string) Holder {
	return Holder(strings.Join([]string{"monoplane", host, address, strings.ToLower(rand.Text()[:8])}, "/"))
}

// Address is empty unless the holder is a replica of Monoplane.
func (h Holder) Address() string {
	if parts := strings.Split(string(h), "/"); len(parts) == 4 && parts[0] == "monoplane" {
		return parts[2]
	}
	return ""
}

// An Election is one replica's part in it.
type Election struct {
	// Won is closed when this replica leads, Lost when it no longer does, and Waiting when it has seen another lead.
	Won, Lost, Waiting <-chan struct{}

	lock    *watchedLock
	cancel  context.CancelFunc
	stopped chan struct{}
}

// Campaign returns at once. A leader gives up after failing to renew for two thirds of the duration; others wait for all of it.
func Campaign(client coordination.LeasesGetter, namespace string, self Holder, duration time.Duration, logger *slog.Logger) (*Election, error) {
	won, lost, waiting := make(chan struct{}), make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	lose, wait := sync.OnceFunc(func() { close(lost) }), sync.OnceFunc(func() { close(waiting) })
	e := &Election{Won: won, Lost: lost, Waiting: waiting, cancel: cancel, stopped: make(chan struct{})}
	e.lock = &watchedLock{usurped: lose, Interface: &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: Name}, Client: client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: string(self)},
	}}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: e.lock, LeaseDuration: duration, RenewDeadline: duration * 2 / 3, RetryPeriod: retry,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(won) },
			OnStoppedLeading: func() {
				if ctx.Err() == nil {
					lose()
				}
			},
			OnNewLeader: func(identity string) {
				if holder := Holder(identity); holder != self && holder != "" {
					explainWait(logger.With("lease", namespace+"/"+Name, "holder", identity), holder)
					wait()
				}
			},
		},
	})
	if err != nil {
		cancel()
		return nil, err
	}
	go func() { defer close(e.stopped); elector.Run(ctx) }()
	return e, nil
}

func explainWait(logger *slog.Logger, holder Holder) {
	if holder.Address() != "" {
		logger.Info("Standing by while another replica leads")
		return
	}
	logger.Warn("Waiting, because Crossplane holds the lease: to hand over, scale its Deployments to zero")
}

// Holder is who led when this replica last looked.
func (e *Election) Holder() Holder {
	holder, _ := e.lock.holder.Load().(Holder)
	return holder
}

// End withdraws. If this replica leads, the next may start at once, so all work must have stopped.
func (e *Election) End(ctx context.Context) error {
	e.cancel()
	<-e.stopped
	for {
		record, _, err := e.lock.Interface.Get(ctx)
		if err == nil && record.HolderIdentity == e.lock.Identity() {
			record.HolderIdentity, record.LeaseDurationSeconds = "", 1
			err = e.lock.Interface.Update(ctx, *record)
		}
		switch {
		case err == nil || apierrors.IsNotFound(err):
			return nil
		case !apierrors.IsConflict(err): // With a renewal that was under way.
			return fmt.Errorf("cannot release the lease, so the next leader waits for it to expire: %w", err)
		}
	}
}

// A watchedLock notices at once that another has taken the Lease, as after this process was frozen.
// The elector alone would go on trying until its deadline.
type watchedLock struct {
	resourcelock.Interface
	usurped func()
	holder  atomic.Value
}

func (l *watchedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil {
		l.saw(record.HolderIdentity)
	}
	return record, raw, err
}

func (l *watchedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.wrote(record, l.Interface.Create(ctx, record))
}

func (l *watchedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.wrote(record, l.Interface.Update(ctx, record))
}

func (l *watchedLock) wrote(record resourcelock.LeaderElectionRecord, err error) error {
	if err == nil {
		l.saw(record.HolderIdentity)
	}
	return err
}

func (l *watchedLock) saw(identity string) {
	if before := l.holder.Swap(Holder(identity)); before == Holder(l.Identity()) && identity != l.Identity() {
		l.usurped()
	}
}

// CheckAlone refuses a first start in one namespace if a control plane has run in another. The two would not share
// a Lease, nor the state of their resources. Later starts are not checked, since a tenant may be able to make a Lease.
func CheckAlone(ctx context.Context, client coordination.LeasesGetter, namespace string) error {
	leases, err := client.Leases(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + Name})
	if err != nil {
		return fmt.Errorf("cannot look for the Lease %s: %w", Name, err)
	}
	var others []error
	for _, lease := range leases.Items {
		if lease.Namespace == namespace {
			return nil
		}
		others = append(others, fmt.Errorf("this cluster has had Crossplane or Monoplane in the namespace %[1]s: install there, "+
			"or if it is gone for good, run: kubectl delete lease --namespace %[1]s %[2]s", lease.Namespace, Name))
	}
	return errors.Join(others...)
}
