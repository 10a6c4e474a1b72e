// Package archive is the file format of backups: a tar archive, compressed with zstd and, on request, encrypted with age.
//
// Its first entry says which version of the format it is, and its last has a checksum of the others. Write one with a
// Writer. Read gives nothing until it has checked all of it. Every release reads every earlier version: see docs/backup.md.
package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Format is the version that this release writes, and the highest that it reads.
const Format = 1

// MaxEntry is the size of the largest object or file.
const MaxEntry = 16 << 20

const (
	headerName    = "monoplane-backup.json"
	endName       = "end.json"
	objectsFolder = "objects/"
	filesFolder   = "files/"
)

// A Mode is one of the two ways to run a plane.
type Mode string

// The modes.
const (
	Up      Mode = "up"
	Cluster Mode = "cluster"
)

// A Header says where and when a backup was taken. Its JSON is a stored format.
type Header struct {
	Format  int       `json:"format"`
	TakenAt time.Time `json:"takenAt"`
	// Release is the version of the program that took it.
	Release string `json:"release"`
	Mode    Mode   `json:"mode"`
	// Namespace is the plane's own.
	Namespace string `json:"namespace"`
}

// end is the last entry. Its JSON is a stored format.
type end struct {
	SHA256 string `json:"sha256"`
}

// A Backup is an archive that has been read and checked.
type Backup struct {
	Header
	// Checksum tells this backup from any other.
	Checksum string
	Objects  []Object
	Files    []File
}

// An Object is what the API server gave, with what it takes to find it without decoding that.
type Object struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	UID             types.UID
	// Deleted is set if the object waited for its finalizers.
	Deleted bool
	JSON    []byte
}

// String names the object as the archive does, as in "roles.rbac.authorization.k8s.io/team-a/reader".
func (o Object) String() string { return pathOf(o.Resource.GroupResource(), o.Namespace, o.Name) }

func pathOf(resource schema.GroupResource, namespace, name string) string {
	if namespace == "" {
		return resource.String() + "/" + name
	}
	return resource.String() + "/" + namespace + "/" + name
}

// A File is a file or a folder of a data directory.
type File struct {
	// Path is relative, with slashes.
	Path    string
	Mode    fs.FileMode
	Content []byte
}

type checksum struct{ hash.Hash }

func newChecksum() checksum { return checksum{sha256.New()} }

func (c checksum) add(name string, mode int64, content []byte) {
	// Writing to a hash never fails.
	_, _ = fmt.Fprintf(c.Hash, "%s\x00%o\x00%d\x00", name, mode, len(content))
	_, _ = c.Write(content)
}

func (c checksum) String() string { return hex.EncodeToString(c.Sum(nil)) }
