package registry

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// A File is an entry of a layer. It is a symbolic link if it has a Link, and a folder if its name ends in a slash.
type File struct {
	Name    string
	Content []byte
	// Mode is 0o755 by default.
	Mode int64
	Link string
}

// Layer returns a layer with these files, whatever their names are.
func Layer(t testing.TB, files ...File) v1.Layer {
	t.Helper()
	return layerOf(t, func(archive *tar.Writer) {
		for _, file := range files {
			header := &tar.Header{Name: file.Name, Mode: cmp.Or(file.Mode, 0o755), Size: int64(len(file.Content)), Linkname: file.Link, Typeflag: tar.TypeReg}
			if file.Link != "" {
				header.Typeflag = tar.TypeSymlink
			} else if strings.HasSuffix(file.Name, "/") {
				header.Typeflag = tar.TypeDir
			}
			require(t, archive.WriteHeader(header))
			_, err := archive.Write(file.Content)
			require(t, err)
		}
	})
}

// Folder returns a layer with all that is in a folder.
func Folder(t testing.TB, dir string) v1.Layer {
	t.Helper()
	return layerOf(t, func(archive *tar.Writer) { require(t, archive.AddFS(os.DirFS(dir))) })
}

func layerOf(t testing.TB, fill func(*tar.Writer)) v1.Layer {
	t.Helper()
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	require(t, err)
	archive := tar.NewWriter(compressor)
	fill(archive)
	require(t, cmp.Or(archive.Close(), compressor.Close()))
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil })
	require(t, err)
	return layer
}

// Image returns an image for Linux on this machine's processor.
func Image(t testing.TB, config v1.Config, layers ...v1.Layer) v1.Image {
	t.Helper()
	return ImageFor(t, runtime.GOARCH, config, layers...)
}

// ImageFor is Image for any processor.
func ImageFor(t testing.TB, architecture string, config v1.Config, layers ...v1.Layer) v1.Image {
	t.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	require(t, err)
	image, err = mutate.AppendLayers(image, layers...)
	require(t, err)
	return image
}

// Binary returns an image that runs a static program, which it holds as /program.
func Binary(t testing.TB, path string) v1.Image {
	t.Helper()
	program, err := os.ReadFile(path)
	require(t, err)
	return Image(t, v1.Config{Entrypoint: []string{"/program"}}, Layer(t, File{Name: "program", Content: program}))
}
