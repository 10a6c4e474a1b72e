package archive

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const privateMode = 0o600

// A Writer writes one backup. Until Close has succeeded, what it wrote is refused as cut short.
type Writer struct {
	entries *tar.Writer
	// layers are to be closed in this order.
	layers []io.Closer
	at     time.Time
	// all covers the header too, and contents does not.
	all, contents checksum
}

// NewWriter begins a backup, which is encrypted if there are recipients.
func NewWriter(out io.Writer, header Header, recipients ...age.Recipient) (*Writer, error) {
	w := &Writer{at: header.TakenAt, all: newChecksum(), contents: newChecksum()}
	if len(recipients) > 0 {
		encrypted, err := age.Encrypt(out, recipients...)
		if err != nil {
			return nil, fmt.Errorf("cannot encrypt the backup: %w", err)
		}
		out, w.layers = encrypted, []io.Closer{encrypted}
	}
	compressed, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	w.entries = tar.NewWriter(compressed)
	w.layers = append([]io.Closer{w.entries, compressed}, w.layers...)
	header.Format = Format
	err = w.addJSON(headerName, header)
	w.contents.Reset()
	return w, err
}

// AddObject adds an object of a resource.
func (w *Writer) AddObject(resource schema.GroupResource, object *unstructured.Unstructured) error {
	return w.addJSON(objectsFolder+pathOf(resource, object.GetNamespace(), object.GetName())+".json", object.Object)
}

// AddFile adds a file, or a folder before what it holds.
func (w *Writer) AddFile(file File) error {
	name := filesFolder + file.Path
	if file.Mode.IsDir() {
		name += "/"
	}
	return w.add(name, int64(file.Mode.Perm()), file.Content)
}

// Contents is a digest of the objects and files so far. It is the same for two backups of a plane that has not changed.
func (w *Writer) Contents() string { return w.contents.String() }

// Close ends the backup, and leaves what it is written to open.
func (w *Writer) Close() error {
	err := w.addJSON(endName, end{SHA256: w.all.String()})
	for _, layer := range w.layers {
		if err == nil {
			err = layer.Close()
		}
	}
	return err
}

func (w *Writer) addJSON(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.add(name, privateMode, content)
}

func (w *Writer) add(name string, mode int64, content []byte) error {
	if len(content) > MaxEntry {
		return fmt.Errorf("%s is larger than the %d MiB that a backup can hold of one object or file", name, MaxEntry>>20)
	}
	entry := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: int64(len(content)), ModTime: w.at}
	if strings.HasSuffix(name, "/") {
		entry.Typeflag = tar.TypeDir
	}
	if err := w.entries.WriteHeader(entry); err != nil {
		return err
	}
	w.all.add(name, mode, content)
	w.contents.add(name, mode, content)
	_, err := w.entries.Write(content)
	return err
}
