package patchandtransform

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
)

// The limits of one input and of one run. docs/functions/patch-and-transform.md states them.
const (
	// maxPatches counts a patch set's patches wherever it is used.
	maxPatches = 100_000
	// maxWritten counts text, and partBytes for each part of a value.
	maxWritten = 32 << 20
	partBytes  = 32
	// maxMatching bounds a text's length times the size of the regular expressions that one transform tries on it.
	maxMatching = 200_000_000
)

var (
	errPatches  = fmt.Errorf("there are more than the limit of %d patches, counting each use of a patch set", maxPatches)
	errWritten  = fmt.Errorf("the step writes more than the limit of %d MiB", maxWritten>>20)
	errMatching = errors.New("is too long for so large a regular expression")
)

// spend pays for bytes that the run is about to keep.
func (s *scene) spend(bytes int) error {
	if s.written += bytes; s.written > maxWritten {
		return errWritten
	}
	return nil
}

// sizeAt is the most that setting a value adds to an object, with the parents and the padding that it may need.
func sizeAt(target fieldpath.Path, value any) int {
	bytes, parts := weigh(value)
	for _, segment := range target {
		parts += 1 + min(segment.Index, fieldpath.MaxGrowIndex)
	}
	return bytes + parts*partBytes
}

// compileSized also returns the work that matching may take for each byte.
func compileSized(text string) (*regexp.Regexp, int, error) {
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, 0, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, 0, err
	}
	expression, err := regexp.Compile(text)
	return expression, len(program.Inst), err
}
