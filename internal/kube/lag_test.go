package kube_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestCatchingUpRunsAheadOfTheWatch(t *testing.T) {
	ctx, other := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, other)
	client, release := apiserver.LaggingClient(t)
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
	client, _ := apiserver.LaggingClient(t)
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
