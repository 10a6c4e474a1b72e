package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
)

// leave removes the folder of a Workspace that is let go, with the credentials and variables in it. Only a state that is
// stored nowhere else stays.
func (h *host) leave(group string, r external.Resource[external.Fields]) error {
	f := &folder{dir: h.folderOf(group, r.Namespace, r.Name, r.ExternalName), name: r.ExternalName}
	if _, err := os.Stat(f.dir); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err := f.takeLock(); err != nil {
		return err
	}
	defer f.close()
	remembered, _ := external.Recall[memory](r.Private) // If it is damaged, the state stays.
	keeps := false
	err := filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() || !f.isState(path) {
			return os.Remove(path)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if len(text) == 0 || remembered.State != nil && versionOf(text).Serial > 0 && remembered.Last.follows(versionOf(text)) {
			return os.Remove(path)
		}
		keeps = true
		return nil
	})
	if err != nil || keeps {
		return err
	}
	return os.RemoveAll(f.dir)
}

// isState is false for the file of that name in which init keeps the backend's settings.
func (f *folder) isState(path string) bool {
	inside, _ := filepath.Rel(f.dir, path)
	return strings.Contains(filepath.Base(path), ".tfstate") && !strings.Contains(filepath.ToSlash(inside), ".terraform/")
}
