package xpkg

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Prune drops from the cache all but the packages to keep, and those that were asked for within the grace period.
// Each to keep is a digest, the start of one (as in a revision's name), or a reference. It waits for calls under way.
func (c *Client) Prune(ctx context.Context, keep []string, grace time.Duration) error {
	lock := flock.New(c.cache.path("lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	live, err := c.cache.live(keep, grace)
	if err != nil {
		return err
	}
	var problems []error
	for _, dir := range []string{usedDir, notesDir, rootsDir, blobsDir, tempDir} {
		entries, err := os.ReadDir(c.cache.path(dir))
		problems = append(problems, err)
		for _, entry := range entries {
			path, owner := c.cache.path(dir, entry.Name()), entry.Name()
			if dir == notesDir {
				digest, _ := readNote(path)
				owner = digest.Hex
			}
			if !live[owner] {
				problems = append(problems, os.RemoveAll(path))
			}
		}
	}
	return errors.Join(problems...)
}

// live returns the hex digests of what is kept, and of all that it refers to.
func (c cache) live(keep []string, grace time.Duration) (map[string]bool, error) {
	used, err := os.ReadDir(c.path(usedDir))
	if err != nil {
		return nil, err
	}
	live := map[string]bool{}
	for _, kept := range keep {
		start := kept[strings.LastIndex(kept, ":")+1:]
		if reference, err := ParseReference(kept); err == nil {
			if digest, known := c.recall(reference.Name()); known {
				start = digest.Hex
			}
		}
		for _, entry := range used {
			if start != "" && strings.HasPrefix(entry.Name(), start) {
				c.mark(live, entry.Name())
			}
		}
	}
	for _, entry := range used {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < grace {
			c.mark(live, entry.Name())
		}
	}
	return live, nil
}

func (c cache) mark(live map[string]bool, manifest string) {
	if live[manifest] {
		return
	}
	live[manifest] = true
	var parsed struct {
		Config            v1.Descriptor
		Layers, Manifests []v1.Descriptor
	}
	// A manifest that is missing or damaged refers to nothing, and is pulled again.
	if text, err := os.ReadFile(c.path(blobsDir, manifest)); err != nil || json.Unmarshal(text, &parsed) != nil {
		return
	}
	for _, blob := range append(parsed.Layers, parsed.Config) {
		live[blob.Digest.Hex] = blob.Digest.Hex != ""
	}
	for _, child := range parsed.Manifests {
		c.mark(live, child.Digest.Hex)
	}
}
