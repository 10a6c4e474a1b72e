package datadir

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// WriteFile replaces a file with one that only its owner can read.
// After a crash or a power cut, the file holds all of the old content or all of the new.
func WriteFile(path string, content []byte) error {
	return Replace(path, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// Replace is WriteFile for what a function writes. If that fails, the old file stays.
func Replace(path string, write func(io.Writer) error) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	if err = errors.Join(write(temporary), temporary.Sync(), temporary.Close()); err == nil {
		err = Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(temporary.Name()))
	}
	return nil
}

// Rename returns once the new name would outlast a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
