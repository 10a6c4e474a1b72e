// Package apiserver gives a package's tests the real API server, in their own process and without Monoplane's
// controllers. A process can run only one, so call Main from TestMain.
package apiserver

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
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/logs"
	"github.com/monoplane/monoplane/internal/server"
)

// patience is generous, because only a failing test uses it up.
const patience = time.Minute

var config *rest.Config

// Main runs the tests while a server is up. Prepare, unless it is nil, is called before them.
func Main(m *testing.M, prepare func(ctx context.Context, config *rest.Config) error) {
	if err := run(m, prepare); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M, prepare func(context.Context, *rest.Config) error) (err error) {
	ctx, quiet := context.Background(), slog.New(slog.DiscardHandler)
	path, err := os.MkdirTemp("", "apiserver-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(path)) }()
	dir := datadir.Dir(path)
	if _, err := dir.Lock(ctx); err != nil {
		return err
	}
	running, err := server.Start(ctx, server.Options{
		Dir: dir, Bind: "127.0.0.1", Metrics: prometheus.NewRegistry(), Clock: clock.RealClock{}, Logger: quiet, Libraries: logs.Capture(quiet).Logger(),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()
	if err := running.Open(admission.Reviewers{}); err != nil {
		return err
	}
	if config = running.Config(); prepare != nil {
		if err := prepare(ctx, config); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// Client returns a client with a cache of its own, for the length of a test.
func Client(t testing.TB) *kube.Client {
	t.Helper()
	client := Must(kube.New(config))(t)
	t.Cleanup(client.Close)
	return client
}

// Config returns an administrator's way to the server.
func Config() *rest.Config { return rest.CopyConfig(config) }

// Must turns a result and an error into the result, or a failed test: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Object parses one object from YAML.
func Object(t testing.TB, format string, args ...any) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

// Namespace creates a fresh namespace.
func Namespace(t testing.TB, client *kube.Client) string {
	t.Helper()
	return Must(client.Create(t.Context(), Object(t, `{apiVersion: v1, kind: Namespace, metadata: {generateName: test-}}`)))(t).GetName()
}

// Define creates the namespaced kind Thing of group/v1, with a status subresource and any content. It does not wait.
func Define(t testing.TB, client *kube.Client, group string) *unstructured.Unstructured {
	t.Helper()
	return Must(client.Create(t.Context(), Object(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true,
		subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group)))(t)
}

// Eventually calls check until it returns nil, and otherwise fails the test with the last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
