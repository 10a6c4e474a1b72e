package datadir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Stamp is the layout of the time, in UTC, with which the name of a snapshot begins.
const Stamp = "20060102T150405Z"

const (
	copySuffix = "-before-upgrade"
	copiesKept = 2
)

func (d Dir) releaseFile() string { return d.join("release") }

// Adopt records the release that is about to open the locked directory. If another did so last, this one may migrate what
// is stored: with preserve, the database and the keys are first copied to a data directory of their own, which is returned.
func (d Dir) Adopt(release string, preserve bool) (copied Dir, err error) {
	if last, _ := os.ReadFile(d.releaseFile()); strings.TrimSpace(string(last)) == release {
		return "", nil
	}
	if stored, _ := os.ReadDir(d.Etcd()); preserve && len(stored) > 0 {
		if copied, err = d.preserve(); err != nil {
			return "", fmt.Errorf("cannot copy the database before this release changes it (%w): make room, or pass --snapshots 0 to do without", err)
		}
	}
	return copied, WriteFile(d.releaseFile(), []byte(release+"\n"))
}

func (d Dir) preserve() (Dir, error) {
	staging := filepath.Join(d.Snapshots(), ".unfinished")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700)); err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	for _, path := range []string{d.formatFile(), d.releaseFile(), d.PKI(), d.Etcd()} {
		if err := copyTree(path, filepath.Join(staging, filepath.Base(path))); err != nil {
			return "", err
		}
	}
	entries, err := os.ReadDir(d.Snapshots())
	if err != nil {
		return "", err
	}
	copied := filepath.Join(d.Snapshots(), time.Now().UTC().Format(Stamp)+copySuffix)
	if err := errors.Join(syncFolder(staging), os.RemoveAll(copied), Rename(staging, copied)); err != nil {
		return "", err
	}
	var earlier []string
	for _, entry := range entries {
		if path := filepath.Join(d.Snapshots(), entry.Name()); strings.HasSuffix(path, copySuffix) && path != copied {
			earlier = append(earlier, path)
		}
	}
	for _, path := range earlier[:max(0, len(earlier)+1-copiesKept)] {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return Dir(copied), err
}

// copyTree follows links, since a database may have been moved to another disk by one. It passes over what is missing.
func copyTree(from, to string) error {
	info, err := os.Stat(from)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return copyFile(from, to)
	}
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return syncFolder(to)
}

// copyFile leaves holes for zeros, which is what most of a log file is.
func copyFile(from, to string) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Sync(), target.Close()) }()
	block, zeros := make([]byte, 1<<18), make([]byte, 1<<18)
	for offset := int64(0); ; {
		n, err := source.Read(block)
		if errors.Is(err, io.EOF) {
			return target.Truncate(offset)
		}
		if err == nil && !bytes.Equal(block[:n], zeros[:n]) {
			_, err = target.WriteAt(block[:n], offset)
		}
		if err != nil {
			return err
		}
		offset += int64(n)
	}
}
