package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"
)

// A spellingError is the name under which the disk has what was asked for under another.
type spellingError string

func (e spellingError) Error() string {
	return fmt.Sprintf("%q is in the way, since this disk takes the two names for one: spell it so, or choose another path", string(e))
}

// find is Lstat for exactly this name. Some disks, as those of macOS, also answer to A.txt for a.txt, or to another
// encoding of an accent. Those have two identities, so two resources would own one file.
func (d *disk) find(folder *os.Root, name string) (fs.FileInfo, error) {
	info, err := d.lstat(folder, name)
	if err != nil || !d.mayBeSpeltOtherwise(folder, name) {
		return info, err
	}
	listing, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = listing.Close() }()
	names, err := listing.Readdirnames(0)
	if err != nil || slices.Contains(names, name) {
		return info, err
	}
	for _, other := range names {
		if found, err := folder.Lstat(other); err == nil && os.SameFile(info, found) {
			return nil, spellingError(other)
		}
	}
	return nil, errors.New("it changed while it was being looked up")
}

// mayBeSpeltOtherwise spares a disk that tells cases apart the listing of a folder at every look.
func (d *disk) mayBeSpeltOtherwise(folder *os.Root, name string) bool {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return true
	}
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	_, err := d.lstat(folder, other)
	return other != name && !errors.Is(err, fs.ErrNotExist)
}

// ignoreGone is ignoreMissing that, for a deletion, also passes over what has another spelling: that is not ours to remove.
func ignoreGone(err error, deleting bool) error {
	if deleting && errors.As(err, new(spellingError)) {
		return nil
	}
	return ignoreMissing(err)
}
