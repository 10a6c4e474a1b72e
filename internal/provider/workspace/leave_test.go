package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

func TestLeavingKeepsOnlyAStateThatIsStoredNowhereElse(t *testing.T) {
	w := newRig(t, "left")
	w.c.spec.BackendFile, w.c.spec.Configuration = "# secret", "# secret"
	left := func(private []byte) (names []string) {
		w.expect(w.c.leave(w.c.group, external.Resource[external.Fields]{Name: w.r.Name, ExternalName: w.r.ExternalName, Private: private}), "")
		w.expect(filepath.WalkDir(w.c.dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, entry.Name())
			}
			return err
		}), "")
		return names
	}
	w.expect(w.apply(), "")
	if names := left(nil); !slices.Equal(names, []string{stateFile}) {
		t.Errorf("without a stored state, %v is left", names)
	}
	w.settled(1)
	if names := left(w.r.Private); len(names) > 0 {
		t.Errorf("with a stored state, %v is left", names)
	}
	w.settled(1)
}
