package protojson

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// A node is a value being decoded. All the nodes of a message share one error, and the first fault stays in it.
// An absent or faulty node reads as the zero value.
type node struct {
	value any
	path  fieldpath.Path
	err   *error
}

func (n node) child(segment fieldpath.Segment, value any) node {
	return node{value: value, path: append(slices.Clip(n.path), segment), err: n.err}
}

func (n node) fail(format string, args ...any) {
	if *n.err == nil {
		*n.err = fmt.Errorf("%s %s", n.path, fmt.Sprintf(format, args...))
	}
}

func as[T any](n node) T {
	typed, ok := n.value.(T)
	if !ok && n.value != nil {
		n.fail("is %s, not %s", fieldpath.TypeOf(n.value), fieldpath.TypeOf(typed))
	}
	return typed
}

// message returns the fields that are present, under their camelCase names.
func (n node) message(names ...string) map[string]node {
	fields := decodeMap(n, func(field node) node { return field })
	known := make(map[string]node, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if name := camelCase(key); slices.Contains(names, name) {
			known[name] = fields[key]
		} else {
			fields[key].fail("is not a field: use one of %s", strings.Join(names, ", "))
		}
	}
	return known
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// only returns the field of a message that has just one.
func (n node) only(name string) node { return n.message(name)[name] }

func (n node) text() string { return as[string](n) }

func (n node) object() function.Object {
	if object := as[function.Object](n); object != nil {
		return function.CopyObject(object)
	}
	return nil
}

// urlSafe turns the other alphabet that protobuf allows into the standard one.
var urlSafe = strings.NewReplacer("-", "+", "_", "/")

func (n node) bytes() []byte {
	data, err := base64.RawStdEncoding.DecodeString(urlSafe.Replace(strings.TrimRight(n.text(), "=\r\n")))
	if err != nil {
		n.fail("is not base64")
	}
	return data
}

func (n node) duration() time.Duration {
	if n.value == nil {
		return 0
	}
	duration, err := time.ParseDuration(n.text())
	if err != nil {
		n.fail("is not a duration such as 60s")
	}
	return duration
}

func (n node) enum(names []string) int {
	value := function.Copy(n.value)
	for number, name := range names {
		if value == nil || value == name || value == int64(number) {
			return number
		}
	}
	n.fail("is not one of %s", strings.Join(names, ", "))
	return 0
}

func decodeMap[T any](n node, decode func(node) T) map[string]T {
	entries := as[function.Object](n)
	if len(entries) == 0 {
		return nil
	}
	decoded := make(map[string]T, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		decoded[key] = decode(n.child(fieldpath.Segment{Key: key}, entries[key]))
	}
	return decoded
}

func decodeList[T any](n node, decode func(node) T) (decoded []T) {
	for i, element := range as[[]any](n) {
		decoded = append(decoded, decode(n.child(fieldpath.Segment{Kind: fieldpath.Index, Index: i}, element)))
	}
	return decoded
}
