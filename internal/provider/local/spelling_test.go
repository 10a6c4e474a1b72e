package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	localapi "github.com/monoplane/monoplane/api/local"
)

// lstatLikeMacOS finds a name in any case, and with its accents in either encoding.
func lstatLikeMacOS(folder *os.Root, name string) (fs.FileInfo, error) {
	entries, err := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if strings.EqualFold(norm.NFC.String(entry.Name()), norm.NFC.String(name)) {
			return folder.Lstat(entry.Name())
		}
	}
	return nil, errors.Join(err, fs.ErrNotExist)
}

func fileAt(path string) fileResource {
	return fileResource{Parameters: localapi.FileParameters{Path: path, Content: &path}}
}

func createAndWantFiles(t *testing.T, d *disk, meanwhile func(), paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := (files{}).Create(t.Context(), d, fileAt(path)); err != nil {
			t.Fatal(err)
		}
	}
	meanwhile()
	for _, path := range paths {
		if found, err := (files{}).Observe(t.Context(), d, fileAt(path)); err != nil || !found.Exists || len(found.Changes) > 0 {
			t.Errorf("%s: got %+v, %v", path, found, err)
		}
	}
}

func TestAnotherSpellingGivesNoHoldOnAFile(t *testing.T) {
	for _, test := range []struct{ first, second, inTheWay string }{
		{"a.txt", "A.txt", "a.txt"},
		{"a.txt", "A.TXT", "a.txt"},
		{"README", "readme", "README"},
		{"team/a", "Team/a", "team"},
		{"caf\u00e9", "cafe\u0301", "caf\u00e9"},
	} {
		d, second := testDisk(t), fileAt(test.second)
		d.lstat = lstatLikeMacOS
		createAndWantFiles(t, d, func() {
			_, observing := files{}.Observe(t.Context(), d, second)
			_, updating := files{}.Update(t.Context(), d, second, nil)
			if want := spellingError(test.inTheWay); !errors.Is(observing, want) || !errors.Is(updating, want) {
				t.Errorf("%s: got %v and %v", test.second, observing, updating)
			}
			second.Deleting = true
			if found, err := (files{}).Observe(t.Context(), d, second); found.Exists || err != nil {
				t.Errorf("%s, while it is deleted: got %+v, %v", test.second, found, err)
			}
			if err := (files{}).Delete(t.Context(), d, second); err != nil {
				t.Error(err)
			}
		}, test.first)
	}
}

func TestAnotherSpellingGivesNoHoldOnAFolder(t *testing.T) {
	d, second := testDisk(t), directoryResource{ExternalName: "Site"}
	d.lstat = lstatLikeMacOS
	if _, err := (directories{}).Create(t.Context(), d, directoryResource{ExternalName: "site"}); err != nil {
		t.Fatal(err)
	}
	_, observing := directories{}.Observe(t.Context(), d, second)
	_, updating := directories{}.Update(t.Context(), d, second, nil)
	if want := spellingError("site"); !errors.Is(observing, want) || !errors.Is(updating, want) {
		t.Errorf("got %v and %v", observing, updating)
	}
	second.Deleting = true
	found, observing := directories{}.Observe(t.Context(), d, second)
	deleting := directories{}.Delete(t.Context(), d, second)
	if _, err := os.Stat(filepath.Join(d.root, "site")); found.Exists || errors.Join(observing, deleting, err) != nil {
		t.Errorf("while it is deleted: got %+v, %v, %v and %v", found, observing, deleting, err)
	}
}

func TestADiskThatTellsSpellingsApartKeepsThemAll(t *testing.T) {
	d := testDisk(t)
	createAndWantFiles(t, d, func() {}, "a.txt")
	if _, err := os.Stat(filepath.Join(d.root, "A.TXT")); err == nil {
		t.Skip("this disk ignores case")
	}
	createAndWantFiles(t, d, func() {}, "A.txt", "A.TXT", "team/a", "TEAM/a", "caf\u00e9", "cafe\u0301", "1")
}
