package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
)

const storeTemplates = `
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ .Values.password | default "none" | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  {{ .Values.key | default "text" }}: {{ print .Chart.Version " " .Values.colour " " .Values.replicas | quote }}
`

func storeChart(t testing.TB, version, schema string) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	for _, file := range [][2]string{
		{"Chart.yaml", "{apiVersion: v2, name: store, version: " + version + "}"}, {"values.yaml", "{colour: plain, replicas: 1}"},
		{"values.schema.json", schema}, {"templates/all.yaml", storeTemplates},
	} {
		noError(t, files.WriteHeader(&tar.Header{Name: "store/" + file[0], Mode: 0o600, Size: int64(len(file[1]))}))
		_, err := files.Write([]byte(file[1]))
		noError(t, err)
	}
	noError(t, files.Close())
	noError(t, compressed.Close())
	return archive.Bytes()
}

// serveCharts serves the chart store as a repository and, for reader:let-me-in, as the OCI repository charts/store.
// It returns the address, and the digest of each version's manifest.
func serveCharts(t testing.TB) (url string, digests map[string]string) {
	const registry, manifestType = "/v2/charts/store/", "application/vnd.oci.image.manifest.v1+json"
	digestOf := func(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
	index, digests := "apiVersion: v1\nentries:\n  store:\n", map[string]string{}
	files := map[string][]byte{
		registry + "tags/list": []byte(`{"tags": ["1.0.0", "1.1.0", "2.0.0-rc.1"]}`),
		"/prying.tgz":          storeChart(t, "0.1.0", `{"$ref": "other.json"}`),
	}
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0-rc.1"} {
		archive := storeChart(t, version, "{}")
		index += fmt.Sprintf("  - {version: %s, urls: [store-%[1]s.tgz], digest: %q}\n", version, digestOf(archive))
		manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "layers": [{"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": %q, "size": %d}]}`,
			digestOf(archive), len(archive))
		digests[version] = digestOf(manifest)
		files["/store-"+version+".tgz"], files[registry+"blobs/"+digestOf(archive)] = archive, archive
		files[registry+"manifests/"+version], files[registry+"manifests/"+digestOf(manifest)] = manifest, manifest
	}
	files["/index.yaml"] = []byte(index)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := files[r.URL.Path]
		if user, password, _ := r.BasicAuth(); strings.HasPrefix(r.URL.Path, registry) && user+":"+password != "reader:let-me-in" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if !found {
			w.WriteHeader(http.StatusNotFound)
		} else {
			w.Header().Set("Content-Type", manifestType)
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			w.Header().Set("Docker-Content-Digest", digestOf(content))
			_, _ = w.Write(content)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, digests
}
