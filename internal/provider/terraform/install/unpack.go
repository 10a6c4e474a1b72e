package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The largest providers are under a quarter of these sizes.
const (
	maxArchiveBytes  = 1 << 30
	maxUnpackedBytes = 4 << 30
	maxFiles         = 1000
)

const filesFolder = "files"

// unpack extracts a zip archive into a folder that it makes inside scratch.
func unpack(ctx context.Context, path, scratch string) (string, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the archive %s: %w", filepath.Base(path), err)
	}
	defer archive.Close()
	if err := checkEntries(archive.File); err != nil {
		return "", fmt.Errorf("the archive is refused: %w", err)
	}
	folder := filepath.Join(scratch, filesFolder)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			continue
		}
		if err := errors.Join(ctx.Err(), extract(root, entry)); err != nil {
			return "", fmt.Errorf("cannot unpack %q: %w", entry.Name, err)
		}
	}
	return folder, nil
}

// checkEntries can trust the sizes: package zip fails on an entry that is longer than it says.
func checkEntries(entries []*zip.File) error {
	if len(entries) > maxFiles {
		return fmt.Errorf("it has more than %d files", maxFiles)
	}
	room := uint64(maxUnpackedBytes)
	for _, entry := range entries {
		switch {
		case !filepath.IsLocal(entry.Name) || strings.Contains(entry.Name, `\`):
			return fmt.Errorf("the path %q leaves its root", entry.Name)
		case !entry.Mode().IsRegular() && !entry.Mode().IsDir():
			return fmt.Errorf("%q is a link or a special file", entry.Name)
		case entry.UncompressedSize64 > room:
			return fmt.Errorf("it unpacks to more than %d GiB", maxUnpackedBytes>>30)
		}
		room -= entry.UncompressedSize64
	}
	return nil
}

// extract makes the program executable whatever the archive says: one made on Windows has no modes.
func extract(root *os.Root, entry *zip.File) error {
	mode := os.FileMode(0o600)
	if entry.Mode()&0o111 != 0 || strings.HasPrefix(strings.ToLower(entry.Name), programPrefix) {
		mode = 0o700
	}
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o700); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
