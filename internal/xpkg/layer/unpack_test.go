package layer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

// archive makes a layer of words: dir/, file=content, symlink>target, hardlink#target and device!.
func archive(words string) []byte {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for word := range strings.FieldsSeq(words) {
		header, content := &tar.Header{Name: word, Typeflag: tar.TypeDir}, ""
		if at := strings.IndexAny(word, "=>#!"); at >= 0 {
			kind := map[byte]byte{'=': tar.TypeReg, '>': tar.TypeSymlink, '#': tar.TypeLink, '!': tar.TypeChar}[word[at]]
			header = &tar.Header{Name: word[:at], Typeflag: kind, Mode: 0o6777, Linkname: word[at+1:]}
			if kind == tar.TypeReg {
				content, header.Linkname, header.Size = header.Linkname, "", int64(len(header.Linkname))
			}
		}
		if writer.WriteHeader(header) == nil {
			_, _ = io.WriteString(writer, content)
		}
	}
	_ = writer.Close()
	return buffer.Bytes()
}

func openers(layers ...[]byte) (all []Opener) {
	for _, layer := range layers {
		all = append(all, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(layer)), nil })
	}
	return all
}

// unpack returns the files and links that layers make, and fails the test if anything is outside the root or leads there.
func unpack(t *testing.T, layers ...[]byte) (string, error) {
	t.Helper()
	parent, _ := filepath.EvalSymlinks(t.TempDir())
	root := filepath.Join(parent, "root")
	err := Unpack(t.Context(), openers(layers...), root)
	var words []string
	_ = filepath.Walk(parent, func(path string, info fs.FileInfo, _ error) error {
		name, inside := strings.CutPrefix(path, root+"/")
		resolved, _ := filepath.EvalSymlinks(path)
		switch {
		case path == parent || path == root || info == nil:
		case !inside || resolved != "" && !strings.HasPrefix(resolved+"/", root+"/"):
			t.Fatalf("%s leads to %s", path, resolved)
		case info.Mode()&(fs.ModeSetuid|fs.ModeSetgid|fs.ModeDevice) != 0:
			t.Fatalf("%s has the mode %s", path, info.Mode())
		case info.Mode().IsRegular():
			content, _ := os.ReadFile(path)
			words = append(words, name+"="+string(content))
		case !info.IsDir():
			target, _ := os.Readlink(path)
			words = append(words, name+">"+target)
		}
		return nil
	})
	return strings.Join(words, " "), err
}

func layersOf(text string) (layers [][]byte) {
	for words := range strings.SplitSeq(text, "|") {
		layers = append(layers, archive(words))
	}
	return layers
}

func TestUnpack(t *testing.T) {
	for layers, want := range map[string]string{
		"./ /a=1 ./b/c=2 | a=3":                   "a=3 b/c=2",
		"a=1 b/c=2 d=3 | .wh.a= .wh.b=":           "d=3",
		"d/a=1 d/e/b=2 | d/e/c=3 d/.wh..wh..opq=": "d/e/c=3",
		"a=1 .wh.a=":                      "a=1",
		"a/b=1 | a=2":                     "a=2",
		"a=1 | a/ a/b=2":                  "a/b=2",
		"a/b/c=1 | .wh.a= a/b/d=2":        "a/b/d=2",
		"a=1 b#a c#/a | a=2":              "a=2 b=1 c=1",
		"usr/lib/ lib>/usr/lib | lib/x=1": "lib>usr/lib usr/lib/x=1",
		"etc/mtab>/proc/mounts top>/":     "etc/mtab>../proc/mounts top>.",
		"a=1 b>a | b=2":                   "a=1 b=2",
		"a=1 b>a | .wh.b=":                "a=1",
		"d/e/up>../.. up#d/e/up":          "d/e/up>../.. up>.",
		"here>. up>here/..":               "here>. up>.",
		"dev/null! a=1":                   "a=1",
	} {
		if got, err := unpack(t, layersOf(layers)...); got != want || err != nil {
			t.Errorf("%s gives %s, %v", layers, got, err)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for layers, want := range map[string]string{
		"../a=1":                          "leaves",
		"a/../../b=1":                     "leaves",
		"a>..":                            "leaves",
		"a/b>../../c":                     "leaves",
		"a#../b":                          "leaves",
		"a/b>.. a/b/c>..":                 "leaves",
		"a>b b>a a/c=1":                   "loop",
		"a/.wh...=":                       "names no file",
		"a=1 a/b=2":                       "exists",
		strings.Repeat("a/", 100) + "b=1": "nested more than",
	} {
		if _, err := unpack(t, layersOf(layers)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", layers, err)
		}
	}
	if _, err := unpack(t, archive("a=" + strings.Repeat("1", 999))[:700]); err == nil {
		t.Error("a layer that is cut short was taken")
	}
}

func TestCompression(t *testing.T) {
	for kind, compressor := range map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
	} {
		pack := func(words string) []byte {
			var buffer bytes.Buffer
			writer := compressor(&buffer)
			_, _ = writer.Write(archive(words))
			_ = writer.Close()
			return buffer.Bytes()
		}
		if got, err := unpack(t, pack("a=1")); got != "a=1" {
			t.Errorf("%s gives %s, %v", kind, got, err)
		}
		bomb := pack("a=" + strings.Repeat("0", 2*freeExpansion))
		_, unpackErr := unpack(t, bomb)
		_, skipErr := ReadFile(t.Context(), openers(bomb), "b", 1<<20)
		_, readErr := ReadFile(t.Context(), openers(bomb), "a", 1<<20)
		if got := fmt.Sprint(unpackErr, skipErr, readErr); strings.Count(got, "200 times its size") != 2 || !strings.Contains(got, "larger than 1 MiB") {
			t.Errorf("a %s bomb gives %s", kind, got)
		}
	}
}

func TestTooManyFiles(t *testing.T) {
	entry := archive("a=")[:512]
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(bytes.Repeat(entry, 2))), nil }
	err := (&meter{ctx: t.Context(), entries: MaxEntries}).walk(open, func(*tar.Header, io.Reader) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "more than 500000 files") {
		t.Error(err)
	}
}

func TestTooLargeOnceUnpacked(t *testing.T) {
	if err := (&meter{ctx: t.Context(), packed: MaxUnpackedSize, files: MaxUnpackedSize + 1}).check(); err == nil || !strings.Contains(err.Error(), "more than 8 GiB") {
		t.Error(err)
	}
}

func TestNothingLeavesTheRoot(t *testing.T) {
	const path = `/?(a|b|\.\.|\.|\.wh\.a)(/(a|b|\.\.)){0,2}`
	word := rapid.StringMatching(`(a|b)(/(a|b)){0,2}(/|=1|>` + path + `|#` + path + `| \|)`)
	for seed := range 300 {
		_, _ = unpack(t, layersOf(strings.Join(rapid.SliceOfN(word, 2, 8).Example(seed), " "))...)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add("usr/lib/ lib>/usr/lib a=1 b#a | lib/.wh..wh..opq= lib/x>../..", archive("a=1"))
	f.Fuzz(func(t *testing.T, words string, raw []byte) { _, _ = unpack(t, append(layersOf(words), raw)...) })
}
