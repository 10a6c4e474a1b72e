// Package build makes package images, keeps them in .xpkg files and pushes them.
//
// ReadFolder gives the Content of a package, and Image makes that an image. The same input gives the same bytes.
package build

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// MetaFile holds the metadata in a package's folder.
const MetaFile = "crossplane.yaml"

// Where registries that show examples look for them.
const (
	examplesFile  = ".up/examples.yaml"
	examplesLayer = "upbound"
)

// Content is what a package image holds apart from its runtime.
type Content struct {
	Meta xpkg.Meta
	// Stream and Examples are YAML streams.
	Stream, Examples string
	// BadExamples are those that cannot be read, and are left out. They are never installed, so they stop no build.
	BadExamples []manifest.Problem
}

// ReadFolder reads the manifests under root, but for those under examples and those that a pattern to ignore matches.
// A pattern is matched against the path from root, of a file and of each folder above it. Examples may be missing.
func ReadFolder(root, examples string, ignore []string) (Content, error) {
	metaPath := filepath.Join(root, MetaFile)
	if _, err := os.Stat(metaPath); err != nil {
		return Content{}, fmt.Errorf("%s has no %s: pass the package's folder with -f, or start one with 'monoplane xpkg init'", root, MetaFile)
	}
	for _, pattern := range ignore {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return Content{}, fmt.Errorf("cannot ignore %q: %w", pattern, err)
		}
	}
	ignored := func(file string) bool { return matchesAny(ignore, root, file) }
	found, err := read(root, func(file string) bool { return file != metaPath && (ignored(file) || Within(examples, file)) })
	if err := cmp.Or(err, found.Err()); err != nil {
		return Content{}, err
	}
	documents := found.Documents
	inMetaFile := func(d manifest.Document) bool { return d.File == metaPath }
	if at := slices.IndexFunc(documents, inMetaFile); at > 0 {
		documents = slices.Concat(documents[at:at+1], documents[:at], documents[at+1:])
	}
	pkg, err := xpkg.FromDocuments(documents)
	if problem, ok := errors.AsType[manifest.Problem](err); ok && problem.File != metaPath {
		return Content{}, fmt.Errorf("%w\nTo leave a file out, move it to the examples folder or pass --ignore", err)
	} else if err != nil {
		return Content{}, err
	}
	if pkg.Meta.Name == "" {
		return Content{}, fmt.Errorf("%s: the %s needs a metadata.name", metaPath, pkg.Meta.Kind)
	}
	content := Content{Meta: pkg.Meta}
	if content.Stream, err = format(documents); err != nil {
		return Content{}, err
	}
	if _, err := os.Stat(examples); errors.Is(err, fs.ErrNotExist) {
		return content, nil
	}
	if found, err = read(examples, ignored); err == nil {
		content.BadExamples = found.Problems
		content.Examples, err = format(found.Documents)
	}
	return content, err
}

func read(dir string, skip func(file string) bool) (manifest.Set, error) {
	found, err := manifest.Read([]string{dir}, strings.NewReader(""))
	if err != nil && !errors.Is(err, manifest.ErrEmpty) {
		return found, err
	}
	found.Problems = slices.DeleteFunc(found.Problems, func(p manifest.Problem) bool { return skip(p.File) })
	found.Documents = slices.DeleteFunc(found.Documents, func(d manifest.Document) bool { return skip(d.File) })
	return found, nil
}

func format(documents []manifest.Document) (string, error) {
	var objects []*unstructured.Unstructured
	for _, document := range documents {
		objects = append(objects, document.Object)
	}
	stream, err := manifest.Format(objects)
	if len(stream) > xpkg.MaxStreamSize {
		return "", fmt.Errorf("the manifests come to more than %d MiB: split the package", xpkg.MaxStreamSize>>20)
	}
	return stream, err
}

// relative returns the way from a folder to a path, if that is the folder or lies in it.
func relative(dir, path string) (string, bool) {
	dir, dirErr := filepath.Abs(dir)
	path, pathErr := filepath.Abs(path)
	way, err := filepath.Rel(dir, path)
	return way, errors.Join(dirErr, pathErr, err) == nil && filepath.IsLocal(way)
}

// Within reports whether a path is a folder or lies in it.
func Within(dir, path string) bool {
	_, inside := relative(dir, path)
	return inside
}

func matchesAny(patterns []string, root, file string) bool {
	for way, inside := relative(root, file); inside && way != "."; way = filepath.Dir(way) {
		for _, pattern := range patterns {
			if matches, _ := filepath.Match(filepath.Clean(pattern), way); matches {
				return true
			}
		}
	}
	return false
}

// Image puts content on top of a runtime image, which may be nil.
//
// A .xpkg file has no place for annotations, so the config's labels say what the layers are for until Annotated moves that.
func Image(content Content, runtime v1.Image) (v1.Image, error) {
	image := runtime
	if image == nil {
		image = empty.Image
	}
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	config := file.Config
	config.Labels = map[string]string{}
	maps.Copy(config.Labels, file.Config.Labels)
	// The runtime may have been a package itself.
	maps.DeleteFunc(config.Labels, func(key, _ string) bool { return strings.HasPrefix(key, xpkg.LayerAnnotation+":") })
	for _, part := range []struct{ purpose, file, text string }{
		{xpkg.BaseLayer, xpkg.StreamFile, content.Stream}, {examplesLayer, examplesFile, content.Examples},
	} {
		if part.text == "" {
			continue
		}
		layer, err := layerOf(part.file, part.text)
		if err != nil {
			return nil, err
		}
		digest, err := layer.Digest()
		if err != nil {
			return nil, err
		}
		config.Labels[purposeLabel(digest)] = part.purpose
		if image, err = mutate.AppendLayers(image, layer); err != nil {
			return nil, err
		}
	}
	return mutate.Config(image, config)
}

func purposeLabel(layer v1.Hash) string { return xpkg.LayerAnnotation + ":" + layer.String() }

func layerOf(file, text string) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: file, Mode: 0o644, Size: int64(len(text))}); err != nil {
		return nil, err
	}
	_, err := io.WriteString(writer, text)
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
}
