package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/datadir"
)

const localFolder = "local"

// keyFiles are in the order of writing, in which a start at any point between them works. The other files of pki/ are issued again.
var keyFiles = []string{"pki/secrets.key", "pki/tokens.key", "pki/ca.key", "pki/ca.crt"}

func (s *saving) saveFiles(dir datadir.Dir) error {
	files := os.DirFS(string(dir))
	for _, path := range keyFiles {
		if err := s.saveFile(files, path); err != nil {
			return fmt.Errorf("cannot read the keys in %s: %w", dir, err)
		}
	}
	return fs.WalkDir(files, localFolder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&^fs.ModeDir != 0 {
			s.note("%s is left out, since it is neither a file nor a folder", path)
		} else if err == nil {
			err = s.saveFile(files, path)
		}
		switch {
		case errors.Is(err, fs.ErrPermission):
			s.note("%s is left out, since it may not be read", path)
		case !errors.Is(err, fs.ErrNotExist): // The plane goes on working.
			return err
		}
		return nil
	})
}

func (s *saving) saveFile(files fs.FS, path string) error {
	info, err := fs.Stat(files, path)
	if err != nil {
		return err
	}
	file := archive.File{Path: path, Mode: info.Mode()}
	switch {
	case info.IsDir():
	case info.Size() > archive.MaxEntry:
		s.note("%s is left out, since it is larger than %s", path, datadir.Size(archive.MaxEntry))
		return nil
	default:
		if file.Content, err = fs.ReadFile(files, path); err != nil {
			return err
		}
		s.Files++
	}
	return s.out.AddFile(file)
}

// RestoreFiles puts a backup's keys and local files into a data directory, which the caller has locked.
// If a database has been started there, it only checks that the keys are the backup's.
func RestoreFiles(dir datadir.Dir, backup *archive.Backup, emptyDatabase bool) (written int, err error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, file := range backup.Files {
		isKey := slices.Contains(keyFiles, file.Path)
		switch {
		case !isKey && file.Path != localFolder && !strings.HasPrefix(file.Path, localFolder+"/"):
			continue
		case file.Path == keyFiles[0] && !emptyDatabase:
			if stored, _ := root.ReadFile(file.Path); !bytes.Equal(stored, file.Content) {
				return 0, fmt.Errorf("%s is another plane's data directory: pass an empty folder as --data-dir", dir)
			}
		case !emptyDatabase:
		case isKey:
			err = datadir.WriteFile(filepath.Join(string(dir), file.Path), file.Content)
		default:
			err = restoreLocal(root, file)
		}
		if err != nil {
			return 0, fmt.Errorf("cannot restore %s: %w", file.Path, err)
		}
		if !file.Mode.IsDir() {
			written++
		}
	}
	return written, nil
}

// restoreLocal leaves a folder writable by its owner, since what it holds is still to come.
func restoreLocal(root *os.Root, file archive.File) error {
	if file.Mode.IsDir() {
		return errors.Join(root.MkdirAll(file.Path, 0o700), root.Chmod(file.Path, file.Mode.Perm()|0o700))
	}
	_ = root.Remove(file.Path) // An earlier try may have left it read-only.
	return errors.Join(root.WriteFile(file.Path, file.Content, 0o600), root.Chmod(file.Path, file.Mode.Perm()))
}
