package pool

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

type connection struct{ closed atomic.Int32 }

func (*connection) Server(context.Context) (string, error) { return "", nil }

func (c *connection) Close() { c.closed.Add(1) }

func TestAnOutdatedConnectionOutlivesItsLastCall(t *testing.T) {
	var made atomic.Int32
	p := New(func(context.Context, external.Config) (external.Connection, error) {
		if made.Add(1) == 1 {
			return nil, errors.New("refused")
		}
		return &connection{}, nil
	}, 1)
	get := func(credentials string) (*connection, func()) {
		got, release, err := p.Get(t.Context(), "config", external.Config{Credentials: []byte(credentials)})
		if err != nil {
			return nil, func() {}
		}
		return got.(*connection), release
	}
	if failed, _ := get("old"); failed != nil {
		t.Fatal("the first attempt did not fail")
	}

	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { _, release := get("old"); release() })
	}
	callers.Wait()
	old, releaseOld := get("old")
	renewed, releaseRenewed := get("new")
	releaseRenewed()
	if made.Load() != 3 || old.closed.Load() != 0 {
		t.Fatalf("connected %d times, and closed the one in use %d times", made.Load(), old.closed.Load())
	}
	releaseOld()
	p.Drop("config")
	p.Close()
	if old.closed.Load() != 1 || renewed.closed.Load() != 1 {
		t.Errorf("closed %d and %d times, want once each", old.closed.Load(), renewed.closed.Load())
	}
}
