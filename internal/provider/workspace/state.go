package workspace

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
)

// Where the program keeps state if there is no backend: in the file for the workspace "default", else in the folder.
const (
	stateFile   = "terraform.tfstate"
	stateFolder = "terraform.tfstate.d"
)

// A version is one state in the history of one workspace.
type version struct {
	Lineage string `json:"lineage,omitempty"`
	Serial  int64  `json:"serial,omitempty"`
}

func (v version) String() string { return fmt.Sprint(v.Lineage, "/", v.Serial) }

// follows reports whether this is the other state or a later one.
func (v version) follows(other version) bool {
	return other.Serial == 0 || v.Lineage == other.Lineage && v.Serial >= other.Serial
}

// versionOf is zero for a file that is empty or cut short.
func versionOf(text []byte) (v version) {
	_ = json.Unmarshal(text, &v)
	return v
}

// memory is a Workspace's private state.
type memory struct {
	// Last is the state last seen, wherever it is kept.
	Last version `json:"last"`
	// State is that state, compressed with gzip, if there is no backend.
	State []byte `json:"state,omitempty"`
	// Unfinished is set until the first apply has succeeded.
	Unfinished bool `json:"unfinished,omitempty"`
}

// state is what is read of a state.
type state struct {
	version
	Resources []struct{} `json:"resources"`
	Outputs   map[string]struct {
		Value     json.RawMessage `json:"value"`
		Sensitive bool            `json:"sensitive"`
	} `json:"outputs"`
}

func (s state) empty() bool { return len(s.Resources)+len(s.Outputs) == 0 }

// HoldsState reports whether a Workspace's private state has the only copy of its Terraform state, or may have.
func HoldsState(private []byte) bool {
	remembered, err := external.Recall[memory](private)
	return err != nil || len(remembered.State) > 0
}

func (f *folder) statePath() string { return f.path("state", f.name, stateFile) }

// linkState keeps the state outside the module's folder, where no change to the module can touch it.
func (f *folder) linkState() error {
	name, target := stateFolder, f.path("state")
	if f.name == "default" {
		name, target = stateFile, f.statePath()
	}
	// Relative, so that the data directory can be moved.
	target, err := filepath.Rel(f.root, target)
	if err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(f.statePath()), folderMode), os.Symlink(target, filepath.Join(f.root, name)))
}

// unlinkState refuses to remove anything but links.
func (f *folder) unlinkState() error {
	for _, name := range []string{stateFile, stateFolder} {
		path := filepath.Join(f.root, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, os.ErrNotExist):
			continue
		case err == nil && info.Mode()&os.ModeSymlink == 0 && (info.IsDir() || info.Size() > 0):
			err = fmt.Errorf("%s may hold a state that Monoplane does not know: move it away", path)
		case err == nil:
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// restoreState puts the remembered state in the folder, unless the folder's is as new. What it replaces is set aside.
func (f *folder) restoreState() error {
	if err := os.MkdirAll(filepath.Dir(f.statePath()), folderMode); err != nil {
		return err
	}
	present, err := os.ReadFile(f.statePath())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if f.memory.State == nil && present == nil {
		// The program removes a state file that it made and left empty, and would take the link for that file.
		return os.WriteFile(f.statePath(), nil, fileMode)
	}
	if f.memory.State == nil || versionOf(present).follows(f.memory.Last) {
		return nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(f.memory.State))
	if err != nil {
		return fmt.Errorf("cannot read the stored state: %w", err)
	}
	remembered, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	if len(present) > 0 {
		if err := os.Rename(f.statePath(), fmt.Sprint(f.statePath(), ".replaced-by-", f.memory.Last.Serial)); err != nil {
			return err
		}
	}
	return os.WriteFile(f.statePath(), remembered, fileMode)
}

// readState returns the state that the program works with, and remembers it. It refuses one that does not follow
// from the last, since planning from that would make everything a second time.
func (f *folder) readState(ctx context.Context) (s state, err error) {
	errored := filepath.Join(f.root, "errored.tfstate")
	if _, err := os.Stat(errored); err == nil {
		return s, fmt.Errorf("the backend did not take the last state, which is in %s: push it there with `state push`, then remove the file", errored)
	}
	output, _, err := f.run(ctx, f.root, "state", "pull")
	if err != nil {
		return s, err
	}
	if len(bytes.TrimSpace(output)) > 0 && json.Unmarshal(output, &s) != nil {
		return s, errors.New("the output of `state pull` is not a state") // The decoder's error could quote it.
	}
	if last := f.memory.Last; !s.follows(last) && f.MovedFrom != last.String() {
		kept := ""
		if f.memory.State != nil {
			kept = " (it is in " + f.statePath() + ")"
		}
		return s, fmt.Errorf("the backend does not have the state last seen%s, so nothing is created, changed or deleted: point the backend back, "+
			"push that state to it or, to go on with what it has, annotate this Workspace with %s=%s", kept, resource.AnnotationMovedFrom, last)
	}
	local, err := os.ReadFile(f.statePath())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return s, err
	}
	if f.memory.Last, f.memory.State = s.version, nil; s.Serial == 0 {
		f.memory.Last = version{} // The program makes up a lineage each time.
	} else if versionOf(local) == s.version {
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, _ = writer.Write(local) // A buffer takes everything.
		_ = writer.Close()
		f.memory.State = compressed.Bytes()
	}
	return s, nil
}
