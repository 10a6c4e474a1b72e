package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

var (
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	deviceLinks = map[string]string{"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2"}
)

// A graft is a mount that has been taken from the old root, and waits to be put in the new one.
type graft struct {
	tree   int
	target string
}

// enterRoot makes the image the root, under a layer in memory that takes the program's changes.
// Nothing is made or mounted in it until the old root is gone, so no link in an image can lead out of it.
func enterRoot(o order) error {
	if err := stage(o); err != nil {
		return err
	}
	mounts := slices.Clone(o.Program.Mounts)
	for _, device := range devices {
		mounts = append(mounts, Mount{Source: device, Target: device})
	}
	// This is last because its links lead to open descriptors, and read-only because root may write to /proc/sys.
	mounts = append(mounts, Mount{Source: "proc", Target: "/proc"})
	if o.Authorities != "" {
		mounts = slices.Insert(mounts, 0, Mount{Source: o.Authorities, Target: certificateBundles[0]})
	}
	grafts := make([]graft, len(mounts))
	for i, mount := range mounts {
		var err error
		if grafts[i], err = take(mount); err != nil {
			return fmt.Errorf("cannot mount %s: %w", mount.Target, err)
		}
	}

	if err := pivot(); err != nil {
		return fmt.Errorf("cannot change the root: %w", err)
	}
	if o.Authorities != "" && slices.ContainsFunc(certificateBundles, isFile) {
		grafts = grafts[1:]
	}
	if err := furnish(); err != nil {
		return fmt.Errorf("cannot make /dev: %w", err)
	}
	for _, graft := range grafts {
		if err := graft.attach(); err != nil {
			return fmt.Errorf("cannot mount %s: %w", graft.target, err)
		}
	}
	if err := os.MkdirAll(o.Program.Dir, 0o755); err != nil {
		return err
	}
	return os.Chdir(o.Program.Dir)
}

// stage mounts the new root and its /proc in the working folder. Their names are short because the overlay's options
// cannot hold every path.
func stage(o order) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot mount: %w", err)
	}
	if err := unix.Mount("tmpfs", o.Stage, "tmpfs", 0, "mode=0700"); err != nil {
		return fmt.Errorf("cannot mount a tmpfs: %w", err)
	}
	if err := os.Chdir(o.Stage); err != nil {
		return err
	}
	for _, name := range []string{"upper", "work", "root", "proc"} {
		if err := os.Mkdir(name, 0o755); err != nil {
			return err
		}
	}
	if err := os.Symlink(o.Root, "image"); err != nil {
		return err
	}
	if err := unix.Mount("overlay", "root", "overlay", unix.MS_NOSUID|unix.MS_NODEV, "lowerdir=image,upperdir=upper,workdir=work,userxattr"); err != nil {
		return fmt.Errorf("cannot mount an overlay on the image: %w", err)
	}
	if err := unix.Mount("proc", "proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("cannot mount /proc: %w", err)
	}
	return nil
}

func take(mount Mount) (graft, error) {
	tree, err := unix.OpenTree(unix.AT_FDCWD, mount.Source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil && !mount.Writable {
		err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	return graft{tree: tree, target: mount.Target}, err
}

func pivot() error {
	if err := os.Chdir("root"); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}

// furnish replaces whatever the image has in /dev.
func furnish() error {
	if err := os.MkdirAll("/dev", 0o755); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID, "mode=0755"); err != nil {
		return err
	}
	for name, target := range deviceLinks {
		if err := os.Symlink(target, name); err != nil {
			return err
		}
	}
	return os.Mkdir("/dev/shm", 0o777)
}

func (g graft) attach() error {
	var source unix.Stat_t
	if err := unix.Fstat(g.tree, &source); err != nil {
		return err
	}
	if _, err := os.Stat(g.target); err != nil {
		if err := makeMountPoint(g.target, source.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil {
			return err
		}
	}
	return unix.MoveMount(g.tree, "", unix.AT_FDCWD, g.target, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

// makeMountPoint also replaces the links on the way that lead nowhere, as /var/run and /etc/resolv.conf often do.
func makeMountPoint(name string, folder bool) error {
	if _, err := os.Stat(path.Dir(name)); err != nil {
		if err := makeMountPoint(path.Dir(name), true); err != nil {
			return err
		}
	}
	_ = os.Remove(name) // Mostly there is nothing.
	if folder {
		return os.Mkdir(name, 0o755)
	}
	return os.WriteFile(name, nil, 0o644)
}
