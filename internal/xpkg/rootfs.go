package xpkg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/monoplane/monoplane/internal/xpkg/layer"
)

// A RootFS is an image that is ready to run.
type RootFS struct {
	// Digest is that of the image or index.
	Digest string
	// Dir holds the files. All callers share it: they may add mount points, but a file that is changed counts as damage.
	// No link in it leads outside, even when followed from the host.
	Dir    string
	Config v1.Config
}

// RootFS unpacks the image at what Digest gives, for Linux on this machine's processor. It need not hold a package.
func (c *Client) RootFS(ctx context.Context, source Source) (*RootFS, error) {
	return visit(ctx, c, source, "unpack", func(v *visitor) (*RootFS, error) {
		digest, err := v.digest()
		if err != nil {
			return nil, err
		}
		found, err := v.image(digest)
		if err != nil {
			return nil, err
		}
		var config v1.ConfigFile
		if err := v.decode(found.Config.Digest, v.blobAt(found.Config.Digest), &config); err != nil {
			return nil, err
		}
		if distance(config.Platform()) > 1 {
			return nil, fmt.Errorf("the image is for %s: publish one for linux/%s too", config.Platform(), runtime.GOARCH)
		}
		dir, err := v.unpack(found)
		return &RootFS{Digest: digest.String(), Dir: dir, Config: config.Config}, err
	})
}

func (v *visitor) unpack(found image) (string, error) {
	const files, inventory = "root", "inventory"
	release, err := v.cache.alone(v.ctx, rootsDir+found.digest.Hex)
	if err != nil {
		return "", err
	}
	defer release()
	home, err := filepath.Abs(v.cache.path(rootsDir, found.digest.Hex))
	if err != nil {
		return "", err
	}
	// The files are too many to flush one by one, so it is the inventory that shows what a crash has lost.
	if layer.CheckInventory(filepath.Join(home, files), filepath.Join(home, inventory)) == nil {
		return filepath.Join(home, files), nil
	}
	work, err := os.MkdirTemp(v.cache.path(tempDir), "")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	fresh := filepath.Join(work, "fresh")
	if err := layer.Unpack(v.ctx, v.layers(found.Layers), filepath.Join(fresh, files)); err != nil {
		return "", err
	}
	if err := layer.WriteInventory(filepath.Join(fresh, files), filepath.Join(fresh, inventory)); err != nil {
		return "", err
	}
	if err := os.Rename(home, filepath.Join(work, "damaged")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return filepath.Join(home, files), os.Rename(fresh, home)
}
