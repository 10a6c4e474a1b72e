// Package datadir owns the folder in which a plane keeps everything: its layout, format version and lock.
//
// A plane calls Dir.Lock, and Dir.Announce once it has a kubeconfig. Clients call Running to find it.
package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Format is the version of the layout that this build reads and writes.
const Format = 1

// A Dir is the absolute path of a data directory.
type Dir string

// At returns the data directory at path, or the default one if path is empty. It need not exist.
func At(path string) (Dir, error) {
	if path == "" {
		return standard()
	}
	absolute, err := filepath.Abs(path)
	return Dir(absolute), err
}

func standard() (Dir, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return Dir(filepath.Join(base, "monoplane")), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no default data directory (%w): pass --data-dir", err)
	}
	if runtime.GOOS == "darwin" {
		return Dir(filepath.Join(home, "Library", "Application Support", "monoplane")), nil
	}
	return Dir(filepath.Join(home, ".local", "share", "monoplane")), nil
}

// Kubeconfig is the file with the administrator's credentials.
func (d Dir) Kubeconfig() string { return d.join("kubeconfig") }

// PKI is the folder of certificates and keys.
func (d Dir) PKI() string { return d.join("pki") }

// Etcd is the folder of the database.
func (d Dir) Etcd() string { return d.join("etcd") }

// Run is the folder for what matters only while the plane runs.
func (d Dir) Run() string { return d.join("run") }

// Local is the default root of provider local.
func (d Dir) Local() string { return d.join("local") }

// Plugins is the folder of downloaded Terraform providers, and of their schemas.
func (d Dir) Plugins() string { return d.join("plugins") }

// Workspaces is the folder in which Workspaces' modules run.
func (d Dir) Workspaces() string { return d.join("workspaces") }

// Packages is the folder of pulled packages.
func (d Dir) Packages() string { return d.join("packages") }

// Logs is the folder of what the programs of packages print.
func (d Dir) Logs() string { return d.join("logs") }

// Snapshots is the folder of the plane's own backups, and of the copies made before upgrades.
func (d Dir) Snapshots() string { return d.join("snapshots") }

// Created is when the directory got its format, or the present if that is not known.
func (d Dir) Created() time.Time {
	if info, err := os.Stat(d.formatFile()); err == nil && info.ModTime().Before(time.Now()) {
		return info.ModTime()
	}
	return time.Now()
}

// Restoring is a file that exists until the restore that makes the directory has finished.
func (d Dir) Restoring() string { return d.join("restoring") }

// Applied is the file that remembers which manifests have been applied.
func (d Dir) Applied() string { return d.join("applied") }

func (d Dir) formatFile() string { return d.join("format") }

func (d Dir) lockFile() string { return d.join("lock") }

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Lock takes the directory for this process, creating it if need be. The lock ends with the process, however that ends.
func (d Dir) Lock(ctx context.Context) (unlock func() error, err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory: %w", err)
	}
	lock := flock.New(d.lockFile(), flock.SetPermissions(0o600))
	// A client that asks whether the plane runs holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("a plane is already running on %s: stop it, or pass another --data-dir", d)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory: %w", err)
	}
	if err := d.prepare(); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock.Unlock, nil
}

// Check returns an error unless a plane has run here, in a format that this build knows.
func (d Dir) Check() error {
	text, err := os.ReadFile(d.formatFile())
	if err != nil {
		return fmt.Errorf("%s is not a plane's data directory: %w", d, err)
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || format < 1:
		return fmt.Errorf("%s does not hold a format version: restore the directory from a backup", d.formatFile())
	case format > Format:
		return fmt.Errorf("%s was written by a newer Monoplane (format %d; this one reads %d): upgrade Monoplane", d, format, Format)
	}
	return nil
}

func (d Dir) prepare() error {
	err := d.Check()
	if errors.Is(err, fs.ErrNotExist) {
		err = d.initialise()
	}
	if err != nil {
		return err
	}
	for _, folder := range []string{d.PKI(), d.Etcd(), d.Run()} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		// A copy or a restore may have loosened them.
		if err := os.Chmod(folder, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// initialise claims a folder without taking over anything that is someone else's.
func (d Dir) initialise() error {
	for _, path := range []string{d.Kubeconfig(), d.PKI(), d.Etcd(), d.Run(), d.Applied()} {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, but %s is not a plane's data directory: pass an empty folder as --data-dir", path, d)
		}
	}
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return err
	}
	if onlyTheLock := len(entries) == 1; onlyTheLock {
		// A mounted volume may be writable without being ours. What is inside is private either way.
		if err := os.Chmod(string(d), 0o700); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return WriteFile(d.formatFile(), []byte(strconv.Itoa(Format)+"\n"))
}
