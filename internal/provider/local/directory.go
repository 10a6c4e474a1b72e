package local

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	localapi "github.com/monoplane/monoplane/api/local"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	directories          struct{}
	directoryResource    = external.Resource[localapi.DirectoryParameters]
	directoryObservation = external.Observation[localapi.DirectoryParameters, localapi.DirectoryObservation]
)

func locateDirectory(r directoryResource) (place, error) {
	return locate(r.Namespace, "", r.Parameters.Path, r.ExternalName)
}

func (directories) Identity(r directoryResource) (string, error) {
	p, err := locateDirectory(r)
	return p.identity(), err
}

func (directories) Observe(_ context.Context, d *disk, r directoryResource) (directoryObservation, error) {
	var found directoryObservation
	p, err := locateDirectory(r)
	if err != nil {
		return found, err
	}
	err = d.in(p, false, func(folder *os.Root) error {
		info, err := d.find(folder, p.name())
		switch {
		case err != nil:
			return err
		case !info.IsDir() && r.Deleting:
			return nil // Whatever took the folder's place is not ours to remove.
		case !info.IsDir():
			return inTheWay(info)
		}
		d.watcher.add(string(p), p)
		have, want := formatMode(info.Mode()), formatMode(parseMode(r.Parameters.Mode, info.Mode()))
		found = directoryObservation{
			Exists:     true,
			Changes:    external.InPlace("mode", have, &want),
			AtProvider: localapi.DirectoryObservation{Path: string(p), Directory: strings.TrimPrefix(string(p), r.Namespace+"/"), Mode: have},
			// A File makes the folders it needs, and may be first. Owning one gives no hold on its files.
			Adoptable: true,
		}
		if info.Mode()&ownerUses == ownerUses {
			found.LateInit = &localapi.DirectoryParameters{Mode: have}
		}
		return nil
	})
	return found, ignoreGone(err, r.Deleting)
}

func (directories) Create(_ context.Context, d *disk, r directoryResource) (external.Result, error) {
	p, err := locateDirectory(r)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	return external.Result{}, external.NothingCreated(d.in(p, true, func(folder *os.Root) error {
		return d.makeFolder(folder, p.name(), parseMode(r.Parameters.Mode, folderMode))
	}))
}

func (directories) Update(_ context.Context, d *disk, r directoryResource, _ external.Diff) (external.Result, error) {
	p, err := locateDirectory(r)
	if err != nil {
		return external.Result{}, err
	}
	return external.Result{}, d.in(p, false, func(folder *os.Root) error {
		if _, err := d.find(folder, p.name()); err != nil {
			return err
		}
		return folder.Chmod(p.name(), parseMode(r.Parameters.Mode, folderMode))
	})
}

// makeFolder sets the mode apart from making the folder, since the umask would narrow it.
func (d *disk) makeFolder(parent *os.Root, name string, mode fs.FileMode) error {
	folder, err := d.descend(parent, name, true)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	return folder.Chmod(".", mode)
}

// Delete also removes the empty folders that Files have left behind in it, but never a file.
func (directories) Delete(_ context.Context, d *disk, r directoryResource) error {
	p, err := locateDirectory(r)
	if err != nil {
		return err
	}
	return ignoreGone(d.in(p, false, func(folder *os.Root) error {
		if _, err := d.find(folder, p.name()); err != nil {
			return err
		}
		var empty []string
		err := fs.WalkDir(folder.FS(), p.name(), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				err = fmt.Errorf("it still holds %q, and is removed once it holds no files; to leave it on disk, orphan it", strings.TrimPrefix(name, p.name()+"/"))
			}
			empty = append(empty, name)
			return err
		})
		if err != nil {
			return err
		}
		for _, name := range slices.Backward(empty) {
			if err := ignoreMissing(folder.Remove(name)); err != nil {
				return err
			}
		}
		return nil
	}), true)
}
