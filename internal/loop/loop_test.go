package loop_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestMain(m *testing.M) { apiserver.Main(m, nil) }

type rig struct {
	*testing.T
	user *kube.Client
	kind schema.GroupVersionKind
	ns   string
	loop *loop.Loop
}

// start runs a loop, and only then defines its kind.
func start(t *testing.T, spec loop.Spec) rig {
	r := rig{T: t, user: apiserver.Client(t)}
	r.ns = apiserver.Namespace(t, r.user)
	r.kind = schema.GroupVersionKind{Group: r.ns + ".example.org", Version: "v1", Kind: "Thing"}
	spec.Name, spec.Kind, spec.Synced = t.Name(), r.kind, true
	r.loop = loop.Start(t.Context(), apiserver.Client(t), slog.New(slog.DiscardHandler), spec)
	t.Cleanup(r.loop.Stop)
	apiserver.Define(t, r.user, r.kind.Group)
	return r
}

func (r rig) create(name string) kube.Ref {
	ref := kube.Ref{Kind: r.kind, Namespace: r.ns, Name: name}
	apiserver.Eventually(r, func() error {
		_, err := r.user.Create(r.Context(), ref.Empty())
		return err
	})
	return ref
}

func (r rig) wantSynced(ref kube.Ref, want string) {
	r.Helper()
	apiserver.Eventually(r, func() error {
		object := apiserver.Must(r.user.GetLive(r.Context(), ref))(r)
		synced := crossplane.ConditionOf(object.Object, crossplane.TypeSynced)
		if got := string(synced.Status) + " " + synced.Message; !strings.HasPrefix(got, want) || synced.ObservedGeneration != object.GetGeneration() {
			return fmt.Errorf("Synced is %+v, want %q", synced, want)
		}
		return nil
	})
}

func TestOneBadObjectDoesNotStopTheOthers(t *testing.T) {
	var tries atomic.Int32
	r := start(t, loop.Spec{Workers: 1, Reconcile: func(_ context.Context, pass *loop.Pass) error {
		switch name := pass.Object.GetName(); {
		case name == "panics":
			panic("a secret")
		case name == "flaky" && tries.Add(1) < 3:
			return errors.New("not yet")
		}
		return nil
	}})
	r.wantSynced(r.create("panics"), "False internal error")
	r.wantSynced(r.create("flaky"), "True")
	r.wantSynced(r.create("fine"), "True")
}

func TestAWaitingPassIsWokenByWhatItRead(t *testing.T) {
	var passes atomic.Int32
	r := start(t, loop.Spec{Reconcile: func(ctx context.Context, pass *loop.Pass) error {
		passes.Add(1)
		pass.Object.Object["spec"] = map[string]any{"seen": true}
		secret, err := pass.Client.Get(ctx, kube.SecretRef(pass.Object.GetNamespace(), "key"))
		if err == nil && secret == nil {
			return loop.Waiting(errors.New("no key"))
		}
		return err
	}})
	thing := r.create("thing")
	r.wantSynced(thing, "False no key")
	apiserver.Must(r.user.Create(t.Context(), kube.SecretRef(r.ns, "key").Empty()))(t)
	r.wantSynced(thing, "True")
	r.loop.Stop()
	if got := passes.Load(); got != 2 {
		t.Errorf("it took %d passes; its own writes must cause none", got)
	}
}

func TestSlowWorkHoldsNoWorker(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	r := start(t, loop.Spec{Workers: 1, Reconcile: func(_ context.Context, pass *loop.Pass) error {
		if pass.Object.GetName() == "slow" {
			pass.Slowly(func() {
				close(entered)
				<-release
			})
		}
		return nil
	}})
	slow := r.create("slow")
	<-entered
	r.wantSynced(r.create("quick"), "True")
	close(release)
	r.wantSynced(slow, "True")
}

func TestTheFinalizerStaysUntilFinalizeIsDone(t *testing.T) {
	var done atomic.Bool
	gone := make(chan kube.Ref, 8)
	r := start(t, loop.Spec{
		Finalizer: "example.org/test", Gone: func(ref kube.Ref) { gone <- ref },
		Reconcile: func(context.Context, *loop.Pass) error { return nil },
		Finalize: func(context.Context, *loop.Pass) (bool, error) {
			if done.Load() {
				return true, nil
			}
			return true, loop.Waiting(errors.New("in use"))
		},
	})
	thing := r.create("thing")
	r.wantSynced(thing, "True")
	apiserver.Must(r.user.Delete(t.Context(), apiserver.Must(r.user.GetLive(t.Context(), thing))(t), metav1.DeletePropagationBackground))(t)
	r.wantSynced(thing, "False in use")
	done.Store(true)
	r.loop.Wake(thing.Namespace, thing.Name)
	if ref := <-gone; ref != thing || apiserver.Must(r.user.GetLive(t.Context(), thing))(t) != nil {
		t.Errorf("%s is reported gone", ref)
	}
}
