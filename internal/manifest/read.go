package manifest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// NameOf returns what messages call a path.
func NameOf(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// ErrEmpty matches the error for a path that is there, but holds nothing.
var ErrEmpty = errors.New("holds no manifests")

// Read reads files, directories and Stdin. It fails only for a path that is missing or holds nothing.
//
// A directory is read with its subdirectories, in the order of their names. Of its files only .yaml, .yml and .json
// count, and not those that are hidden, belong to tests (*.test.yaml, *.golden.yaml), are kustomizations, or hold
// something other than objects.
func Read(paths []string, stdin io.Reader) (Set, error) {
	var all Set
	for _, path := range paths {
		var found Set
		if path == Stdin {
			found = readFrom(NameOf(path), stdin)
		} else if info, err := os.Stat(path); err != nil {
			return Set{}, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		} else if info.IsDir() {
			found = readDirectory(path)
		} else {
			found = readFile(path)
		}
		if len(found.Documents)+len(found.Problems) == 0 {
			return Set{}, fmt.Errorf("%s %w", NameOf(path), ErrEmpty)
		}
		all.add(found)
	}
	return all, nil
}

func (s *Set) add(more Set) {
	s.Documents = append(s.Documents, more.Documents...)
	s.Problems = append(s.Problems, more.Problems...)
}

func unreadable(file string, err error) Set {
	return Set{Problems: []Problem{{Position: Position{File: file}, Err: err}}}
}

func readDirectory(directory string) Set {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return unreadable(directory, errors.Unwrap(err))
	}
	var all Set
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			all.add(readDirectory(path))
		case isManifestName(entry.Name()) && (entry.Type().IsRegular() || entry.Type() == os.ModeSymlink):
			found := readFile(path)
			foreign := len(found.Documents) == 0 && !slices.ContainsFunc(found.Problems, func(p Problem) bool { return !errors.Is(p, errNotManifest) })
			if !foreign {
				all.add(found)
			}
		}
	}
	return all
}

func isManifestName(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	return slices.Contains([]string{".yaml", ".yml", ".json"}, extension) && stem != "kustomization" &&
		!strings.HasSuffix(stem, ".test") && !strings.HasSuffix(stem, ".golden")
}

func readFile(path string) Set {
	file, err := os.Open(path)
	if err != nil {
		return unreadable(path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // It was only read.
	return readFrom(path, file)
}

func readFrom(name string, reader io.Reader) Set {
	data, err := io.ReadAll(io.LimitReader(reader, MaxSize+1))
	if err != nil {
		return unreadable(name, err)
	}
	return Parse(name, data)
}

// ReadValues is ParseValues for one file, or for Stdin.
func ReadValues(path string, stdin io.Reader) ([]Value, error) {
	name, reader := NameOf(path), stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }() // It was only read.
		reader = file
	}
	data, err := io.ReadAll(io.LimitReader(reader, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return ParseValues(name, data)
}
