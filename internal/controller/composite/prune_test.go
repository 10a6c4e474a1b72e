package composite

import (
	"context"
	"log/slog"
	"testing"

	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestMain(m *testing.M) { apiserver.Main(m, nil) }

func TestARemovalIsDecidedAgainIfTheChildHasGainedAFinalizer(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s}}"
	ns := apiserver.Namespace(t, client)
	owner := apiserver.Must(client.Create(ctx, apiserver.Object(t, manifest, "owner", ns)))(t)

	for name, c := range map[string]struct {
		metadata map[string]any
		stays    bool
	}{
		"labelled": {map[string]any{"labels": map[string]any{"a": "b"}}, false},
		"guarded":  {map[string]any{"finalizers": []any{"example.org/hold"}}, true},
	} {
		created := apiserver.Must(client.Create(ctx, apiserver.Object(t, manifest, name, ns)))(t)
		old := apiserver.Must(client.Adopt(ctx, created, owner))(t)
		apiserver.Must(client.Patch(ctx, kube.RefOf(old), map[string]any{"metadata": c.metadata}))(t)

		_, err := loop.Rehearse(ctx, client, slog.New(slog.DiscardHandler), loop.Spec{Reconcile: func(ctx context.Context, pass *loop.Pass) error {
			w := &work{Pass: pass, xr: gather.Composite{Unstructured: pass.Object}, holds: &holds{}}
			_, err := w.remove(ctx, old, true)
			return err
		}}, owner)
		now := apiserver.Must(client.GetLive(ctx, kube.RefOf(old)))(t)
		if stays := now != nil && now.GetDeletionTimestamp() == nil; stays != c.stays || loop.IsStale(err) != c.stays {
			t.Errorf("%s: got the error %v, and the child is %v", name, err, now)
		}
	}
}
