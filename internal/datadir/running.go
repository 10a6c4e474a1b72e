package datadir

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// pointers is the folder, in the default data directory, in which each running plane leaves its path.
const pointers = "running"

// Announce lets Running find this directory for as long as it is locked.
func (d Dir) Announce() (withdraw func() error, err error) {
	home, err := standard()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home.join(pointers), 0o700); err != nil {
		return nil, err
	}
	// One name for one directory, by whichever link it is reached.
	resolved, err := filepath.EvalSymlinks(string(d))
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(resolved))
	pointer := filepath.Join(home.join(pointers), hex.EncodeToString(sum[:8]))
	return func() error { return os.RemoveAll(pointer) }, WriteFile(pointer, []byte(d))
}

// Running returns the directory of this user's running plane, or "" if there is none.
// Of several it picks the one in the default directory, and otherwise refuses to guess.
func Running() (Dir, error) {
	home, running := announced()
	switch {
	case len(running) == 0:
		return "", nil
	case slices.Contains(running, string(home)):
		return home, nil
	case len(running) == 1:
		return Dir(running[0]), nil
	}
	return "", fmt.Errorf("several planes are running (%s)", strings.Join(running, ", "))
}

// announced passes over what it cannot read: without a home or a pointer, there is no plane to find.
func announced() (home Dir, running []string) {
	home, err := standard()
	if err != nil {
		return "", nil
	}
	entries, _ := os.ReadDir(home.join(pointers))
	for _, entry := range entries {
		path, err := os.ReadFile(filepath.Join(home.join(pointers), entry.Name()))
		if err == nil && filepath.IsAbs(string(path)) && Dir(path).Locked() {
			running = append(running, string(path))
		}
	}
	slices.Sort(running)
	return home, slices.Compact(running)
}

// Locked reports whether a plane runs on the directory.
func (d Dir) Locked() bool {
	lock := flock.New(d.lockFile(), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // It was only a probe.
	return err == nil && !free
}
