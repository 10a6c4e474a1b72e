// Package local is the provider that keeps files and folders on the control plane's own disk.
//
// Everything stays below one root, and what a namespace owns below the folder named after it.
// No path is followed through a symbolic link.
package local

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	localapi "github.com/monoplane/monoplane/api/local"
	"github.com/monoplane/monoplane/internal/external"
)

const contentSecretRef = "contentSecretRef"

// New returns the provider for a root folder, which is made when the first resource needs it.
func New(root string) (*external.Provider, error) {
	shapes, err := external.ReadShapes(localapi.Schemas)
	if err != nil {
		return nil, err
	}
	root, err = filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("local root: %w", err)
	}
	shared := newDisk(root)
	return &external.Provider{
		Name:    "local",
		Config:  external.ConfigKind{Shape: shapes["ProviderConfig"], Optional: true},
		Connect: func(context.Context, external.Config) (external.Connection, error) { return shared, nil },
		Watch:   shared.watcher.run,
		Kinds: []external.Kind{{
			Shape:      shapes["File"],
			References: []external.Reference{{Field: "directory", To: shapes["Directory"].GroupKind(), From: "status.atProvider.directory"}},
			Secrets:    []external.SecretInput{{Field: contentSecretRef, Description: "Takes the file's content from a Secret, in place of content."}},
			Handler:    external.Typed(files{}),
		}, {
			Shape:   shapes["Directory"],
			Handler: external.Typed(directories{}),
		}},
	}, nil
}

// A disk is the connection that all configs share.
type disk struct {
	root    string
	watcher *watcher
	// lstat is replaced by tests, to stand for a disk that ignores case.
	lstat func(folder *os.Root, name string) (fs.FileInfo, error)
}

func newDisk(root string) *disk {
	return &disk{root: root, watcher: &watcher{root: root}, lstat: (*os.Root).Lstat}
}

// Server is the same wherever the root is, so that a data directory can be moved with its files.
func (*disk) Server(context.Context) (string, error) { return "the local root", nil }

func (*disk) Close() {}

func (d *disk) open() (*os.Root, error) {
	if err := os.MkdirAll(d.root, folderMode); err != nil {
		return nil, err
	}
	return os.OpenRoot(d.root)
}
