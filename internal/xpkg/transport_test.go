package xpkg

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// allTo returns a transport that reaches one loopback server, whatever host is asked for.
func allTo(server *httptest.Server) http.RoundTripper {
	return &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}}
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	var foreign atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback(r.Host) {
			foreign.Add(1)
		}
		if strings.Contains(r.URL.Path, "moved") {
			http.Redirect(w, r, "http://elsewhere.example/v2/a/b/tags/list", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, `{"tags":["v1"]}`)
	}))
	defer server.Close()
	client := NewClient(t.TempDir())
	client.transport.next = allTo(server)
	for reference, allowed := range map[string]bool{
		"localhost:5000/a/b": true, "127.0.0.2:5000/a/b": true, "[::1]:5000/a/b": true,
		"10.0.0.1:5000/a/b": false, "registry.local/a/b": false, "127.0.0.1.example/a/b": false, "localhost:5000/a/moved": false,
	} {
		if _, err := client.Tags(t.Context(), Source{Reference: reference}); (err == nil) != allowed {
			t.Errorf("%s: %v", reference, err)
		}
	}
	if foreign.Load() > 0 {
		t.Error("a request for another host went out in the clear")
	}
}

func TestASilentRegistryIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	response, err := (&http.Client{Transport: guard{next: allTo(server), patience: 50 * time.Millisecond}}).Get(server.URL)
	if err == nil {
		defer response.Body.Close()
		_, err = io.ReadAll(response.Body)
	}
	if err == nil || !strings.Contains(err.Error(), "sent nothing for") {
		t.Error(err)
	}
}
