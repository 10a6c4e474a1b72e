package render

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/kinds"
)

// Files reads the inputs of a rendering. After the first failure it reads nothing, and Err tells why.
type Files struct {
	// Stdin is nil where there is no standard input to read.
	Stdin io.Reader
	Err   error
}

func (f *Files) stdinFor(path string) io.Reader {
	stdin := f.Stdin
	if path == manifest.Stdin && f.Err == nil {
		if f.Stdin = nil; stdin == nil {
			f.Err = fmt.Errorf("only one input can be %s, which is standard input", manifest.Stdin)
		}
	}
	return stdin
}

// Documents reads files and directories. A path may be empty, and a file may hold nothing.
func (f *Files) Documents(paths ...string) []manifest.Document {
	var all []manifest.Document
	for _, path := range paths {
		stdin := f.stdinFor(path)
		if path == "" || f.Err != nil {
			continue
		}
		found, err := manifest.Read([]string{path}, stdin)
		if f.Err = found.Err(); err != nil && !errors.Is(err, manifest.ErrEmpty) {
			f.Err = err
		}
		all = append(all, found.Documents...)
	}
	return all
}

// Objects is Documents without the places.
func (f *Files) Objects(paths ...string) []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, document := range f.Documents(paths...) {
		objects = append(objects, document.Object)
	}
	return objects
}

// One reads a file that holds one object, which messages call what.
func (f *Files) One(path, what string) manifest.Document {
	documents := f.Documents(path)
	if f.Err == nil && len(documents) != 1 {
		f.Err = fmt.Errorf("%s holds %d manifests, and must hold one: %s", manifest.NameOf(path), len(documents), what)
	}
	if f.Err != nil {
		return manifest.Document{}
	}
	return documents[0]
}

// Value reads a file that holds one value of any kind.
func (f *Files) Value(path string) any {
	stdin := f.stdinFor(path)
	if f.Err != nil {
		return nil
	}
	values, err := manifest.ReadValues(path, stdin)
	return f.only(manifest.NameOf(path), values, err)
}

// Literal is Value for text that is at hand, which messages call name.
func (f *Files) Literal(name, text string) any {
	values, err := manifest.ParseValues(name, []byte(text))
	return f.only(name, values, err)
}

func (f *Files) only(name string, values []manifest.Value, err error) any {
	if err == nil && len(values) != 1 {
		err = fmt.Errorf("%s holds %d documents, and must hold one", name, len(values))
	}
	f.Err = errors.Join(f.Err, err)
	if f.Err != nil {
		return nil
	}
	return values[0].Content
}

// Learn teaches a set of kinds the XRDs and CRDs among some documents.
func (f *Files) Learn(set *kinds.Set, documents []manifest.Document) {
	for _, document := range documents {
		if f.Err == nil {
			f.Err = set.Learn(document)
		}
	}
}

// Schemas teaches a set of kinds what is in a file or directory: OpenAPI v3 documents in JSON, CRDs and XRDs.
func (f *Files) Schemas(set *kinds.Set, root string) {
	if root == "" || f.Err != nil {
		return
	}
	found := false
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
			return err
		}
		values, err := manifest.ReadValues(path, nil)
		for _, value := range values {
			content, _ := value.Content.(function.Object)
			if object := (&unstructured.Unstructured{Object: content}); kinds.Defines(object) {
				f.Learn(set, []manifest.Document{{Position: value.Position, Object: object}})
				found = true
			} else if content["components"] != nil {
				set.LearnOpenAPI(content)
				found = true
			}
		}
		return err
	})
	if err == nil && !found {
		err = fmt.Errorf("%s holds no OpenAPI v3 document, CRD or XRD", root)
	}
	f.Err = errors.Join(f.Err, err)
}
