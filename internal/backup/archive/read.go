package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

const (
	// maxTotal bounds what a backup unpacks to, all of which is held in memory.
	maxTotal  = 32 << 30
	maxWindow = 128 << 20

	ageMagic  = "age-encryption.org/"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// The ways in which Read fails. Each continues a sentence that begins with the file's name.
var (
	ErrNotABackup = errors.New("is not a backup of Monoplane")
	ErrEncrypted  = errors.New("is encrypted")
	ErrWrongKey   = errors.New("is encrypted for another key or passphrase")
	ErrNewer      = errors.New("was written by a newer Monoplane")
	ErrDamaged    = errors.New("is damaged or cut short")
)

// Read returns a backup once it has read and checked all of it. An encrypted one takes one of the identities.
func Read(in io.Reader, identities ...age.Identity) (*Backup, error) {
	plain, err := decrypt(bufio.NewReader(in), identities)
	if err != nil {
		return nil, err
	}
	if is, err := startsWith(plain, zstdMagic); err != nil {
		return nil, damaged(err)
	} else if !is {
		return nil, ErrNotABackup
	}
	unpacked, err := zstd.NewReader(plain, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	return readEntries(unpacked)
}

func damaged(cause error) error { return fmt.Errorf("%w (%w)", ErrDamaged, cause) }

// startsWith fails for input that ends before it differs.
func startsWith(in *bufio.Reader, magic string) (bool, error) {
	start, err := in.Peek(len(magic))
	if !bytes.HasPrefix([]byte(magic), start) {
		return false, nil
	}
	return err == nil, err
}

func decrypt(in *bufio.Reader, identities []age.Identity) (*bufio.Reader, error) {
	switch is, err := startsWith(in, ageMagic); {
	case err != nil:
		return nil, damaged(err)
	case !is:
		return in, nil
	case len(identities) == 0:
		return nil, ErrEncrypted
	}
	plain, err := age.Decrypt(in, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ErrWrongKey
	} else if err != nil {
		return nil, damaged(err)
	}
	return bufio.NewReader(plain), nil
}

type reader struct {
	Backup
	entries *tar.Reader
	sum     checksum
	seen    map[string]bool
}

func readEntries(in io.Reader) (*Backup, error) {
	limited := &io.LimitedReader{R: in, N: maxTotal}
	r := &reader{entries: tar.NewReader(limited), sum: newChecksum(), seen: map[string]bool{}}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	err := r.readBody()
	if err == nil {
		// The layers below have checksums of their own, at their ends.
		_, err = io.Copy(io.Discard, limited)
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("unpacks to more than the limit of %d GiB", maxTotal>>30)
	case err != nil:
		return nil, damaged(err)
	}
	return &r.Backup, nil
}

func (r *reader) next() (*tar.Header, []byte, error) {
	entry, err := r.entries.Next()
	switch {
	case errors.Is(err, io.EOF):
		return nil, nil, errors.New("it ends before its checksum")
	case err != nil:
		return nil, nil, err
	case entry.Size > MaxEntry:
		return nil, nil, fmt.Errorf("%q is larger than %d MiB", entry.Name, MaxEntry>>20)
	case r.seen[entry.Name]:
		return nil, nil, fmt.Errorf("%q is in it twice", entry.Name)
	case entry.Typeflag != tar.TypeReg && entry.Typeflag != tar.TypeDir, (entry.Typeflag == tar.TypeDir) != strings.HasSuffix(entry.Name, "/"):
		return nil, nil, fmt.Errorf("%q is neither a file nor a folder", entry.Name)
	}
	r.seen[entry.Name] = true
	body := make([]byte, max(entry.Size, 0))
	if _, err := io.ReadFull(r.entries, body); err != nil {
		return nil, nil, err
	}
	if entry.Name != endName {
		r.sum.add(entry.Name, entry.Mode, body)
	}
	return entry, body, nil
}

func (r *reader) readHeader() error {
	entry, body, err := r.next()
	if err != nil {
		return damaged(err)
	}
	if entry.Name != headerName {
		return ErrNotABackup
	}
	// Of a later version, nothing else is known.
	var version struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(body, &version) == nil && version.Format > Format {
		return fmt.Errorf("%w (format %d; this one reads up to %d): upgrade Monoplane", ErrNewer, version.Format, Format)
	}
	if json.Unmarshal(body, &r.Header) != nil || r.Format < 1 || r.Mode != Up && r.Mode != Cluster || r.Namespace == "" {
		return damaged(fmt.Errorf("%s is not valid", headerName))
	}
	return nil
}

func (r *reader) readBody() error {
	for {
		entry, body, err := r.next()
		switch {
		case err != nil:
		case entry.Name == endName:
			return r.readEnd(body)
		case strings.HasPrefix(entry.Name, objectsFolder):
			err = r.addObject(entry.Name, body)
		case strings.HasPrefix(entry.Name, filesFolder):
			err = r.addFile(entry, body)
		default:
			err = fmt.Errorf("%q does not belong in it", entry.Name)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) readEnd(body []byte) error {
	var last end
	if r.Checksum = r.sum.String(); json.Unmarshal(body, &last) != nil || last.SHA256 != r.Checksum {
		return errors.New("its checksum does not match")
	}
	if _, err := r.entries.Next(); err == nil {
		return errors.New("something follows its checksum")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (r *reader) addObject(name string, body []byte) error {
	var head metav1.PartialObjectMetadata
	// The decoder's own error could quote a Secret.
	decoded := kubejson.Unmarshal(body, &head) == nil
	folder, _, _ := strings.Cut(strings.TrimPrefix(name, objectsFolder), "/")
	kind := head.GroupVersionKind()
	object := Object{
		Resource:  kind.GroupVersion().WithResource(schema.ParseGroupResource(folder).Resource),
		Namespace: head.Namespace, Name: head.Name, UID: head.UID, Deleted: head.DeletionTimestamp != nil, JSON: body,
	}
	valid := decoded && kind.Kind != "" && name == objectsFolder+object.String()+".json" && (object.Namespace == "" || isSegment(object.Namespace)) &&
		isSegment(object.Name) && isSegment(kind.Version) && isSegment(object.Resource.Resource)
	if !valid {
		return fmt.Errorf("%q is not the object that its name says", name)
	}
	r.Objects = append(r.Objects, object)
	return nil
}

func isSegment(name string) bool { return name != "" && len(content.IsPathSegmentName(name)) == 0 }

func (r *reader) addFile(entry *tar.Header, body []byte) error {
	relative, isFolder := strings.CutSuffix(strings.TrimPrefix(entry.Name, filesFolder), "/")
	if !filepath.IsLocal(relative) || path.Clean(relative) != relative {
		return fmt.Errorf("%q leads out of the data directory", entry.Name)
	}
	file := File{Path: relative, Mode: fs.FileMode(entry.Mode).Perm(), Content: body}
	if isFolder {
		file.Mode |= fs.ModeDir
	}
	r.Files = append(r.Files, file)
	return nil
}
