package managed_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/managed/crd"
	apiserver "github.com/monoplane/monoplane/internal/server"
)

// The tests share one real API server, and run one after another.
var (
	restConfig *rest.Config
	admin      *kube.Client
	quiet      = slog.New(slog.DiscardHandler)
)

func TestMain(m *testing.M) {
	if err := runWithServer(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithServer(m *testing.M) (err error) {
	ctx := context.Background()
	path, err := os.MkdirTemp("", "managed-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(path)) }()
	dir := datadir.Dir(path)
	if _, err := dir.Lock(ctx); err != nil {
		return err
	}
	running, err := apiserver.Start(ctx, apiserver.Options{
		Dir: dir, Bind: "127.0.0.1", Metrics: prometheus.NewRegistry(), Clock: clock.RealClock{}, Logger: quiet, Libraries: logs.Capture(quiet).Logger(),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()
	restConfig = running.Config()
	if admin, err = kube.New(restConfig); err != nil {
		return err
	}
	defer admin.Close()
	if err := installKinds(ctx); err != nil {
		return err
	}
	if err := running.Open(admission.Reviewers{}); err != nil {
		return err
	}
	m.Run()
	return nil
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
