package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// repositoryFile returns a file of the repository.
func repositoryFile(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, filepath.Join(path...)))
	noError(t, err)
	return string(text)
}

// writeTree writes files, given by their paths in a folder, and returns the folder.
func writeTree(t testing.TB, folder string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(folder, name)
		noError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		noError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}
