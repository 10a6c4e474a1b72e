package pause

import (
	"context"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const retryPause = time.Second

// Controllers starts them. Stop returns once they have ended, and is to be called even after an error.
type Controllers func(ctx context.Context) (stop func(), err error)

type supervisor struct {
	client kubernetes.Interface
	log    *slog.Logger
	start  Controllers
	// stop is set while the controllers run.
	stop   func()
	paused bool
}

// Supervise runs the controllers whenever the plane is not paused, until the context ends. Unless it is paused, they
// run by the time that this returns. Wait returns once they have ended, and is to be called even after an error.
func Supervise(ctx context.Context, client kubernetes.Interface, log *slog.Logger, start Controllers) (wait func(), err error) {
	s := &supervisor{client: client, log: log, start: start}
	if err := s.follow(ctx); err != nil {
		return s.halt, err
	}
	changed := make(chan struct{}, 1)
	notify := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "configmaps", Namespace, fields.OneTermEqualSelector("metadata.name", Name)),
		ObjectType:    &corev1.ConfigMap{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, after any) { notify(after) }, DeleteFunc: notify},
	})
	go informer.RunWithContext(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		defer s.halt()
		// A pause that ends before the informer has listed it makes no event.
		if s.paused && cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			notify(nil)
		}
		s.run(ctx, changed)
	})
	return running.Wait, nil
}

func (s *supervisor) run(ctx context.Context, changed <-chan struct{}) {
	for retry := (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
		retry = nil
		if err := s.follow(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("Cannot pause or resume; trying again", "err", err)
			retry = time.After(retryPause)
		}
	}
}

// follow reads the pause live, since a cache may not have it yet.
func (s *supervisor) follow(ctx context.Context) error {
	pause, err := Get(ctx, s.client)
	switch {
	case err != nil:
		return err
	case pause != nil:
		s.halt()
		if !s.paused {
			s.paused = true
			s.log.Warn("Paused by a restore: nothing is reconciled until 'monoplane resume'")
		}
		if pause.stored.Data[keyStopped] == "" {
			return pause.set(ctx, keyStopped, "true")
		}
	case s.stop == nil:
		if s.stop, err = s.start(ctx); err != nil {
			s.halt()
			return err
		}
		if s.paused {
			s.paused = false
			s.log.Info("Resumed")
		}
	}
	return nil
}

func (s *supervisor) halt() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}
