// Package tfregistry runs a registry of Terraform providers on loopback, for tests. It is also a network mirror.
//
// Start one, Publish releases, and name them by Source.
package tfregistry

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// A Registry serves what was published.
type Registry struct {
	*httptest.Server

	mu       sync.Mutex
	releases map[string]map[string]*Release
	requests int
}

// A Release is one version of a provider. Its fields may be spoilt before it is published.
type Release struct {
	Archive, Sums, Signature []byte
	// Keys are the armored public keys that the registry lists.
	Keys []string
	// Hashes are what the mirror lists.
	Hashes   []string
	OS, Arch string
	// Before, if set, is called when the archive is asked for, and may keep the download waiting.
	Before func(request context.Context)
}

const archiveName = "provider.zip"

// Start returns a registry that runs until the test ends.
func Start(t testing.TB) *Registry {
	r := &Registry{releases: map[string]map[string]*Release{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/terraform.json", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, map[string]any{"providers.v1": "/v1/providers/"})
	})
	mux.HandleFunc("/v1/providers/{namespace}/{type}/versions", r.withReleases(serveVersions))
	mux.HandleFunc("/v1/providers/{namespace}/{type}/{version}/download/{os}/{arch}", r.withReleases(serveBuild))
	mux.HandleFunc("/files/{namespace}/{type}/{version}/{file}", r.withReleases(serveFile))
	mux.HandleFunc("/mirror/{host}/{namespace}/{type}/{file}", r.withReleases(serveMirror))
	r.Server = httptest.NewServer(mux)
	t.Cleanup(func() {
		r.CloseClientConnections()
		r.Close()
	})
	return r
}

// Source returns the address in this registry of a provider such as "acme/thing".
func (r *Registry) Source(provider string) string {
	return r.Listener.Addr().String() + "/" + provider
}

// Mirror returns the URL at which the same releases are served as a network mirror, whatever their host.
func (r *Registry) Mirror() string { return r.URL + "/mirror/" }

// Publish adds or replaces a version of a provider such as "acme/thing".
func (r *Registry) Publish(provider, version string, release *Release) {
	r.mu.Lock()
	defer r.mu.Unlock()
	versions := map[string]*Release{}
	maps.Copy(versions, r.releases[provider])
	versions[version] = release
	r.releases[provider] = versions
}

// Requests counts the requests about any provider.
func (r *Registry) Requests() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}

func (r *Registry) withReleases(serve func(http.ResponseWriter, *http.Request, map[string]*Release)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests++
		releases := r.releases[request.PathValue("namespace")+"/"+request.PathValue("type")]
		r.mu.Unlock()
		if version := request.PathValue("version"); releases == nil || version != "" && releases[version] == nil {
			http.NotFound(w, request)
			return
		}
		serve(w, request, releases)
	}
}

func serveVersions(w http.ResponseWriter, _ *http.Request, releases map[string]*Release) {
	var versions []any
	for version, release := range releases {
		versions = append(versions, map[string]any{"version": version, "platforms": []any{map[string]any{"os": release.OS, "arch": release.Arch}}})
	}
	answer(w, map[string]any{"versions": versions})
}

func filesOf(request *http.Request, version string) string {
	return "/files/" + request.PathValue("namespace") + "/" + request.PathValue("type") + "/" + version + "/"
}

func serveBuild(w http.ResponseWriter, request *http.Request, releases map[string]*Release) {
	version := request.PathValue("version")
	var keys []any
	for _, key := range releases[version].Keys {
		keys = append(keys, map[string]any{"ascii_armor": key})
	}
	files := filesOf(request, version)
	answer(w, map[string]any{
		"filename": archiveName, "download_url": "http://" + request.Host + files + archiveName,
		"shasums_url": files + "SHA256SUMS", "shasums_signature_url": files + "SHA256SUMS.sig",
		"signing_keys": map[string]any{"gpg_public_keys": keys},
	})
}

func serveFile(w http.ResponseWriter, request *http.Request, releases map[string]*Release) {
	release, name := releases[request.PathValue("version")], request.PathValue("file")
	if release.Before != nil && name == archiveName {
		release.Before(request.Context())
	}
	_, _ = w.Write(map[string][]byte{archiveName: release.Archive, "SHA256SUMS": release.Sums, "SHA256SUMS.sig": release.Signature}[name])
}

func serveMirror(w http.ResponseWriter, request *http.Request, releases map[string]*Release) {
	name := strings.TrimSuffix(request.PathValue("file"), ".json")
	if release := releases[name]; release != nil {
		build := map[string]any{"url": filesOf(request, name) + archiveName, "hashes": release.Hashes}
		answer(w, map[string]any{"archives": map[string]any{release.OS + "_" + release.Arch: build}})
		return
	}
	versions := map[string]struct{}{}
	for version := range releases {
		versions[version] = struct{}{}
	}
	answer(w, map[string]any{"versions": versions})
}

func answer(w http.ResponseWriter, content map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(content) // The client may have left.
}

// Zip returns an archive of files, by name.
func Zip(t testing.TB, files map[string][]byte) []byte {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		check(t, err)
		_, err = file.Write(files[name])
		check(t, err)
	}
	check(t, writer.Close())
	return archive.Bytes()
}

// Sign returns a release of an archive for this machine, signed with a fresh key.
func Sign(t testing.TB, archive []byte) *Release { return SignWith(t, archive, packet.Config{}) }

// SignWith is Sign with settings for the key, such as its time and lifetime.
func SignWith(t testing.TB, archive []byte, config packet.Config) *Release {
	t.Helper()
	config.Algorithm = packet.PubKeyAlgoEdDSA
	author, err := openpgp.NewEntity("Test releases", "", "", &config)
	check(t, err)
	sum := sha256.Sum256(archive)
	sums := fmt.Appendf(nil, "%x  other.zip\n%x  %s\n", sha256.Sum256(nil), sum, archiveName)
	var signature, key bytes.Buffer
	check(t, openpgp.DetachSign(&signature, author, bytes.NewReader(sums), &config))
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	check(t, err)
	check(t, author.Serialize(armored))
	check(t, armored.Close())
	return &Release{
		Archive: archive, Sums: sums, Signature: signature.Bytes(), Keys: []string{key.String()},
		Hashes: []string{fmt.Sprintf("zh:%x", sum)}, OS: runtime.GOOS, Arch: runtime.GOARCH,
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
