// Package install finds the program of a Terraform provider, and makes sure that it is the one it was before.
//
// Installer.Install looks in the plugin directories, and otherwise downloads from a registry or a network mirror.
// Keep the Pin that it returns and pass it in from then on: the same version is then used for as long as it meets
// the constraint, needs no network, and is refused if its content has changed.
package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Platform is this machine's system and processor, as Terraform names them.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// An Installer says where providers come from.
type Installer struct {
	// Dirs are laid out as Terraform's filesystem mirror. A provider that one of them holds is never downloaded.
	Dirs []string
	// Mirror is the URL of a network mirror that stands in for every registry, or empty.
	Mirror string
	// Cache is the folder into which archives are unpacked.
	Cache string
}

// A Request asks for a provider. Requests with the same owner must not overlap.
type Request struct {
	// Owner names the folder of the cache that the provider is kept in.
	Owner      string
	Source     Source
	Constraint Constraint
	// Pin is what was installed before from the same source, if anything.
	Pin Pin
}

// A Pin identifies one build of a provider.
type Pin struct {
	Version, Platform string
	// Hash covers the unpacked files, and is the "h1:" hash of Terraform's lock file.
	Hash string
}

// A supplier has releases of one provider.
type supplier interface {
	fmt.Stringer
	releases(ctx context.Context) (releases, error)
	// fetch returns the folder that holds a version's files. It may make one inside scratch.
	fetch(ctx context.Context, version, scratch string) (string, error)
}

// Check reports what is wrong with the directories and the mirror.
func (i Installer) Check() error {
	for _, dir := range i.Dirs {
		if _, err := os.ReadDir(dir); err != nil {
			return fmt.Errorf("cannot read the plugin directory: %w", err)
		}
	}
	if i.Mirror == "" {
		return nil
	}
	_, err := parseMirror(i.Mirror)
	return err
}

// Install returns a provider that is ready to run.
func (i Installer) Install(ctx context.Context, request Request) (*Package, error) {
	pin := request.Pin
	if !request.Constraint.Allows(pin.Version) {
		pin = Pin{}
	} else if pin.Platform != Platform {
		pin.Hash = "" // The plane has moved to another kind of machine.
	}
	if home := i.home(request.Owner, pin); pin.Hash != "" && exists(filepath.Join(home, filesFolder)) {
		cached, err := open(filepath.Join(home, filesFolder), request.Source, pin)
		if err != nil {
			return nil, fmt.Errorf("%w; delete that folder to have it fetched again", err)
		}
		cached.Home = home
		return cached, nil
	}

	from, err := i.supplierOf(request.Source)
	if err != nil {
		return nil, err
	}
	available, err := from.releases(ctx)
	if err != nil {
		return nil, err
	}
	wanted := request.Constraint
	if pin.Version != "" {
		if wanted, err = ParseConstraint(pin.Version); err != nil {
			return nil, err
		}
	}
	if pin.Version, err = available.choose(wanted); err != nil {
		return nil, fmt.Errorf("%s in %s: %w", request.Source, from, err)
	}
	installed, err := i.fetch(ctx, from, request, pin)
	if err != nil {
		return nil, fmt.Errorf("%s %s from %s: %w", request.Source, pin.Version, from, err)
	}
	return installed, nil
}

func (i Installer) supplierOf(source Source) (supplier, error) {
	local, err := findLocal(i.Dirs, source)
	switch {
	case err != nil || len(local) > 0:
		return local, err
	case i.Mirror != "":
		base, err := parseMirror(i.Mirror)
		return mirror{base: base, source: source}, err
	}
	return &registry{source: source}, nil
}

// fetch moves what was unpacked into the cache in one step, and only once it has passed every check.
func (i Installer) fetch(ctx context.Context, from supplier, request Request, pin Pin) (*Package, error) {
	scratch := filepath.Join(i.Cache, request.Owner, "partial")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	folder, err := from.fetch(ctx, pin.Version, scratch)
	if err != nil {
		return nil, err
	}
	fetched, err := open(folder, request.Source, pin)
	if err != nil {
		return nil, err
	}
	if fetched.Home = i.home(request.Owner, fetched.Pin); filepath.Dir(folder) != scratch {
		return fetched, nil
	}
	fetched.folder = filepath.Join(fetched.Home, filesFolder)
	if err := errors.Join(os.RemoveAll(fetched.folder), os.MkdirAll(fetched.Home, 0o700)); err != nil {
		return nil, err
	}
	return fetched, os.Rename(folder, fetched.folder)
}

// Prune removes from the cache all that an owner has installed, but for one package, which may be nil.
func (i Installer) Prune(owner string, keep *Package) error {
	owned := filepath.Join(i.Cache, owner)
	if keep == nil {
		return os.RemoveAll(owned)
	}
	entries, err := os.ReadDir(owned)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if path := filepath.Join(owned, entry.Name()); path != keep.Home {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

func (i Installer) home(owner string, pin Pin) string {
	sum := sha256.Sum256([]byte(pin.Hash))
	return filepath.Join(i.Cache, owner, fmt.Sprintf("%s-%x", pin.Version, sum[:8]))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
