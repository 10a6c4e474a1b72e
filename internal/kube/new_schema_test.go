package kube_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

// oldSchemaWatches hides the field "depth" from watches of things, as a server does that has yet to take up a new schema.
type oldSchemaWatches struct {
	http.RoundTripper
	begun *atomic.Int32
}

func (w oldSchemaWatches) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := w.RoundTripper.RoundTrip(r)
	if err == nil && r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/things") && response.StatusCode == http.StatusOK {
		response.Body = hidingDepth{response.Body}
		w.begun.Add(1)
	}
	return response, err
}

type hidingDepth struct{ io.ReadCloser }

func (h hidingDepth) Read(into []byte) (int, error) {
	n, err := h.ReadCloser.Read(into)
	copy(into, bytes.ReplaceAll(into[:n], []byte(`"depth"`), []byte(`"other"`)))
	return n, err
}

func TestAnObjectKeepsAFieldThatItsKindHasJustGained(t *testing.T) {
	ctx, other := t.Context(), apiserver.Client(t)
	ns := apiserver.Namespace(t, other)
	kind := schema.GroupVersionKind{Group: ns + ".example.org", Version: "v1", Kind: "Thing"}
	crd := apiserver.Define(t, other, kind.Group)
	var begun atomic.Int32
	config := apiserver.Config()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return oldSchemaWatches{next, &begun} })
	client := apiserver.Must(kube.New(config))(t)
	defer client.Close()
	await := func(done func(things []*unstructured.Unstructured) bool) {
		t.Helper()
		apiserver.Eventually(t, func() error {
			things, err := client.List(ctx, kind, "", nil)
			if err == nil && !done(things) {
				return errors.New("the watch has not got that far")
			}
			return err
		})
	}
	await(func([]*unstructured.Unstructured) bool { return begun.Load() > 0 })
	before := begun.Load()
	apiserver.Must(other.Patch(ctx, kube.RefOf(crd), apiserver.Object(t, "{kind: CustomResourceDefinition, spec: {names: {categories: [edited]}}}").Object))(t)
	await(func([]*unstructured.Unstructured) bool { return begun.Load() > before })

	thing := apiserver.Object(t, "{apiVersion: %s, kind: Thing, metadata: {namespace: %s, name: deep}, spec: {depth: deep}}", kind.GroupVersion(), ns)
	apiserver.Eventually(t, func() error {
		_, err := other.Create(ctx, thing)
		return err
	})
	await(func(things []*unstructured.Unstructured) bool { return len(things) == 1 })
	got := apiserver.Must(client.Get(ctx, kube.RefOf(thing)))(t)
	if depth, _, _ := unstructured.NestedString(got.Object, "spec", "depth"); depth != "deep" {
		t.Errorf("writing this back would lose the field: %v", got.Object["spec"])
	}
}
