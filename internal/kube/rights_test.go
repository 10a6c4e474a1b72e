package kube_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/apiserver"
)

func TestAReaderWaitsForTheRightToANewKind(t *testing.T) {
	var lists atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		item := `{"apiVersion": "example.org/v1", "kind": "Thing", "metadata": {"name": "one", "resourceVersion": "1"}}`
		switch {
		case r.URL.Query().Has("watch"):
			<-r.Context().Done()
			return
		case strings.HasSuffix(r.URL.Path, "/customresourcedefinitions"):
			item = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "things.example.org", "resourceVersion": "1"},
				"spec": {"group": "example.org", "names": {"kind": "Thing", "plural": "things"}, "versions": [{"name": "v1", "served": true}]},
				"status": {"conditions": [{"type": "Established", "status": "True"}]}}`
		case lists.Add(1) == 1:
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": "1"}, "items": [`+item+`]}`)
	}))
	defer server.Close()
	client := apiserver.Must(kube.New(&rest.Config{Host: server.URL}))(t)
	defer client.Close()

	if things, err := client.List(t.Context(), schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "Thing"}, "", nil); len(things) != 1 {
		t.Errorf("got %d things, and %v", len(things), err)
	}
}
