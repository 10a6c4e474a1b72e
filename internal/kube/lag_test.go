package kube_test

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

// heldWatches keeps watches from beginning until it is released.
type heldWatches struct {
	http.RoundTripper
	released chan struct{}
}

func (h heldWatches) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Query().Has("watch") {
		select {
		case <-h.released:
		case <-r.Context().Done():
		}
	}
	return h.RoundTripper.RoundTrip(r)
}

func laggingClient(t *testing.T) (client *kube.Client, release func()) {
	config, released := apiserver.Config(), make(chan struct{})
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return heldWatches{next, released} })
	client = apiserver.Must(kube.New(config))(t)
	t.Cleanup(client.Close)
	return client, func() { close(released) }
}

func TestCatchingUpRunsAheadOfTheWatch(t *testing.T) {
	ctx, other := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, other)
	client, release := laggingClient(t)
	apiserver.Must(client.List(ctx, kube.SecretKind, ns, nil))(t)
	wanted := apiserver.Must(other.Create(ctx, secret(t, ns, "wanted", ns+": a")))(t)
	apiserver.Must(other.Create(ctx, secret(t, ns, "unwanted", "")))(t)

	apiserver.Must(client.CatchUp(ctx, kube.SecretKind, ns))(t)
	if got := apiserver.Must(client.List(ctx, kube.SecretKind, ns, nil))(t); len(got) != 1 || got[0].GetUID() != wanted.GetUID() {
		t.Fatalf("the cache has %v", got)
	}

	var woken causes
	tracker := client.NewTracker(woken.add)
	apiserver.Must(tracker.Begin().Get(ctx, kube.RefOf(wanted)))(t)
	tracker.End()
	apiserver.Must(other.Delete(ctx, wanted, metav1.DeletePropagationBackground))(t)
	release()
	woken.want(t, "wanted")
}

func TestWorkThatActedOnAnOldCopyIsWokenThoughItReadTheNewOne(t *testing.T) {
	ctx, other := t.Context(), apiserver.Client(t)
	object := apiserver.Must(other.Create(ctx, secret(t, apiserver.Namespace(t, other), "edited", "")))(t)
	client, _ := laggingClient(t)
	var woken causes
	tracker := client.NewTracker(woken.add)

	work := tracker.Begin()
	old := apiserver.Must(work.Get(ctx, kube.RefOf(object)))(t)
	apiserver.Must(other.Patch(ctx, kube.RefOf(object), map[string]any{"stringData": map[string]any{"a": "b"}}))(t)
	if _, err := work.Update(ctx, old); !kube.IsLostRace(err) {
		t.Fatalf("got %v, want a conflict", err)
	}
	tracker.End()
	woken.want(t, "edited")
}
