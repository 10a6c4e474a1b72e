// Package providerconfig counts the users of a provider's configs, and keeps a config and its
// credentials until the last of them is gone.
package providerconfig

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
)

// Run reconciles a provider's kinds of config until the context ends.
func Run(ctx context.Context, client *kube.Client, log *slog.Logger, provider *external.Provider) {
	r := reconciler{provider}
	_, changed := provider.CurrentKinds()
	kinds := config.Kinds(provider.Config)
	var loops []*loop.Loop
	for _, kind := range kinds {
		loops = append(loops, loop.Start(ctx, client, log, loop.Spec{
			Name:      "providerconfig/" + strings.ToLower(kind.GroupKind().String()),
			Kind:      kind,
			Finalizer: resource.FinalizerInUse,
			Reconcile: r.reconcile,
			Finalize:  r.finalize,
			Gone: func(ref kube.Ref) {
				// Someone may have taken the finalizer off by hand, and nothing else would free the Secrets.
				if err := (config.Found{Ref: ref}).HoldSecrets(ctx, client, false); err != nil && ctx.Err() == nil {
					log.Warn("cannot free the credentials of a deleted config", "object", ref.String(), "error", err)
				}
			},
		}))
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-changed:
			// A count follows only the kinds that it has read.
			_, changed = provider.CurrentKinds()
			for i, kind := range kinds {
				configs, _ := client.List(ctx, kind, "", nil) // If there are none to list, there are none to count.
				for _, object := range configs {
					loops[i].Wake(object.GetNamespace(), object.GetName())
				}
			}
		}
	}
	for _, running := range loops {
		running.Stop()
	}
}

type reconciler struct{ provider *external.Provider }

func (r reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	if err := pass.Save(ctx); err != nil {
		return err
	}
	_, err := r.count(ctx, pass)
	return err
}

func (r reconciler) finalize(ctx context.Context, pass *loop.Pass) (bool, error) {
	users, err := r.count(ctx, pass)
	if len(users) > 0 {
		pass.SetCondition(crossplane.Condition{Type: "Terminating", Status: "True", Reason: "InUse", Message: fmt.Sprintf(
			"Deletion waits for the managed resources that use this config: %d, such as %s", len(users), kube.RefOf(users[0]))})
	}
	return len(users) == 0, err
}

func (r reconciler) count(ctx context.Context, pass *loop.Pass) ([]*unstructured.Unstructured, error) {
	users, err := config.Users(ctx, pass.Client, r.provider, pass.Ref())
	if err != nil {
		return nil, err
	}
	pass.Status()["users"] = int64(len(users))
	pass.Status()[crossplane.FieldObservedGeneration] = pass.Stored().GetGeneration()
	found := config.Found{Ref: pass.Ref(), Object: pass.Object, Kind: r.provider.Config}
	return users, found.HoldSecrets(ctx, pass.Client, len(users) > 0)
}
