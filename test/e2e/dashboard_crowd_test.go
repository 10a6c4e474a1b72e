package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

const crowdSize = 10_000

// A crowd stands in for an API server that has 10,000 XRs, which a real one would take minutes to make.
type crowd struct {
	// heal is closed to make the watch report that every one has become ready.
	heal  chan struct{}
	pages atomic.Int64
}

func crowdMember(i int, synced string) json.RawMessage {
	return fmt.Appendf(nil, `{"apiVersion":"example.org/v1","kind":"App","metadata":{"namespace":"team-%d","name":"app-%05[2]d","uid":"%[2]d","resourceVersion":"%[3]d",`+
		`"creationTimestamp":"2026-01-01T00:00:00Z"},"status":{"conditions":[{"type":"Synced","status":%[4]q}]}}`, i%100, i, len(synced), synced)
}

func (c *crowd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fixed := map[string]string{
		"/api":                 `{"kind":"APIVersions","versions":[]}`,
		"/apis":                `{"kind":"APIGroupList","groups":[{"name":"example.org","versions":[{"groupVersion":"example.org/v1","version":"v1"}]}]}`,
		"/apis/example.org/v1": `{"kind":"APIResourceList","groupVersion":"example.org/v1","resources":[{"name":"apps","kind":"App","namespaced":true,"categories":["composite"]}]}`,
	}
	switch from, _ := strconv.Atoi(r.FormValue("continue")); {
	case fixed[r.URL.Path] != "":
		_, _ = io.WriteString(w, fixed[r.URL.Path])
	case r.URL.Path != "/apis/example.org/v1/apps":
		http.NotFound(w, r)
	case r.FormValue("watch") == "true":
		c.watch(w, r)
	default:
		c.pages.Add(1)
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		var items []string
		for i := from; i < min(from+limit, crowdSize); i++ {
			items = append(items, string(crowdMember(i, "False")))
		}
		next := strings.TrimPrefix(strconv.Itoa(from+len(items)), strconv.Itoa(crowdSize))
		fmt.Fprintf(w, `{"apiVersion":"example.org/v1","kind":"AppList","metadata":{"resourceVersion":"1","continue":%q},"items":[%s]}`, next, strings.Join(items, ","))
	}
}

func (c *crowd) watch(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).Flush()
	select {
	case <-c.heal:
		for i := range crowdSize {
			fmt.Fprintf(w, `{"type":"MODIFIED","object":%s}`+"\n", crowdMember(i, "True"))
		}
		_ = http.NewResponseController(w).Flush()
	case <-r.Context().Done():
	}
	<-r.Context().Done()
}

func TestDashboardWithTenThousandXRs(t *testing.T) {
	t.Parallel()
	c := &crowd{heal: make(chan struct{})}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	noError(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, "{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL), 0o600))
	d := startDashboard(t, kubeconfig)
	for path, want := range map[string]string{"overview": `"causes":10000`, "resources": `"total":10000`} {
		for _, line := range d.sent(t, path, want) {
			if len(line) > 16<<10 {
				t.Errorf("%s sends %d bytes at once", path, len(line))
			}
		}
	}
	listed := c.pages.Load()

	b := startBrowser(t, d.link())
	b.see(".heading", "10,000 resources are stuck")
	b.count(".finding", 20)
	b.press("2")
	b.see(".pager", "1–50 of 10,000")
	b.press("]")
	b.see(".list", "app-00050", "app-00099")
	b.count(".list tbody tr", 50)
	b.waitValue("document.querySelectorAll('*').length < 1000", "true")
	b.inspect("crowd")
	b.press("/app-0999")
	b.count(".list tbody tr", 10)

	b.visit("#/resources")
	b.see(".segments", "Stuck\n10,000")
	b.eval("window.redraws = 0, new MutationObserver(() => redraws++).observe(document.querySelector('.segments'), {subtree: true, characterData: true})")
	close(c.heal)
	b.see(".segments", "Healthy\n10,000")
	b.waitValue("redraws > 0 && redraws < 400", "true")
	if again := c.pages.Load() - listed; again > 0 {
		t.Errorf("%d pages were listed again, where the watch would have done", again)
	}
}
