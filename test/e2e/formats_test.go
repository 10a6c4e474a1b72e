package e2e

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/datadir"
)

// Every version of the two formats has a fixture, which testdata/formats/README.md describes.

var fixtureClaim = objectRef("quickstart.example.org/v1alpha1", "Website", "default", "hello")

func formatFixture(format string, version int) string {
	return filepath.Join(repository, "test", "e2e", "testdata", "formats", fmt.Sprintf("%s-%d.tar.zst", format, version))
}

func unpackFixture(t *testing.T, file, folder string) {
	t.Helper()
	packed, err := os.Open(file)
	noError(t, err)
	defer packed.Close()
	unpacked, err := zstd.NewReader(packed)
	noError(t, err)
	defer unpacked.Close()
	for entries := tar.NewReader(unpacked); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		noError(t, err)
		content, err := io.ReadAll(entries)
		noError(t, err)
		path, mode := filepath.Join(folder, entry.Name), entry.FileInfo().Mode()
		if mode.IsDir() {
			noError(t, os.MkdirAll(path, 0o700))
		} else {
			noError(t, os.WriteFile(path, content, 0o600))
		}
		noError(t, os.Chmod(path, mode.Perm()))
	}
}

// wantFixturePlane checks that a plane has what the fixtures hold, changes none of it by itself, and owns it.
func wantFixturePlane(t *testing.T, p *testPlane) {
	t.Helper()
	if got := p.waitSecretKey(t, "default", "kept", "password"); got != "open sesame" {
		t.Errorf("the Secret holds %q", got)
	}
	page := filepath.Join(p.localRoot(), "default", "hello", "index.html")
	before, err := os.Stat(page)
	noError(t, err)
	p.reconcileAll(t)
	if after, err := os.Stat(page); err != nil || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the page was written again: %v", err)
	}
	p.removeAll(t, fixtureClaim)
	eventually(t, func() error {
		if _, err := os.Stat(page); !os.IsNotExist(err) {
			return fmt.Errorf("the page is still there: %w", err)
		}
		return nil
	})
}

func TestEveryDataDirectoryFormatOpens(t *testing.T) {
	t.Parallel()
	for version := 1; version <= datadir.Format; version++ {
		p := newPlane(t)
		noError(t, os.Mkdir(p.dataDir, 0o700))
		unpackFixture(t, formatFixture("datadir", version), p.dataDir)
		database := filepath.Join("etcd", "member", "snap", "db")
		untouched, err := os.ReadFile(filepath.Join(p.dataDir, database))
		noError(t, err)
		p.start(t)
		wantFixturePlane(t, p)
		p.restart(t)

		copies, _ := filepath.Glob(filepath.Join(p.dataDir, "snapshots", "*-before-upgrade"))
		if len(copies) != 1 || strings.Count(p.logs(), "Copied the database") != 1 {
			t.Fatalf("want one copy from before the upgrade, got %q", copies)
		}
		if copied, err := os.ReadFile(filepath.Join(copies[0], database)); err != nil || string(copied) != string(untouched) {
			t.Fatalf("the copy is not the database as it was: %v", err)
		}
		p.stop(t)
		for _, folder := range []string{"etcd", "format"} {
			noError(t, os.RemoveAll(filepath.Join(p.dataDir, folder)))
			noError(t, os.Rename(filepath.Join(copies[0], folder), filepath.Join(p.dataDir, folder)))
		}
		p.start(t)
		p.get(t, fixtureClaim)
	}
}

func TestEveryBackupFormatIsRestored(t *testing.T) {
	t.Parallel()
	for version := 1; version <= archive.Format; version++ {
		p, file := newPlane(t), formatFixture("backup", version)
		wantText(t, p.says(t, "restore", file, "--check"), fmt.Sprintf("format %d", version))
		_, err := p.monoplane("restore", file, "--data-dir", p.dataDir, "--without", "nothings")
		wantError(t, err, "--without nothings names nothing")
		wantError(t, p.tryStart(), "ended while starting")
		wantText(t, p.logs(), "has not finished")
		p.says(t, "restore", file, "--data-dir", p.dataDir, "--without", "configmaps/default/unwanted")
		p.start(t)
		p.wantAbsent(t, objectRef("v1", "ConfigMap", "default", "unwanted"))
		p.says(t, "resume")
		wantFixturePlane(t, p)
	}
}
