package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func object(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name, "uid": "u-" + kind}, "data": "the password",
	}}
}

var header = Header{Format: Format, TakenAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Release: "test", Mode: Up, Namespace: "own"}

func write(t testing.TB, more func(*Writer) error, recipients ...age.Recipient) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, header, recipients...)
	check(t, err)
	check(t, errors.Join(
		w.AddObject(schema.GroupResource{Resource: "secrets"}, object("v1", "Secret", "team-a", strings.Repeat("long", 60))),
		w.AddObject(schema.GroupResource{Group: "rbac.authorization.k8s.io", Resource: "clusterroles"}, object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "système:a b")),
		w.AddFile(File{Path: "local", Mode: fs.ModeDir | 0o750}), w.AddFile(File{Path: "local/notes", Mode: 0o640, Content: []byte("hello")})))
	if more != nil {
		check(t, more(w))
	}
	check(t, w.Close())
	return out.Bytes()
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	got, err := Read(bytes.NewReader(write(t, nil)))
	check(t, err)
	if got.Header != header || len(got.Objects) != 2 || got.Objects[0].UID != "u-Secret" || got.Objects[1].Resource.Version != "v1" ||
		got.Objects[1].String() != "clusterroles.rbac.authorization.k8s.io/système:a b" {
		t.Errorf("got %+v", got)
	}
	want := []File{{"local", fs.ModeDir | 0o750, []byte{}}, {"local/notes", 0o640, []byte("hello")}}
	if difference := cmp.Diff(want, got.Files); difference != "" {
		t.Error(difference)
	}
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	check(t, err)
	for _, whole := range [][]byte{write(t, nil), write(t, nil, key.Recipient())} {
		want, err := Read(bytes.NewReader(whole), key)
		check(t, err)
		for i := range whole {
			if _, err := Read(bytes.NewReader(whole[:i]), key); !errors.Is(err, ErrDamaged) {
				t.Fatalf("cut to %d of %d bytes: %v", i, len(whole), err)
			}
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1 << (i % 8)
			// A few bits of a compressed stream mean nothing.
			if got, err := Read(bytes.NewReader(flipped), key); err == nil && !cmp.Equal(got, want) {
				t.Fatalf("a bit of byte %d changed the backup", i)
			}
		}
		if _, err := Read(bytes.NewReader(append(whole, "more bytes"...)), key); !errors.Is(err, ErrDamaged) {
			t.Errorf("with more bytes: %v", err)
		}
	}
}

func unpack(t testing.TB, packed []byte) []byte {
	decoder, err := zstd.NewReader(bytes.NewReader(packed))
	check(t, err)
	defer decoder.Close()
	entries, err := io.ReadAll(decoder)
	check(t, err)
	return entries
}

func TestRefusals(t *testing.T) {
	key, err := age.GenerateX25519Identity()
	check(t, err)
	other, err := age.GenerateX25519Identity()
	check(t, err)
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	edited := func(from, to string) []byte {
		return encoder.EncodeAll(bytes.Replace(unpack(t, write(t, nil)), []byte(from), []byte(to), 1), nil)
	}
	with := func(name, body string) []byte {
		return write(t, func(w *Writer) error { return w.add(name, privateMode, []byte(body)) })
	}
	link := write(t, func(w *Writer) error {
		return w.entries.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "files/link", Linkname: "/etc"})
	})
	for want, file := range map[string][]byte{
		"is not a backup":                  []byte("apiVersion: v1"),
		"another key or passphrase":        write(t, nil, other.Recipient()),
		"newer Monoplane (format 2":        edited(`"format":1`, `"format":2`),
		"checksum does not match":          edited("the password", "its password"),
		"leads out of the data directory":  with("files/../escaped", ""),
		"is in it twice":                   with("files/local/notes", ""),
		"does not belong":                  with("other", ""),
		"is neither a file nor a folder":   link,
		"is not the object that its name":  with("objects/secrets/a/b.json", `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"c"}}`),
		"objects/secrets/a/c.json\" is no": with("objects/secrets/a/c.json", `{"metadata":{"name":["the password"]}}`),
	} {
		if _, err := Read(bytes.NewReader(file), key); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "password") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Read(bytes.NewReader(write(t, nil, key.Recipient()))); !errors.Is(err, ErrEncrypted) {
		t.Errorf("without a key: %v", err)
	}
}

// FuzzRead also takes its input as already unpacked, since few changes to a compressed stream get past zstd.
func FuzzRead(f *testing.F) {
	f.Add(write(f, nil))
	f.Add(unpack(f, write(f, nil)))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, read := range []func(io.Reader) (*Backup, error){readEntries, func(in io.Reader) (*Backup, error) { return Read(in) }} {
			backup, err := read(bytes.NewReader(file))
			if err != nil {
				continue
			}
			for _, file := range backup.Files {
				if !filepath.IsLocal(file.Path) {
					t.Errorf("accepted the path %q", file.Path)
				}
			}
			for _, object := range backup.Objects {
				check(t, (&unstructured.Unstructured{}).UnmarshalJSON(object.JSON))
			}
		}
	})
}
