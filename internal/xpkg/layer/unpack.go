package layer

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const maxLinksFollowed = 40

// Unpack applies layers, lowest first, to a folder that it makes. After a failure the caller removes the folder.
//
// Everything belongs to the current user. Devices and pipes are left out, and setuid, setgid and extended attributes dropped.
// Absolute links become relative ones, which mean the same inside the root and stay inside it when followed from the host.
func Unpack(ctx context.Context, layers []Opener, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{root: root, meter: &meter{ctx: ctx}, folders: map[string]bool{}}
	for _, open := range layers {
		u.fresh = map[string]bool{}
		if err := u.meter.walk(open, u.add); err != nil {
			return err
		}
	}
	return nil
}

type unpacker struct {
	root  *os.Root
	meter *meter
	// fresh has what the current layer wrote, with the folders above. Its own whiteouts spare these.
	fresh map[string]bool
	// folders has paths that are known to be real folders.
	folders map[string]bool
}

func (u *unpacker) add(header *tar.Header, body io.Reader) error {
	if header.Name == "." || header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := u.locate(header.Name)
	if err != nil {
		return err
	}
	if path.Base(name) == opaque {
		return u.hideChildren(path.Dir(name))
	}
	if hidden, ok := strings.CutPrefix(path.Base(name), whiteout); ok {
		if hidden == "" || hidden == "." || hidden == ".." {
			return errors.New("the whiteout names no file")
		}
		return u.hide(path.Join(path.Dir(name), hidden))
	}
	for above := name; above != "." && !u.fresh[above]; above = path.Dir(above) {
		u.fresh[above] = true
	}
	if header.Typeflag == tar.TypeDir && u.folders[name] {
		return nil
	}
	if err := u.remove(name); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return u.makeFolder(name)
	case tar.TypeReg, tar.TypeGNUSparse:
		return u.writeFile(name, header, body)
	case tar.TypeSymlink:
		return u.symlink(name, header.Linkname)
	case tar.TypeLink:
		return u.hardLink(name, header.Linkname)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		return nil
	}
	return fmt.Errorf("it has the unknown type %q", header.Typeflag)
}

// locate returns a name with no links among its folders, and makes the folders that are missing.
func (u *unpacker) locate(name string) (string, error) {
	dir, rest := ".", strings.Split(path.Dir(name), "/")
	for followed := 0; len(rest) > 0; {
		next, err := inRoot(path.Join(dir, rest[0]))
		if err != nil {
			return "", err
		}
		rest = rest[1:]
		if next == "." || u.folders[next] {
			dir = next
			continue
		}
		if target, err := u.root.Readlink(next); err == nil {
			if followed++; followed > maxLinksFollowed {
				return "", errors.New("its folder is a loop of links")
			}
			rest = append(strings.Split(target, "/"), rest...)
			continue
		}
		u.meter.entries++
		if err := u.makeFolder(next); err != nil {
			return "", err
		}
		dir = next
	}
	return path.Join(dir, path.Base(name)), nil
}

func (u *unpacker) makeFolder(name string) error {
	if err := u.root.Mkdir(name, 0o755); err != nil {
		// On a file system that ignores case, it may be there under another spelling.
		if info, _ := u.root.Lstat(name); info == nil || !info.IsDir() {
			return err
		}
	}
	u.folders[name] = true
	return nil
}

func (u *unpacker) remove(name string) error {
	if u.folders[name] {
		err := fs.WalkDir(u.root.FS(), name, func(inner string, _ fs.DirEntry, err error) error {
			delete(u.folders, inner)
			return err
		})
		if err != nil {
			return err
		}
	}
	return u.root.RemoveAll(name)
}

func (u *unpacker) hide(name string) error {
	switch {
	case !u.fresh[name]:
		return u.remove(name)
	case u.folders[name]:
		return u.hideChildren(name)
	}
	return nil
}

func (u *unpacker) hideChildren(dir string) error {
	entries, err := fs.ReadDir(u.root.FS(), dir)
	if err != nil {
		return err
	}
	// Each look counts, or repeated whiteouts would cost time without bound.
	u.meter.entries += len(entries)
	for _, entry := range entries {
		if err := u.hide(path.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) writeFile(name string, header *tar.Header, body io.Reader) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, body)
	// The time is kept because interpreters compare it with that in their compiled files.
	return errors.Join(err, file.Chmod(fs.FileMode(header.Mode&0o755|0o400)), file.Close(), u.root.Chtimes(name, header.ModTime, header.ModTime))
}

// symlink writes a target whose every ".." is at its start. Those climb real folders, so no chain of links can climb further.
func (u *unpacker) symlink(name, target string) error {
	relative := path.Clean(target)
	if path.IsAbs(relative) {
		var err error
		if relative, err = filepath.Rel(path.Join("/", path.Dir(name)), relative); err != nil {
			return err
		}
	}
	if climbs(path.Join(path.Dir(name), relative)) {
		return fmt.Errorf("the link to %.200q leaves the image's root", target)
	}
	return u.root.Symlink(relative, name)
}

func (u *unpacker) hardLink(name, target string) error {
	target, err := inRoot(target)
	if err != nil {
		return err
	}
	if target, err = u.locate(target); err != nil {
		return err
	}
	// A relative link means something else in another folder, so it is written anew.
	if further, err := u.root.Readlink(target); err == nil {
		return u.symlink(name, path.Join("/", path.Dir(target), further))
	}
	// Whoever reads the folder reads the file once more.
	if info, err := u.root.Lstat(target); err == nil {
		u.meter.entries += int(info.Size() >> 20)
	}
	return u.root.Link(target, name)
}
