// Package clouds stands in for AWS, Google Cloud, Azure and GitHub in tests, on loopback.
//
// Start a [Proxy] and give its Env to whatever runs a provider, so that a request for any other host is refused and
// fails the test. Then point the provider at [StartAWS], which is moto, or at one of the small fakes:
//
//	proxy := clouds.StartProxy(t)
//	aws := clouds.StartAWS(t, proxy, motoServer)
package clouds

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A Proxy is an HTTP proxy that leads nowhere but to the stand-ins.
type Proxy struct {
	url    string
	routes sync.Map
}

// StartProxy returns a proxy that lasts as long as the test.
func StartProxy(t testing.TB) *Proxy {
	t.Helper()
	p := &Proxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// S3 Control puts the account before the host, and such a name is not taken for loopback.
		_, host, _ := strings.Cut(r.Host, ".")
		if handler, found := p.routes.Load(host); found && r.Method != http.MethodConnect {
			handler.(http.Handler).ServeHTTP(w, r)
			return
		}
		t.Errorf("refused a request that would have left this machine: %s %s", r.Method, r.Host)
		http.Error(w, "tests reach nothing but loopback", http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// Env sends a process's requests through the proxy, and keeps it from looking for a metadata service.
func (p *Proxy) Env() []string {
	return []string{
		"HTTP_PROXY=" + p.url, "HTTPS_PROXY=" + p.url, "NO_PROXY=", "http_proxy=" + p.url, "https_proxy=" + p.url, "no_proxy=",
		"AWS_EC2_METADATA_DISABLED=true", "GCE_METADATA_HOST=" + strings.TrimPrefix(p.url, "http://"), "CHECKPOINT_DISABLE=1",
	}
}
