package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	workspaceapi "github.com/monoplane/monoplane/api/workspace"
	"github.com/monoplane/monoplane/internal/external"
)

const maxModuleBytes = 128 << 20

// A file has content, or is a symbolic link.
type file struct {
	content []byte
	link    string
}

// A module is files by their paths, and the folder among them to run in.
type module struct {
	files map[string]file
	root  string
}

// installation is what install last wrote.
type installation struct {
	// Digest is set once init has succeeded.
	Digest string   `json:"digest,omitempty"`
	Files  []string `json:"files"`
}

func (f *folder) module(ctx context.Context, fetch bool) (module, error) {
	if f.Source != workspaceapi.SourceRemote {
		root := filepath.Clean(f.Entrypoint)
		return module{map[string]file{filepath.Join(root, "main.tf"+extension(f.InlineFormat)): {content: []byte(f.Module)}}, root}, nil
	}
	m, err := f.remote(ctx, fetch && f.RemotePullPolicy != "IfNotPresent")
	if err != nil {
		return m, fmt.Errorf("spec.forProvider.module: %w", err)
	}
	return m, nil
}

// remote has the program fetch the module as another's child, so that every kind of address works as it does there.
func (f *folder) remote(ctx context.Context, fetch bool) (m module, err error) {
	dir, done := f.path("fetched"), f.path("fetched", "address")
	if fetched, _ := os.ReadFile(done); fetch || string(fetched) != f.Module {
		parent := external.Remember(map[string]map[string]map[string]string{"module": {"root": {"source": f.Module}}})
		if err := cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, folderMode), os.WriteFile(filepath.Join(dir, "main.tf.json"), parent, fileMode)); err != nil {
			return m, err
		}
		if _, _, err := f.run(ctx, dir, "get", "-no-color"); err != nil {
			return m, err
		}
		if err := os.WriteFile(done, []byte(f.Module), fileMode); err != nil {
			return m, err
		}
	}
	var index struct{ Modules []struct{ Key, Dir string } }
	text, err := os.ReadFile(filepath.Join(dir, ".terraform", "modules", "modules.json"))
	if err := cmp.Or(err, json.Unmarshal(text, &index)); err != nil {
		return m, err
	}
	top := filepath.Join(".terraform", "modules", "root")
	for _, entry := range index.Modules {
		if below, found := strings.CutPrefix(entry.Dir, top); entry.Key == "root" && found {
			m.root = filepath.Join(".", below, f.Entrypoint)
			m.files, err = readTree(os.DirFS(filepath.Join(dir, top)))
			return m, err
		}
	}
	return m, errors.New("a relative path is not an address: give a URL or an absolute path")
}

func readTree(tree fs.FS) (map[string]file, error) {
	files, size := map[string]file{}, int64(0)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		var found file
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".terraform", stateFolder}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == stateFile:
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			found.link, err = fs.ReadLink(tree, path)
		default:
			info, failure := entry.Info()
			if failure != nil {
				return failure
			}
			if size += info.Size(); size > maxModuleBytes {
				return fmt.Errorf("the module is larger than %d MiB", maxModuleBytes>>20)
			}
			found.content, err = fs.ReadFile(tree, path)
		}
		files[path] = found
		return err
	})
	return files, err
}

// install writes the module and runs init, unless nothing has changed. It removes no file but those that it wrote.
func (f *folder) install(ctx context.Context, m module) error {
	now := installation{Files: slices.Sorted(maps.Keys(m.files))}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", []string{f.program, m.root, f.spec.BackendFile}, slices.Concat(f.InitArgs, f.Environment, f.variables, f.VarTexts))
	for _, path := range now.Files {
		fmt.Fprintf(hash, "%q %q %x", path, m.files[path].link, sha256.Sum256(m.files[path].content))
	}
	digest, note := fmt.Sprintf("%x", hash.Sum(nil)), f.path("installed.json")
	text, _ := os.ReadFile(note) // Without a note that can be read, everything is done afresh.
	before, _ := external.Recall[installation](text)
	if before.Digest == digest {
		return nil
	}
	both := installation{Files: slices.Concat(before.Files, now.Files)}
	if err := os.WriteFile(note, external.Remember(both), fileMode); err != nil {
		return err
	}
	if err := writeTree(f.path("module"), both.Files, m); err != nil {
		return err
	}
	if err := os.WriteFile(note, external.Remember(now), fileMode); err != nil {
		return err
	}
	if err := f.initialise(ctx); err != nil {
		return err
	}
	now.Digest = digest
	return os.WriteFile(note, external.Remember(now), fileMode)
}

func writeTree(dir string, remove []string, m module) error {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range remove {
		_ = root.Remove(path) // It may be gone, or have become a folder.
	}
	for path, file := range m.files {
		if err = root.MkdirAll(filepath.Dir(path), folderMode); err == nil && file.link != "" {
			err = root.Symlink(file.link, path)
		} else if err == nil {
			err = root.WriteFile(path, file.content, folderMode) // It may be a script.
		}
		if err != nil {
			return err
		}
	}
	if _, err := root.Stat(m.root); err != nil {
		return fmt.Errorf("spec.forProvider.entrypoint: %w", err)
	}
	return nil
}

// initialise hides the state and the former backend from init, which then has nothing to migrate.
func (f *folder) initialise(ctx context.Context) error {
	if err := f.unlinkState(); err != nil {
		return err
	}
	for _, name := range []string{".terraform/terraform.tfstate", ".terraform/environment", ".terraform/modules"} {
		if err := os.RemoveAll(filepath.Join(f.root, name)); err != nil {
			return err
		}
	}
	args := slices.Concat([]string{"init", "-no-color"}, f.variables, f.InitArgs)
	if f.spec.BackendFile != "" {
		args = append(args, "-backend-config="+f.path("backend.tfbackend"))
		if err := os.WriteFile(f.path("backend.tfbackend"), []byte(f.spec.BackendFile), fileMode); err != nil {
			return err
		}
	}
	if f.usesCache() {
		release, err := acquire(ctx, f.cache)
		if err != nil {
			return err
		}
		defer release()
	}
	if _, _, err := f.run(ctx, f.root, args...); err != nil {
		return err
	}
	if err := f.linkState(); err != nil {
		return err
	}
	_, _, err := f.run(ctx, f.root, "workspace", "select", "-no-color", "-or-create", f.name)
	return err
}
