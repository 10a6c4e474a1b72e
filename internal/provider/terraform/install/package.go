package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/sumdb/dirhash"
)

// ErrChanged is wrapped by the error for a provider whose content is not what was pinned.
var ErrChanged = errors.New("the provider has changed since it was pinned, and is not run")

// A Package is a provider's files on this machine.
type Package struct {
	Pin
	// Home is a folder of the cache for what is derived from just this content. It may not exist yet.
	Home string

	folder, program string

	mu sync.Mutex
	// hashed is the program's file as it was when the folder last gave the hash found.
	hashed fs.FileInfo
	found  string
}

// open holds a folder to the pin's hash, if it has one.
func open(folder string, source Source, pin Pin) (*Package, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	prefix := programPrefix + source.Type
	for _, entry := range entries {
		rest, named := strings.CutPrefix(strings.ToLower(entry.Name()), prefix)
		if named && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest == ".exe") {
			pin.Platform = Platform
			opened := &Package{Pin: pin, folder: folder, program: entry.Name()}
			return opened, opened.Verify()
		}
	}
	return nil, fmt.Errorf("%s holds no program named %s", folder, prefix)
}

// Executable returns the path of the provider's program.
func (p *Package) Executable() string { return filepath.Join(p.folder, p.program) }

// Verify fails if the program is no longer the pinned one. It is quick while the file is untouched,
// so call it before each start.
func (p *Package) Verify() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, err := os.Stat(p.Executable())
	if err != nil {
		return err
	}
	if now.Mode()&0o111 == 0 {
		return fmt.Errorf("%s is not executable: run chmod +x on it", p.Executable())
	}
	if before := p.hashed; before == nil || !os.SameFile(before, now) || before.Size() != now.Size() || !before.ModTime().Equal(now.ModTime()) {
		found, err := hashFolder(p.folder)
		if err != nil {
			return err
		}
		p.hashed, p.found = now, found
	}
	if p.Hash == "" {
		p.Hash = p.found
	}
	if p.found != p.Hash {
		return fmt.Errorf("%w: %s has the hash %s, and %s is pinned", ErrChanged, p.folder, p.found, p.Hash)
	}
	return nil
}

func hashFolder(folder string) (string, error) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", err
	}
	return dirhash.HashDir(folder, "", dirhash.Hash1)
}
