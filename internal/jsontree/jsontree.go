// Package jsontree decodes JSON into unstructured content as Kubernetes does, but in one pass and with less memory.
//
// Objects of one kind repeat their keys, many values and most of their managed fields. It hands out the same
// memory for these again, so a tree under the key fieldsV1 must be copied before it is changed.
package jsontree

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// These bound what is remembered.
	textSlots, longestText = 1024, 128
	treeSlots, longestTree = 128, 8 << 10
	// sharedDepth is how many levels of a tree of managed fields may be shared apart from the levels above.
	sharedDepth = 3
)

var (
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	seed    = maphash.MakeSeed()
	idle    = sync.Pool{New: func() any { return new(memory) }}
)

// Unmarshal decodes one JSON object.
func Unmarshal(data []byte) (map[string]any, error) {
	m := idle.Get().(*memory)
	defer idle.Put(m)
	tokens := &m.inner[0]
	tokens.Reset(bytes.NewBuffer(data), lenient...)
	defer tokens.Reset(bytes.NewBuffer(nil))
	object, err := m.topLevel(tokens)
	if err != nil {
		return nil, err
	}
	if _, err := tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the JSON object")
	}
	return object, nil
}

// A Decoder reads a stream of JSON objects.
type Decoder struct{ tokens *jsontext.Decoder }

// NewDecoder returns a decoder of a stream.
func NewDecoder(stream io.Reader) *Decoder {
	return &Decoder{tokens: jsontext.NewDecoder(stream, lenient...)}
}

// Next returns the next object, and io.EOF after the last.
func (d *Decoder) Next() (map[string]any, error) {
	// Most streams are waiting most of the time, and are to hold no memory meanwhile.
	d.tokens.PeekKind()
	m := idle.Get().(*memory)
	defer idle.Put(m)
	return m.topLevel(d.tokens)
}

// memory holds what was decoded lately. A newcomer takes the slot of whatever has the same hash.
type memory struct {
	texts [textSlots]any
	trees [treeSlots]struct {
		source string
		tree   map[string]any
	}
	// inner has a decoder for each level that is read from bytes in memory.
	inner [sharedDepth + 1]jsontext.Decoder
}

func (m *memory) topLevel(tokens *jsontext.Decoder) (map[string]any, error) {
	value, err := m.value(tokens, 0)
	object, isObject := value.(map[string]any)
	if err == nil && !isObject {
		err = errors.New("the JSON is not an object")
	}
	return object, err
}

// value reads any value. Its level counts from 1 at the top of a tree of managed fields, and is 0 outside one.
func (m *memory) value(tokens *jsontext.Decoder, level int) (any, error) {
	switch kind := tokens.PeekKind(); {
	case kind == '{' && level > 0 && level <= sharedDepth:
		return m.sharedObject(tokens, level)
	case kind == '{':
		return m.object(tokens, level)
	case kind == '[':
		return m.array(tokens, level)
	}
	return m.scalar(tokens)
}

func (m *memory) object(tokens *jsontext.Decoder, level int) (map[string]any, error) {
	if _, err := tokens.ReadToken(); err != nil {
		return nil, err
	}
	object := map[string]any{}
	for tokens.PeekKind() != '}' {
		name, err := m.scalar(tokens)
		if err != nil {
			return nil, err
		}
		key, below := name.(string), level
		if level > 0 || key == "fieldsV1" {
			below++
		}
		if object[key], err = m.value(tokens, below); err != nil {
			return nil, err
		}
	}
	_, err := tokens.ReadToken()
	return object, err
}

func (m *memory) sharedObject(tokens *jsontext.Decoder, level int) (map[string]any, error) {
	source, err := tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	slot := &m.trees[maphash.Bytes(seed, source)%treeSlots]
	if slot.source == string(source) {
		return slot.tree, nil
	}
	inner := &m.inner[level]
	inner.Reset(bytes.NewBuffer(source), lenient...)
	defer inner.Reset(bytes.NewBuffer(nil))
	tree, err := m.object(inner, level)
	if err == nil && len(source) <= longestTree {
		slot.source, slot.tree = string(source), tree
	}
	return tree, err
}

func (m *memory) array(tokens *jsontext.Decoder, level int) ([]any, error) {
	if _, err := tokens.ReadToken(); err != nil {
		return nil, err
	}
	items := []any{}
	for tokens.PeekKind() != ']' {
		item, err := m.value(tokens, level)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := tokens.ReadToken()
	return items, err
}

func (m *memory) scalar(tokens *jsontext.Decoder) (any, error) {
	source, err := tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	switch source.Kind() {
	case '"':
		return m.text(source), nil
	case 't', 'f':
		return source.Kind() == 't', nil
	case 'n':
		return nil, nil
	}
	if whole, err := strconv.ParseInt(string(source), 10, 64); err == nil {
		return whole, nil
	}
	return strconv.ParseFloat(string(source), 64)
}

func (m *memory) text(quoted []byte) any {
	plain := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(plain, '\\') >= 0 || !utf8.Valid(plain) {
		plain, _ = jsontext.AppendUnquote(nil, quoted) // It reports only invalid UTF-8, which it has replaced.
	}
	if len(plain) > longestText {
		return string(plain)
	}
	slot := &m.texts[maphash.Bytes(seed, plain)%textSlots]
	if known, filled := (*slot).(string); !filled || known != string(plain) {
		*slot = string(plain)
	}
	return *slot
}
