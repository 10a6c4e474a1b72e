package managed_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
	"github.com/monoplane/monoplane/test/apiserver"
)

// The tests share one real API server, and run one after another.
var (
	restConfig *rest.Config
	admin      *kube.Client
	quiet      = slog.New(slog.DiscardHandler)
)

func TestMain(m *testing.M) {
	apiserver.Main(m, func(ctx context.Context, config *rest.Config) (err error) {
		restConfig = config
		if admin, err = kube.New(config); err != nil {
			return err
		}
		return installKinds(ctx)
	})
}

func installKinds(ctx context.Context) error {
	for _, definition := range crd.All(new(world).provider()) {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(definition)
		if err != nil {
			return err
		}
		if _, err := admin.Create(ctx, &unstructured.Unstructured{Object: content}); err != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		for _, kind := range allKinds() {
			if _, err := admin.List(ctx, kind, "", nil); kube.IsNotServed(err) {
				return false, nil
			} else if err != nil {
				return false, err
			}
		}
		return true, nil
	})
}
