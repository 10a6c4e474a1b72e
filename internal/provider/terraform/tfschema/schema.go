// Package tfschema is a Terraform provider's schema, the values that it describes, and its cache on disk.
//
// Outside the wire, a value is plain: Values for an object, []any for a list or set, and JSON's scalars.
// Block.Value and Plain convert between that and the typed values that a plugin takes.
package tfschema

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A Schema describes one resource type or data source.
type Schema struct {
	Version int64  `json:"version,omitempty"`
	Block   *Block `json:"block"`
	// Identity is nil unless the provider can name such a resource by a set of attributes.
	Identity *Schema `json:"identity,omitempty"`
}

// A Block is an object with named fields.
type Block struct {
	Description string `json:"description,omitempty"`
	// Fields are sorted by name.
	Fields []*Field `json:"fields,omitempty"`
}

// A Nesting says how many objects a field holds.
type Nesting string

// The nestings. A group is a single block that is never null.
const (
	Single Nesting = "single"
	Group  Nesting = "group"
	List   Nesting = "list"
	Set    Nesting = "set"
	Map    Nesting = "map"
)

// A Field is an attribute or a nested block. It has either a Type, or a Nested block and its Nesting.
type Field struct {
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Type        *cty.Type `json:"type,omitempty"`
	Nested      *Block    `json:"nested,omitempty"`
	Nesting     Nesting   `json:"nesting,omitempty"`
	// IsBlock is set for a nested block, which is empty when it is left out, where an attribute is null.
	IsBlock  bool  `json:"isBlock,omitempty"`
	MaxItems int64 `json:"maxItems,omitempty"`

	Required   bool `json:"required,omitempty"`
	Optional   bool `json:"optional,omitempty"`
	Computed   bool `json:"computed,omitempty"`
	Sensitive  bool `json:"sensitive,omitempty"`
	WriteOnly  bool `json:"writeOnly,omitempty"`
	Deprecated bool `json:"deprecated,omitempty"`
}

// IsArgument reports whether a user may set the field.
func (f *Field) IsArgument() bool { return f.Required || f.Optional }

// IsSecret reports whether the field's value must not be shown.
func (f *Field) IsSecret() bool { return f.Sensitive || f.WriteOnly }

// HoldsSecret reports whether the field, or any below it, is secret.
func (f *Field) HoldsSecret() bool {
	return f.IsSecret() || f.Nested != nil && slices.ContainsFunc(f.Nested.Fields, (*Field).HoldsSecret)
}

// Field returns the field of a name, or nil.
func (b *Block) Field(name string) *Field {
	at, found := slices.BinarySearchFunc(b.Fields, name, func(f *Field, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return nil
	}
	return b.Fields[at]
}

// Sort puts the fields in the order that Field needs.
func (b *Block) Sort() {
	slices.SortFunc(b.Fields, func(x, y *Field) int { return strings.Compare(x.Name, y.Name) })
}

// Type returns the type of the block's values.
func (b *Block) Type() cty.Type {
	fields := make(map[string]cty.Type, len(b.Fields))
	for _, f := range b.Fields {
		fields[f.Name] = f.ValueType()
	}
	return cty.Object(fields)
}

// ValueType returns the type of the field's values.
func (f *Field) ValueType() cty.Type {
	if f.Nested == nil {
		return *f.Type
	}
	item := f.Nested.Type()
	switch {
	case f.Nesting == Single || f.Nesting == Group:
		return item
	case f.Nesting == Set:
		return cty.Set(item)
	case f.IsBlock && item.HasDynamicTypes():
		return cty.DynamicPseudoType // The blocks may differ in type, so they travel as a tuple or an object.
	case f.Nesting == List:
		return cty.List(item)
	}
	return cty.Map(item)
}
