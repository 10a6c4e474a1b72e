// Package manifest reads Kubernetes manifests as people save them: YAML or JSON, in UTF-8 or UTF-16, with any line ends.
//
// Read takes files, directories and standard input; Parse takes bytes. Values mean what they mean to kubectl.
// A document that cannot be read becomes a Problem with its file and line, and the others are still returned.
package manifest

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Input past these limits is refused.
const (
	// MaxSize bounds a file, in bytes, both as saved and with its YAML aliases written out.
	MaxSize = 32 << 20
	// MaxDepth bounds the nesting of maps and lists.
	MaxDepth = 200
)

// A Position is a place in a file. Line 0 stands for the whole file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Document is one object, with an apiVersion and a kind, and the place where it starts.
type Document struct {
	Position
	Object *unstructured.Unstructured
	source source
}

// A Value is a document of any content, and the place where it starts.
type Value struct {
	Position
	Content any
	source  source
}

// A Problem is something that could not be read.
type Problem struct {
	Position
	Err error
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %v", p.Position, p.Err) }

func (p Problem) Unwrap() error { return p.Err }

// A Set is what was found, in the order of the input.
type Set struct {
	Documents []Document
	Problems  []Problem
}

// Err joins the problems, for a caller that cannot do without any document.
func (s Set) Err() error {
	all := make([]error, len(s.Problems))
	for i, problem := range s.Problems {
		all[i] = problem
	}
	return errors.Join(all...)
}
