// Package layer reads the layers of an image that nobody vouches for.
//
// ReadFile finds one file in them, and Unpack makes a root file system of them. Both refuse an archive that is malformed,
// passes a limit, or has a path that leaves its root.
package layer

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Layers past these limits are refused.
const (
	// MaxUnpackedSize and MaxEntries bound all the layers of an image together.
	MaxUnpackedSize = 8 << 30
	MaxEntries      = 500_000
	// MaxExpansion bounds how many times larger they grow by unpacking, beyond the first 32 MiB.
	MaxExpansion = 200
	// MaxPathDepth bounds the nesting of folders.
	MaxPathDepth = 100

	freeExpansion = 32 << 20
	maxPathLength = 4096
)

const (
	whiteout = ".wh."
	opaque   = ".wh..wh..opq"
)

// An Opener opens a layer: a tar archive that is plain, or compressed with gzip or zstd.
type Opener = func() (io.ReadCloser, error)

// ErrNoFile is the answer of ReadFile for a file that is not there.
var ErrNoFile = errors.New("no such file")

// A meter holds the reading of one image to the limits.
type meter struct {
	ctx context.Context
	// The archive and its files count apart, as a sparse file is larger than its part of the archive.
	packed, archive, files int64
	entries                int
}

func (m *meter) check() error {
	switch unpacked := max(m.archive, m.files); {
	case unpacked > MaxUnpackedSize:
		return fmt.Errorf("the image unpacks to more than %d GiB", MaxUnpackedSize>>30)
	case unpacked > freeExpansion+m.packed*MaxExpansion:
		return fmt.Errorf("the image unpacks to more than %d times its size", MaxExpansion)
	case m.entries > MaxEntries:
		return fmt.Errorf("the image has more than %d files", MaxEntries)
	}
	return m.ctx.Err()
}

type metered struct {
	io.Reader
	meter *meter
	count *int64
}

func (r metered) Read(buffer []byte) (int, error) {
	if err := r.meter.check(); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(buffer)
	*r.count += int64(n)
	return n, err
}

// walk visits the entries of a layer, with their names made relative to the root.
func (m *meter) walk(open Opener, visit func(*tar.Header, io.Reader) error) error {
	packed, err := open()
	if err != nil {
		return err
	}
	defer packed.Close()
	plain, err := decompress(bufio.NewReaderSize(metered{packed, m, &m.packed}, 64<<10))
	if err != nil {
		return fmt.Errorf("a layer is malformed: %w", err)
	}
	defer plain.Close()
	archive := tar.NewReader(metered{plain, m, &m.archive})
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if refusal := m.check(); refusal != nil {
			return refusal
		}
		if err != nil {
			return fmt.Errorf("a layer is malformed: %w", err)
		}
		m.entries++
		if header.Name, err = inRoot(header.Name); err != nil {
			return err
		}
		if err := visit(header, metered{archive, m, &m.files}); err != nil {
			return fmt.Errorf("%.200q: %w", header.Name, err)
		}
	}
}

func decompress(packed *bufio.Reader) (io.ReadCloser, error) {
	start, _ := packed.Peek(4) // What is shorter is not compressed.
	switch {
	case bytes.HasPrefix(start, []byte{0x1f, 0x8b}):
		return gzip.NewReader(packed)
	case bytes.Equal(start, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(packed), nil
}

// inRoot cleans a name. A leading slash stands for the image's root: several build tools write one.
func inRoot(name string) (string, error) {
	clean := path.Clean(strings.TrimLeft(name, "/"))
	switch {
	case climbs(clean):
		return "", fmt.Errorf("the path %.200q leaves the image's root", name)
	case len(clean) > maxPathLength || strings.Count(clean, "/") >= MaxPathDepth:
		return "", fmt.Errorf("the path %.200q is longer than %d bytes, or nested more than %d deep", name, maxPathLength, MaxPathDepth)
	}
	return clean, nil
}

func climbs(clean string) bool { return clean == ".." || strings.HasPrefix(clean, "../") }

// ReadFile returns a file at the top of the file system that the layers make. It opens no layer below the one that has it.
func ReadFile(ctx context.Context, layers []Opener, name string, limit int64) ([]byte, error) {
	m := &meter{ctx: ctx}
	for _, open := range slices.Backward(layers) {
		var content []byte
		hidden := false
		err := m.walk(open, func(header *tar.Header, body io.Reader) (err error) {
			switch {
			case header.Name == whiteout+name || header.Name == opaque:
				hidden = true
			case header.Name != name:
			case header.Typeflag != tar.TypeReg:
				err = errors.New("it is not a plain file")
			case header.Size > limit:
				err = fmt.Errorf("it is larger than %d MiB", limit>>20)
			default:
				content, err = io.ReadAll(body)
			}
			return err
		})
		switch {
		case err != nil:
			return nil, err
		case content != nil:
			return content, nil
		case hidden:
			return nil, ErrNoFile
		}
	}
	return nil, ErrNoFile
}
