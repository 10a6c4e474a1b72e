package kube_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestMain(m *testing.M) { apiserver.Main(m, nil) }

func secret(t *testing.T, namespace, name, labels string) *unstructured.Unstructured {
	return apiserver.Object(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s, labels: {%s}}}`, namespace, name, labels)
}

// causes collects what woke a tracker.
type causes struct {
	mu    sync.Mutex
	names []string
}

func (c *causes) add(ref kube.Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names = append(c.names, ref.Name)
}

func (c *causes) want(t *testing.T, names ...string) {
	t.Helper()
	apiserver.Eventually(t, func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if got := slices.Compact(slices.Clone(c.names)); !slices.Equal(got, names) {
			return fmt.Errorf("woken by %q, want %q", got, names)
		}
		c.names = nil
		return nil
	})
}

func TestReadsShowOwnWrites(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, client)
	for range 50 {
		created := apiserver.Must(client.Create(ctx, secret(t, ns, "s", "")))(t)
		if got := apiserver.Must(client.Get(ctx, kube.RefOf(created)))(t); got == nil || got.GetUID() != created.GetUID() {
			t.Fatalf("after a create, got %v", got)
		}
		apiserver.Must(client.Delete(ctx, created, metav1.DeletePropagationBackground))(t)
		if got := apiserver.Must(client.List(ctx, kube.SecretKind, ns, nil))(t); len(got) > 0 {
			t.Fatalf("after a delete, got %v", got)
		}
	}
}

func TestDeletesHavePreconditions(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, client)
	first := apiserver.Must(client.Create(ctx, secret(t, ns, "s", "")))(t)
	apiserver.Must(client.Patch(ctx, kube.RefOf(first), map[string]any{"stringData": map[string]any{"a": "b"}}))(t)
	if _, err := client.DeleteUnchanged(ctx, first, metav1.DeletePropagationBackground); !kube.IsLostRace(err) {
		t.Fatalf("deleting a changed object gave %v", err)
	}
	apiserver.Must(client.Delete(ctx, first, metav1.DeletePropagationBackground))(t)
	second := apiserver.Must(client.Create(ctx, secret(t, ns, "s", "")))(t)
	apiserver.Must(client.Delete(ctx, first, metav1.DeletePropagationBackground))(t)
	if apiserver.Must(client.GetLive(ctx, kube.RefOf(second)))(t) == nil {
		t.Fatal("deleting an object took its successor")
	}
}

// Each check ends with a change that does wake, so that one that must not has had its chance.
func TestATrackerWakesForExactlyWhatWasRead(t *testing.T) {
	ctx, client, other := t.Context(), apiserver.Client(t), apiserver.Client(t)
	ns, elsewhere := apiserver.Namespace(t, client), apiserver.Namespace(t, client)
	var woken causes
	tracker := client.NewTracker(woken.add)
	create := func(namespace, name, labels string) *unstructured.Unstructured {
		return apiserver.Must(other.Create(ctx, secret(t, namespace, name, labels)))(t)
	}

	reader := tracker.Begin()
	apiserver.Must(reader.Get(ctx, kube.SecretRef(ns, "missing")))(t)
	apiserver.Must(reader.List(ctx, kube.SecretKind, ns, map[string]string{"a": "b"}))(t)
	own := apiserver.Must(reader.Create(ctx, secret(t, ns, "own", "a: b")))(t)
	tracker.End()
	create(ns, "unread", "a: c")
	create(elsewhere, "far", "a: b")
	create(ns, "missing", "")
	listed := create(ns, "listed", "a: b")
	apiserver.Must(other.Delete(ctx, own, metav1.DeletePropagationBackground))(t)
	apiserver.Must(other.Patch(ctx, kube.RefOf(listed), map[string]any{"metadata": map[string]any{"labels": nil}}))(t)
	woken.want(t, "missing", "listed", "own", "listed")

	reader = tracker.Begin()
	apiserver.Must(reader.Get(ctx, kube.SecretRef(ns, "meanwhile")))(t)
	create(ns, "no-longer-read", "")
	apiserver.Must(client.GetLive(ctx, kube.RefOf(create(ns, "meanwhile", ""))))(t)
	tracker.End()
	woken.want(t, "meanwhile")
}

func TestKindsComeAndGo(t *testing.T) {
	ctx, client := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, client)
	kind := schema.GroupVersionKind{Group: ns + ".example.org", Version: "v1", Kind: "Thing"}
	var woken, heard causes
	tracker := client.NewTracker(woken.add)
	go client.Listen(ctx, kind, func(before, after *unstructured.Unstructured) {
		if before == nil {
			heard.add(kube.RefOf(after))
		}
	})
	for _, name := range []string{"first", "second"} {
		apiserver.Eventually(t, func() error {
			_, err := tracker.Begin().List(ctx, kind, "", nil)
			tracker.End()
			if !kube.IsNotServed(err) {
				return fmt.Errorf("listing a kind with no CRD gave %w", err)
			}
			return nil
		})
		woken = causes{}
		crd := apiserver.Define(t, client, kind.Group)
		woken.want(t, crd.GetName())
		apiserver.Eventually(t, func() error {
			_, err := client.Create(ctx, kube.Ref{Kind: kind, Namespace: ns, Name: name}.Empty())
			return err
		})
		heard.want(t, name)
		if served := apiserver.Must(client.AnyVersion(ctx, kind.GroupKind().WithVersion("v0")))(t); served != kind {
			t.Errorf("in place of v0, got %s", served)
		}
		tracker.Stop()
		apiserver.Must(client.Delete(ctx, crd, metav1.DeletePropagationBackground))(t)
	}
}

func TestBuiltInSchemasAreInlined(t *testing.T) {
	openAPI := apiserver.Must(apiserver.Client(t).Schema(t.Context(), kube.SecretKind))(t)
	if got, _, _ := unstructured.NestedString(openAPI, "properties", "metadata", "properties", "ownerReferences", "items", "properties", "uid", "type"); got != "string" {
		t.Errorf("the type of an owner's uid is %q", got)
	}
	// A CRD's schema holds schemas, without end.
	if recursive := apiserver.Must(apiserver.Client(t).Schema(t.Context(), kube.CRDKind))(t); recursive == nil {
		t.Error("there is no schema of CRDs")
	}
	if unknown := apiserver.Must(apiserver.Client(t).Schema(t.Context(), schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}))(t); unknown != nil {
		t.Error("there is a schema of a kind that is not served")
	}
}
