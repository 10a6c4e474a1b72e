package build_test

import (
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	ggcr "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/build"
	"github.com/monoplane/monoplane/test/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFilesBecomeAValidIndexAtARegistryWithItsOwnCertificate(t *testing.T) {
	images := map[string]v1.Image{}
	for _, architecture := range []string{"amd64", "arm64"} {
		program := registry.ImageFor(t, architecture, v1.Config{Entrypoint: []string{"/program"}}, registry.Layer(t, registry.File{Name: "program"}))
		// A runtime that is a package itself must not bring a second base layer.
		image := must(build.Image(build.Content{Stream: "# package", Examples: "# examples"}, registry.Package(t, "# older", program)))
		path := filepath.Join(t.TempDir(), "package.xpkg")
		if err := tarball.WriteToFile(path, nil, image); err != nil {
			t.Fatal(err)
		}
		images[architecture] = must(build.Load(path))
	}

	server := httptest.NewTLSServer(ggcr.New(ggcr.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	host := server.Listener.Addr().String()
	source, client := xpkg.Source{Reference: host + "/acme/x:v1", PullSecrets: [][]byte{[]byte(`{"` + host + `":{}}`)}}, xpkg.NewClient("")
	var index v1.ImageIndex
	push := func(reference name.Reference, options ...remote.Option) (err error) {
		if err = remote.Push(reference, must(build.Combine(images)), options...); err == nil {
			index, err = remote.Index(reference, options...)
		}
		return err
	}
	if client.Remote(t.Context(), source, push) == nil {
		t.Fatal("an unknown certificate was accepted")
	}
	client.SkipTLSVerification()
	if err := client.Remote(t.Context(), source, push); err != nil {
		t.Fatal(err)
	}
	if err := validate.Index(index); err != nil {
		t.Error(err)
	}
	got := ""
	for _, child := range must(index.IndexManifest()).Manifests {
		image := must(index.Image(child.Digest))
		got += child.Platform.String() + " " + must(image.ConfigFile()).Config.Entrypoint[0]
		for _, layer := range must(image.Manifest()).Layers {
			got += "," + layer.Annotations[xpkg.LayerAnnotation]
		}
		got += " "
	}
	if want := "linux/amd64 /program,,,base,upbound linux/arm64 /program,,,base,upbound "; got != want {
		t.Errorf("got %s", got)
	}
}
