package seed

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/monoplane/monoplane/internal/datadir"
)

// A record holds a digest of each manifest with the object it was applied to. The stored object alone cannot
// tell a field that was taken out of its manifest from one that the API server filled in.
type record struct {
	file            string
	earlier, latest sets.Set[string]
}

// takeRecord reads the file and removes it. After a crash there is then no record, which costs some
// needless applies, in place of an outdated one.
func takeRecord(file string) (*record, error) {
	text, err := os.ReadFile(file)
	if err == nil {
		err = os.Remove(file)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &record{file: file, earlier: sets.New(strings.Fields(string(text))...), latest: sets.New[string]()}, nil
}

func digest(object types.UID, manifest []byte) string {
	sum := sha256.Sum256(append([]byte(object), manifest...))
	return hex.EncodeToString(sum[:])
}

func (r *record) has(object types.UID, manifest []byte) bool {
	return r.earlier.Has(digest(object, manifest))
}

func (r *record) add(object types.UID, manifest []byte) { r.latest.Insert(digest(object, manifest)) }

func (r *record) save() error {
	return datadir.WriteFile(r.file, []byte(strings.Join(sets.List(r.latest), "\n")+"\n"))
}
