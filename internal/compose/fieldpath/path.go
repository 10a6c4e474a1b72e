// Package fieldpath reads and writes unstructured content by paths such as spec.rules[0].labels[app.io/name].
//
// Parse a path once, then call Get, Set or Delete on any number of objects. Expand turns a path with [*] into the
// paths that exist. Errors name paths and types but never values, so they are safe to show for a Secret.
package fieldpath

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxDepth is the most segments that a path may have.
const MaxDepth = 128

// Kind says what a Segment selects.
type Kind int

// The values of Kind.
const (
	// Field selects a key of an object.
	Field Kind = iota
	// Index selects an element of an array.
	Index
	// Wildcard selects every key or element in Expand. Everywhere else it is the key "*".
	Wildcard
)

// A Segment is one step of a Path.
type Segment struct {
	Kind  Kind
	Key   string
	Index int
}

// A Path leads from an object to a value inside it.
type Path []Segment

// Parse reads a path. Keys are joined by dots or written in brackets, with or without quotes.
// Only bare digits in brackets index an array: a.0 and a['0'] are keys.
func Parse(text string) (Path, error) {
	if text == "" {
		return nil, errors.New("the field path is empty")
	}
	var path Path
	for at := 0; at < len(text); {
		if len(path) == MaxDepth {
			return nil, fmt.Errorf("field path %.40q… has more than %d segments", text, MaxDepth)
		}
		segment, next, problem := scan(text, at)
		if problem != "" {
			return nil, fmt.Errorf("field path %q has %s at character %d", text, problem, next+1)
		}
		path, at = append(path, segment), next
	}
	return path, nil
}

// MustParse is Parse for a path written in the program, and panics if it is invalid.
func MustParse(text string) Path {
	path, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return path
}

// scan reads the segment at text[at:]. It returns where the next one starts, or where the problem is.
func scan(text string, at int) (segment Segment, next int, problem string) {
	if text[at] == '[' {
		length := strings.IndexAny(text[at+1:], "[]")
		switch {
		case length < 0 || text[at+1+length] == '[':
			return segment, at, "an unclosed ["
		case length == 0:
			return segment, at, "empty brackets"
		}
		return bracketed(text[at+1 : at+1+length]), at + length + 2, ""
	}
	start := at
	if text[at] == '.' && at > 0 {
		start++
	}
	length := strings.IndexAny(text[start:], ".[]")
	if length < 0 {
		length = len(text) - start
	}
	if length == 0 {
		return segment, at, "a stray " + text[at:at+1]
	}
	return Segment{Key: unquote(text[start : start+length])}, start + length, ""
}

func bracketed(text string) Segment {
	if text == "*" {
		return Segment{Kind: Wildcard, Key: text}
	}
	if index, err := strconv.ParseUint(text, 10, 31); err == nil {
		return Segment{Kind: Index, Index: int(index)}
	}
	return Segment{Key: unquote(text)}
}

func unquote(key string) string { return strings.Trim(key, `'"`) }

// HasWildcard reports whether the path holds [*].
func (p Path) HasWildcard() bool {
	return slices.ContainsFunc(p, func(s Segment) bool { return s.Kind == Wildcard })
}

// String spells the path so that Parse reads it back.
func (p Path) String() string {
	var text strings.Builder
	for i, segment := range p {
		switch {
		case segment.Kind == Index:
			text.WriteString("[" + strconv.Itoa(segment.Index) + "]")
		case segment.Kind == Wildcard:
			text.WriteString("[*]")
		case segment.Key == "":
			text.WriteString("['']")
		case strings.Contains(segment.Key, "."):
			text.WriteString("[" + segment.Key + "]")
		case i == 0:
			text.WriteString(segment.Key)
		default:
			text.WriteString("." + segment.Key)
		}
	}
	return text.String()
}
