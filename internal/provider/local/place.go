package local

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	folderMode     fs.FileMode = 0o755
	fileMode       fs.FileMode = 0o644
	secretFileMode fs.FileMode = 0o600

	// The schemas accept no mode that shuts the control plane itself out.
	ownerReads fs.FileMode = 0o400
	ownerUses  fs.FileMode = 0o700
)

// A place is a clean path below the root, with slashes.
type place string

// locate checks what a user wrote, and puts it below the namespace's folder.
func locate(namespace, directory, relative, externalName string) (place, error) {
	field := "spec.forProvider.path"
	if relative == "" {
		field = "the external name"
	}
	relative = cmp.Or(relative, externalName)
	if err := checkRelative(field, relative); err != nil {
		return "", err
	}
	if path.Clean(relative) == "." {
		return "", fmt.Errorf("%s %q names the folder that it is relative to: give a path below it", field, relative)
	}
	if directory != "" {
		if err := checkRelative("spec.forProvider.directory", directory); err != nil {
			return "", err
		}
	}
	return place(path.Join(namespace, directory, relative)), nil
}

func checkRelative(field, relative string) error {
	switch {
	case strings.ContainsAny(relative, "\x00\\"):
		return fmt.Errorf("%s %q has a NUL or a backslash: separate folders with /", field, relative)
	case !filepath.IsLocal(relative) || slices.Contains(strings.Split(relative, "/"), ".."):
		return fmt.Errorf(`%s %q could lead outside the local root: give a relative path without ".."`, field, relative)
	}
	return nil
}

func (p place) identity() string { return "path " + strconv.Quote(string(p)) }

func (p place) name() string { return path.Base(string(p)) }

// folders lists the names of the folders between the root and the place.
func (p place) folders() []string {
	names := strings.Split(string(p), "/")
	return names[:len(names)-1]
}

// parent opens the folder that holds a place, one step at a time, so that no link can lead from one
// namespace's folder to another's. It watches each folder before looking into it. Unless create is
// set, a missing folder is fs.ErrNotExist.
func (d *disk) parent(p place, create bool) (*os.Root, error) {
	folder, err := d.open()
	if err != nil {
		return nil, err
	}
	reached := "."
	d.watcher.add(reached, p)
	for _, name := range p.folders() {
		reached = path.Join(reached, name)
		next, err := d.descend(folder, name, create)
		_ = folder.Close()
		if err != nil {
			return nil, fmt.Errorf("folder %q: %w", reached, err)
		}
		folder = next
		d.watcher.add(reached, p)
	}
	return folder, nil
}

func (d *disk) descend(folder *os.Root, name string, create bool) (*os.Root, error) {
	if create {
		if err := folder.Mkdir(name, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	seen, err := d.find(folder, name)
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, inTheWay(seen)
	}
	next, err := folder.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := next.Stat("."); err != nil || !os.SameFile(seen, opened) {
		_ = next.Close()
		return nil, errors.New("it changed while it was being opened")
	}
	return next, nil
}

// in runs a function in the folder that holds a place, and names the place in its error.
func (d *disk) in(p place, create bool, do func(folder *os.Root) error) error {
	folder, err := d.parent(p, create)
	if err == nil {
		defer func() { _ = folder.Close() }()
		err = do(folder)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.identity(), err)
	}
	return nil
}

func inTheWay(found fs.FileInfo) error {
	what := "a special file"
	switch {
	case found.Mode()&fs.ModeSymlink != 0:
		what = "a symbolic link, which is never followed,"
	case found.IsDir():
		what = "a folder"
	case found.Mode().IsRegular():
		what = "a file"
	}
	return fmt.Errorf("%s is in the way: remove it, or choose another path", what)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// parseMode reads a mode that the schema has checked.
func parseMode(octal string, otherwise fs.FileMode) fs.FileMode {
	bits, err := strconv.ParseUint(octal, 8, 9)
	if err != nil {
		return otherwise
	}
	return fs.FileMode(bits)
}

func formatMode(mode fs.FileMode) string { return fmt.Sprintf("%04o", mode.Perm()) }
