package tfschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/monoplane/monoplane/internal/external"
)

// Values is an object in Terraform's own names and shapes: a list or set block is a []any, even if it
// has at most one item. What is null is left out, and what is not known yet is external.Unknown.
type Values = map[string]any

// A Path leads to a part of a value. A step is a field's name (string), a map's Key or a list's index (int).
type Path []any

// A Key is a step into a map.
type Key string

// With returns a longer path, and leaves this one as it is.
func (p Path) With(step any) Path { return append(slices.Clip(p), step) }

func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if name, isName := step.(string); isName {
			text.WriteString("." + name)
		} else {
			fmt.Fprintf(&text, "[%v]", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// In returns the part of a plain value that the path leads to, or nil.
func (p Path) In(value any) any {
	for _, step := range p {
		object, _ := value.(map[string]any)
		switch step := step.(type) {
		case string:
			value = object[step]
		case Key:
			value = object[string(step)]
		case int:
			items, _ := value.([]any)
			if value = nil; step >= 0 && step < len(items) {
				value = items[step]
			}
		}
	}
	return value
}

// A PathError is a fault in one part of a value. It never quotes the value.
type PathError struct {
	Path    Path
	Problem string
}

func (e *PathError) Error() string { return e.Path.String() + ": " + e.Problem }

// Value returns the typed form of an object. Attributes that it leaves out are null, and blocks empty.
func (b *Block) Value(values Values) (cty.Value, error) { return b.value(values, nil) }

func (b *Block) value(plain any, path Path) (cty.Value, error) {
	values, err := as[Values](plain, path, "an object")
	if err != nil {
		return cty.NilVal, err
	}
	for name := range values {
		if b.Field(name) == nil {
			return cty.NilVal, &PathError{path.With(name), "the installed provider has no such field"}
		}
	}
	fields := make(map[string]cty.Value, len(b.Fields))
	for _, f := range b.Fields {
		if fields[f.Name], err = f.value(values[f.Name], path.With(f.Name)); err != nil {
			return cty.NilVal, err
		}
	}
	return cty.ObjectVal(fields), nil
}

// Value is Block.Value for one field.
func (f *Field) Value(plain any) (cty.Value, error) { return f.value(plain, Path{f.Name}) }

func (f *Field) value(plain any, path Path) (cty.Value, error) {
	switch {
	case f.Nested == nil, plain == external.Unknown, plain == nil && (!f.IsBlock || f.Nesting == Single):
		return typed(plain, f.ValueType(), path)
	case f.Nesting == Single || f.Nesting == Group:
		return f.Nested.value(plain, path)
	}
	return collect(plain, f.Nesting == Map, f.ValueType(), path, f.Nested.value)
}

func typed(plain any, want cty.Type, path Path) (cty.Value, error) {
	switch {
	case plain == nil:
		return cty.NullVal(want), nil
	case plain == external.Unknown:
		return cty.UnknownVal(want), nil
	case want.IsCollectionType():
		return collect(plain, want.IsMapType(), want, path, func(item any, path Path) (cty.Value, error) { return typed(item, want.ElementType(), path) })
	case want.IsObjectType():
		return BlockOf(want).value(plain, path)
	}
	var value cty.Value
	var err error
	switch plain := plain.(type) {
	case string:
		value = cty.StringVal(plain)
	case bool:
		value = cty.BoolVal(plain)
	case float64:
		value, err = cty.ParseNumberVal(strconv.FormatFloat(plain, 'g', -1, 64)) // As if it were written in a .tf file.
	case int, int32, int64, json.Number:
		value, err = cty.ParseNumberVal(fmt.Sprint(plain))
	default:
		_, isObject := plain.(Values)
		return collect(plain, isObject, want, path, func(item any, path Path) (cty.Value, error) { return typed(item, cty.DynamicPseudoType, path) })
	}
	if err != nil {
		return cty.NilVal, &PathError{path, "must be a finite number"}
	}
	return converted(value, want, path)
}

// collect converts the items of a list or map, and then the whole.
func collect(plain any, keyed bool, want cty.Type, path Path, item func(any, Path) (cty.Value, error)) (cty.Value, error) {
	if keyed {
		entries, err := as[Values](plain, path, "an object")
		items := make(map[string]cty.Value, len(entries))
		for key, entry := range entries {
			if items[key], err = item(entry, path.With(Key(key))); err != nil {
				break
			}
		}
		if err != nil {
			return cty.NilVal, err
		}
		return converted(cty.ObjectVal(items), want, path)
	}
	entries, err := as[[]any](plain, path, "a list")
	items := make([]cty.Value, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		items[i], err = item(entries[i], path.With(i))
	}
	if err != nil {
		return cty.NilVal, err
	}
	return converted(cty.TupleVal(items), want, path)
}

func converted(value cty.Value, want cty.Type, path Path) (cty.Value, error) {
	value, err := convert.Convert(value, want)
	if err != nil {
		return cty.NilVal, &PathError{path, "must be a " + want.FriendlyName()}
	}
	return value, nil
}

func as[T any](plain any, path Path, what string) (T, error) {
	value, is := plain.(T)
	if !is && plain != nil {
		return value, &PathError{path, "must be " + what}
	}
	return value, nil
}

// BlockOf describes an object type as a block of optional attributes.
func BlockOf(object cty.Type) *Block {
	block := &Block{}
	for _, name := range slices.Sorted(maps.Keys(object.AttributeTypes())) {
		block.Fields = append(block.Fields, &Field{Name: name, Type: new(object.AttributeType(name)), Optional: true})
	}
	return block
}

// Plain returns the plain form of a value. A whole number is an int64, and one that neither that nor
// a float64 can hold is a json.Number.
func Plain(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return external.Unknown
	case value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		return plainNumber(value.AsBigFloat())
	case kind.IsObjectType() || kind.IsMapType():
		values := Values{}
		for name, item := range value.AsValueMap() {
			if !item.IsNull() {
				values[name] = Plain(item)
			}
		}
		return values
	}
	items := []any{}
	for _, item := range value.AsValueSlice() {
		items = append(items, Plain(item))
	}
	return items
}

func plainNumber(number *big.Float) any {
	if whole, accuracy := number.Int64(); accuracy == big.Exact {
		return whole
	}
	if number.IsInt() {
		return json.Number(number.Text('f', 0))
	}
	nearest, _ := number.Float64()
	return nearest
}

// PlainObject is Plain for the value of a block. It returns nil for a null one.
func PlainObject(value cty.Value) Values {
	values, _ := Plain(value).(Values)
	return values
}

// Each converts the items of a list or map, leaving out the null ones, and returns any other value as it is.
func Each(value any, convert func(any) any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, 0, len(value))
		for _, item := range value {
			if item != nil {
				items = append(items, convert(item))
			}
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			if entry != nil {
				entries[key] = convert(entry)
			}
		}
		return entries
	}
	return value
}
