package loop_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/test/apiserver"
)

// A Secret wakes a crowd, one of which then creates another object. All of that waits, and a user's object does not.
func TestAUsersChangeGoesBeforeBulkWork(t *testing.T) {
	release := make(chan struct{})
	var inBulk sync.Map
	r := start(t, loop.Spec{Workers: 2, Reconcile: func(ctx context.Context, pass *loop.Pass) error {
		ref := pass.Ref()
		if ref.Name == "user" || ref.Name == "child" {
			inBulk.Store(ref.Name, pass.InBulk())
			return nil
		}
		shared, err := pass.Client.Get(ctx, kube.SecretRef(ref.Namespace, "shared"))
		if shared == nil {
			return err
		}
		inBulk.Store("crowd", pass.InBulk())
		select {
		case <-release:
		case <-ctx.Done():
		}
		if ref.Name == "crowd-0" {
			ref.Name = "child"
			_, err = pass.Client.Create(ctx, ref.Empty())
		}
		return err
	}})
	want := func(name string, bulk bool) {
		t.Helper()
		apiserver.Eventually(t, func() error {
			if got, _ := inBulk.Load(name); got != bulk {
				return fmt.Errorf("%s ran in bulk: %v", name, got)
			}
			return nil
		})
	}
	for i := range 40 {
		r.wantSynced(r.create(fmt.Sprint("crowd-", i)), "True")
	}
	apiserver.Must(r.user.Create(t.Context(), kube.SecretRef(r.ns, "shared").Empty()))(t)
	want("crowd", true)
	r.wantSynced(r.create("user"), "True")
	want("user", false)
	close(release)
	want("child", true)
}

func TestAnEditEndsAWaitThatItMakesPointless(t *testing.T) {
	waiting := make(chan struct{}, 1)
	r := start(t, loop.Spec{Reconcile: func(ctx context.Context, pass *loop.Pass) error {
		if pass.Object.GetGeneration() > 1 {
			return pass.UnlessEdited(ctx, func(ctx context.Context) error { return ctx.Err() })
		}
		return pass.UnlessEdited(ctx, func(ctx context.Context) error {
			waiting <- struct{}{}
			<-ctx.Done()
			return ctx.Err()
		})
	}})
	thing := r.create("thing")
	<-waiting
	apiserver.Must(r.user.Patch(t.Context(), thing, map[string]any{"spec": map[string]any{"size": "large"}}))(t)
	r.wantSynced(thing, "True")
}
