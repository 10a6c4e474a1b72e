package xpkg

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A cache is a folder in which everything appears by a rename, once it is whole.
type cache string

// The folders of a cache.
const (
	blobsDir = "blobs"  // Manifests, configs and layers, by their digest.
	notesDir = "notes"  // The digest that a tag had, or that met a policy.
	usedDir  = "used"   // When each digest was last asked for.
	rootsDir = "rootfs" // Unpacked images, by the digest of their manifest.
	tempDir  = "tmp"
)

const lockRetry = 50 * time.Millisecond

func (c cache) path(parts ...string) string {
	return filepath.Join(string(c), filepath.Join(parts...))
}

// share keeps Prune away until it is released.
func (c cache) share(ctx context.Context) (release func(), err error) {
	for _, dir := range []string{blobsDir, notesDir, usedDir, rootsDir, tempDir} {
		if err := os.MkdirAll(c.path(dir), 0o700); err != nil {
			return nil, fmt.Errorf("cannot make the package cache: %w", err)
		}
	}
	lock := flock.New(c.path("lock"))
	_, err = lock.TryRLockContext(ctx, lockRetry)
	return func() { _ = lock.Close() }, err
}

// alone lets one caller at a time make something, so that the others find it made.
func (c cache) alone(ctx context.Context, what string) (release func(), err error) {
	lock := flock.New(c.path(tempDir, what+".lock"))
	_, err = lock.TryLockContext(ctx, lockRetry)
	return func() { _ = lock.Close() }, err
}

// blob opens content that matches its digest, downloading at most limit bytes if it is missing or damaged.
func (c cache) blob(ctx context.Context, digest v1.Hash, limit int64, download func() (io.ReadCloser, error)) (*os.File, error) {
	if digest.Algorithm != "sha256" {
		return nil, fmt.Errorf("the digest %q is not a sha256", digest)
	}
	release, err := c.alone(ctx, digest.Hex)
	if err != nil {
		return nil, err
	}
	defer release()
	path := c.path(blobsDir, digest.Hex)
	if file, err := os.Open(path); err == nil {
		if copyVerified(io.Discard, file, digest, MaxImageSize) == nil {
			if _, err := file.Seek(0, io.SeekStart); err == nil {
				return file, nil
			}
		}
		_ = file.Close()
	}
	content, err := download()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if err := c.write(path, func(file io.Writer) error { return copyVerified(file, content, digest, limit) }); err != nil {
		return nil, err
	}
	return os.Open(path)
}

func copyVerified(to io.Writer, from io.Reader, want v1.Hash, limit int64) error {
	got, size, err := v1.SHA256(io.TeeReader(io.LimitReader(from, limit+1), to))
	switch {
	case err != nil:
		return err
	case size > limit:
		return fmt.Errorf("%s is longer than %d bytes", want, limit)
	case got != want:
		return fmt.Errorf("the content of %s has another digest", want)
	}
	return nil
}

func (c cache) write(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(c.path(tempDir), "")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (c cache) notePath(key string) string {
	sum := sha256.Sum256([]byte(key))
	return c.path(notesDir, hex.EncodeToString(sum[:]))
}

func (c cache) remember(key string, digest v1.Hash) error {
	if known, _ := c.recall(key); known == digest {
		return nil
	}
	return c.write(c.notePath(key), func(file io.Writer) error {
		_, err := io.WriteString(file, digest.String())
		return err
	})
}

func (c cache) recall(key string) (v1.Hash, bool) { return readNote(c.notePath(key)) }

func readNote(path string) (v1.Hash, bool) {
	text, _ := os.ReadFile(path) // A note that cannot be read was never made.
	digest, err := v1.NewHash(string(text))
	return digest, err == nil
}

func (c cache) markUsed(digest v1.Hash) error {
	return os.WriteFile(c.path(usedDir, digest.Hex), nil, 0o600)
}
