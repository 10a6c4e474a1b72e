package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/layer"
)

// WriteFile replaces a file with what fill writes, or leaves it as it was.
func WriteFile(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".xpkg-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err = errors.Join(fill(file), file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Load reads a .xpkg file, or any other image in the form of 'docker save'.
func Load(path string) (v1.Image, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	image, err := tarball.ImageFromPath(path, nil)
	if err == nil {
		_, err = image.Manifest()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not an image as 'monoplane xpkg build' and 'docker save' write it (%w): pass a file that one of them wrote", path, err)
	}
	return image, nil
}

// FromDaemon saves an image of Docker or Podman into a folder, which must stay while the image is used.
func FromDaemon(ctx context.Context, name, dir string) (v1.Image, error) {
	path := filepath.Join(dir, "image.tar")
	var failure error
	for _, program := range []string{"docker", "podman"} {
		output, err := exec.CommandContext(ctx, program, "save", "--output", path, "--", name).CombinedOutput()
		if err == nil {
			return Load(path)
		}
		if !errors.Is(err, exec.ErrNotFound) {
			failure = errors.Join(failure, fmt.Errorf("%s: %s", program, bytes.TrimSpace(output)))
		}
	}
	return nil, fmt.Errorf("cannot get the image %s: %w", name, cmp.Or(failure, errors.New("neither docker nor podman is on the PATH")))
}

// Stream returns the package.yaml of an image, once it has read as a package.
func Stream(ctx context.Context, image v1.Image) ([]byte, error) {
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	var openers []layer.Opener
	for _, one := range layers {
		openers = append(openers, one.Compressed)
	}
	stream, err := layer.ReadFile(ctx, openers, xpkg.StreamFile, xpkg.MaxStreamSize)
	if errors.Is(err, layer.ErrNoFile) {
		return nil, xpkg.ErrNotPackage
	} else if err != nil {
		return nil, err
	}
	_, err = xpkg.Parse(stream)
	return stream, err
}
