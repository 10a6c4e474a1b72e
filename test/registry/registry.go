// Package registry runs an OCI registry on loopback for tests, and builds and pushes packages to it.
//
//	r := registry.Start(t)
//	reference := r.Push(t, "acme/platform:v1.0.0", packageYAML)
package registry

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	ggcr "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/monoplane/monoplane/internal/xpkg/build"
)

// A Registry speaks plain HTTP, and keeps everything in memory.
//
// Its methods take a name such as acme/platform:v1.0.0, with or without Host before it.
type Registry struct {
	// Host is its address and port.
	Host           string
	user, password string
	server         *httptest.Server
	requests       atomic.Int64
}

// Start starts a registry that is open to all, and stops when the test ends.
func Start(t testing.TB) *Registry { return StartPrivate(t, "", "") }

// StartPrivate is Start for a registry that wants a login.
func StartPrivate(t testing.TB, user, password string) *Registry {
	r := &Registry{user: user, password: password}
	handler := ggcr.New(ggcr.Logger(log.New(io.Discard, "", 0)))
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if gotUser, gotPassword, _ := request.BasicAuth(); gotUser != user || gotPassword != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	}))
	r.Host = r.server.Listener.Addr().String()
	t.Cleanup(r.Stop)
	return r
}

// Stop makes the registry unreachable.
func (r *Registry) Stop() { r.server.Close() }

// Requests counts the requests so far.
func (r *Registry) Requests() int { return int(r.requests.Load()) }

// DockerConfig returns the .dockerconfigjson of a pull Secret for this registry.
func (r *Registry) DockerConfig() []byte {
	return fmt.Appendf(nil, `{"auths":{%q:{"username":%q,"password":%q}}}`, r.Host, r.user, r.password)
}

func (r *Registry) reference(t testing.TB, short string) name.Reference {
	t.Helper()
	reference, err := name.ParseReference(r.Host + "/" + strings.TrimPrefix(short, r.Host+"/"))
	require(t, err)
	return reference
}

func (r *Registry) login() remote.Option {
	return remote.WithAuth(&authn.Basic{Username: r.user, Password: r.password})
}

// Push pushes a package with the given package.yaml, which is not checked, and returns its full reference.
func (r *Registry) Push(t testing.TB, name, stream string) string {
	t.Helper()
	return r.PushWithRuntime(t, name, stream, nil)
}

// PushWithRuntime is Push for a package that also runs.
func (r *Registry) PushWithRuntime(t testing.TB, name, stream string, runtime v1.Image) string {
	t.Helper()
	return r.PushImage(t, name, Package(t, stream, runtime))
}

// PushImage pushes any image or index, and returns its full reference.
func (r *Registry) PushImage(t testing.TB, name string, image remote.Taggable) string {
	t.Helper()
	reference := r.reference(t, name)
	require(t, remote.Push(reference, image, r.login()))
	return reference.String()
}

// Digest returns the digest of what was pushed under a name.
func (r *Registry) Digest(t testing.TB, name string) string {
	t.Helper()
	found, err := remote.Head(r.reference(t, name), r.login())
	require(t, err)
	return found.Digest.String()
}

// Sign signs what was pushed under a name as cosign does in its classic form, with a fresh key. It returns the public key.
func (r *Registry) Sign(t testing.TB, name string) []byte {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require(t, err)
	payload := SignedPayload(r.Digest(t, name))
	sum := sha256.Sum256(payload)
	signature, err := ecdsa.SignASN1(rand.Reader, key, sum[:])
	require(t, err)
	r.Attach(t, name, "sig", payload, map[string]string{"dev.cosignproject.cosign/signature": base64.StdEncoding.EncodeToString(signature)})
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	require(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})
}

// SignedPayload returns what cosign signs, in its classic form, for a digest.
func SignedPayload(digest string) []byte {
	return fmt.Appendf(nil, `{"critical":{"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"}}`, digest)
}

// Attach stores content beside what was pushed under a name, in place of what was there. The form is sig, att or bundle.
func (r *Registry) Attach(t testing.TB, name, form string, content []byte, annotations map[string]string) {
	t.Helper()
	mediaType := map[string]types.MediaType{
		"sig":    "application/vnd.dev.cosign.simplesigning.v1+json",
		"att":    "application/vnd.dsse.envelope.v1+json",
		"bundle": "application/vnd.dev.sigstore.bundle.v0.3+json",
	}[form]
	image, err := mutate.Append(mutate.MediaType(empty.Image, types.OCIManifestSchema1),
		mutate.Addendum{Layer: static.NewLayer(content, mediaType), Annotations: annotations})
	require(t, err)
	reference := r.reference(t, name)
	subject, err := remote.Head(reference, r.login())
	require(t, err)
	var attachment remote.Taggable = image
	if form == "bundle" {
		attachment = mutate.Subject(image, *subject)
	}
	r.PushImage(t, reference.Context().Tag("sha256-"+subject.Digest.Hex+"."+form).String(), attachment)
}

// Package returns the image of a package as it is pushed. The runtime may be nil.
func Package(t testing.TB, stream string, runtime v1.Image) v1.Image {
	t.Helper()
	image, err := build.Image(build.Content{Stream: stream}, runtime)
	require(t, err)
	image, err = build.Annotated(image)
	require(t, err)
	return image
}

func require(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
