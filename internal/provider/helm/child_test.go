package helm

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// serveTemplate is an empty cluster, which also serves a chart with one template.
func serveTemplate(t *testing.T, template string) (*cluster.Cluster, resource) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/chart.tgz" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"major": "1", "minor": "34", "gitVersion": "v1.34.0"}`)
			return
		}
		compressed := gzip.NewWriter(w)
		files := tar.NewWriter(compressed)
		for _, file := range [][2]string{{"Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"}, {"templates/NOTES.txt", template}} {
			_ = files.WriteHeader(&tar.Header{Name: "c/" + file[0], Mode: 0o600, Size: int64(len(file[1]))})
			_, _ = files.Write([]byte(file[1]))
		}
		_, _ = files.Close(), compressed.Close()
	}))
	t.Cleanup(server.Close)
	c, err := cluster.Connect(external.Config{Credentials: fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := resource{Namespace: "team-a", ExternalName: "r"}
	r.Parameters.Namespace, r.Parameters.Chart.URL = "default", server.URL+"/chart.tgz"
	return c, r
}

func TestAChartIsStoppedAtItsLimits(t *testing.T) {
	for want, template := range map[string]string{
		"":                     "Installed",
		"told to fail":         `{{ fail "told to fail" }}`,
		"256 MiB of memory":    `{{ $s := "x" }}{{ range until 30 }}{{ $s = print $s $s }}{{ end }}`,
		"2s of processor time": `{{ $n := until 5000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}`,
	} {
		c, r := serveTemplate(t, template)
		got := inChild(t.Context(), c, verbRehearse, r, limits{Memory: 256 << 20, Processor: 2 * time.Second}).Failure
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATenantsSchemaRefersToNothingOutsideItself(t *testing.T) {
	for schema, allowed := range map[string]bool{
		`{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a"}`: true,
		`{"$ref": "other.json"}`:                      false,
		`{"$ref": "http://127.0.0.1/onward.json"}`:    false,
		`{"$schema": "http://127.0.0.1/onward.json"}`: false,
	} {
		if err := checkSchemas(&chart.Chart{Metadata: &chart.Metadata{Name: "c"}, Schema: []byte(schema)}); (err == nil) != allowed {
			t.Errorf("%s: got %v", schema, err)
		}
	}
}
