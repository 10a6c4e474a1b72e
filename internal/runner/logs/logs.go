// Package logs keeps and shows what the programs of packages print.
//
// A plane with no cluster appends to files in a Folder, and serves them through Handler. Print shows a package's log
// from such a plane or from a cluster's pods, with the caller's own rights.
package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The kinds of package that have a program.
const (
	Provider = "provider"
	Function = "function"
)

// maxFile bounds each of a package's two files.
const maxFile = 4 << 20

// A Name says whose log is meant. With no Kind, it is whichever package has the name.
type Name struct{ Kind, Package string }

func (n Name) String() string { return strings.TrimPrefix(n.Kind+"/"+n.Package, "/") }

// ParseName reads NAME or KIND/NAME, with the kind spelled in any of kubectl's ways.
func ParseName(text string) (Name, error) {
	name := Name{Package: text}
	if kind, rest, found := strings.Cut(text, "/"); found {
		name = Name{Kind: strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(kind), ".pkg.crossplane.io"), "s"), Package: rest}
		if name.Kind != Provider && name.Kind != Function {
			return Name{}, fmt.Errorf("%q has no log: write provider/NAME or function/NAME", text)
		}
	}
	if len(validation.IsDNS1123Subdomain(name.Package)) > 0 {
		return Name{}, fmt.Errorf("%q is not the name of a Provider or Function: see 'kubectl get pkg'", name.Package)
	}
	return name, nil
}

// A Folder holds two files for each package: the one being written, and the one before.
type Folder string

func (f Folder) files(name Name) (older, current string) {
	folder := filepath.Join(string(f), name.Kind, name.Package)
	return filepath.Join(folder, "older.log"), filepath.Join(folder, "current.log")
}

// Names returns the packages of a kind that have a log.
func (f Folder) Names(kind string) (names []Name) {
	entries, _ := os.ReadDir(filepath.Join(string(f), kind)) // There is no folder before the first log.
	for _, entry := range entries {
		names = append(names, Name{Kind: kind, Package: entry.Name()})
	}
	return names
}

// Remove deletes a package's log.
func (f Folder) Remove(name Name) error {
	_, current := f.files(name)
	return os.RemoveAll(filepath.Dir(current))
}

// A Writer appends to a package's log. Only one may be open for a package.
type Writer struct {
	older, current string
	file           *os.File
	size           int64
}

// Append opens a package's log.
func (f Folder) Append(name Name) (*Writer, error) {
	w := &Writer{}
	w.older, w.current = f.files(name)
	if err := w.open(); err != nil {
		return nil, fmt.Errorf("cannot open the log: %w", err)
	}
	return w, nil
}

func (w *Writer) open() (err error) {
	if err := os.MkdirAll(filepath.Dir(w.current), 0o700); err != nil {
		return err
	}
	if w.file, err = os.OpenFile(w.current, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
		return err
	}
	info, err := w.file.Stat()
	if err == nil {
		w.size = info.Size()
	}
	return err
}

// Write drops what it cannot store, since a program whose output fails is killed, and a full disk is no reason for that.
func (w *Writer) Write(data []byte) (int, error) {
	if w.size+int64(len(data)) > maxFile {
		_ = errors.Join(w.file.Close(), os.Rename(w.current, w.older), w.open())
	}
	if w.size+int64(len(data)) <= maxFile {
		written, _ := w.file.Write(data)
		w.size += int64(written)
	}
	return len(data), nil
}

// Close closes the file.
func (w *Writer) Close() error { return w.file.Close() }
