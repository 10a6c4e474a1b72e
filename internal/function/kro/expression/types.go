package expression

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/monoplane/monoplane/internal/function/openapi"
	"github.com/monoplane/monoplane/internal/nearest"
)

// A Type is what a Checker knows of a value.
type Type = cel.Type

// ListOf returns the type of a list.
func ListOf(element *Type) *Type { return cel.ListType(element) }

var (
	scalarTypes = map[string]*Type{"string": cel.StringType, "integer": cel.IntType, "number": cel.DoubleType, "boolean": cel.BoolType}
	formatTypes = map[string]*Type{"byte": cel.BytesType, "duration": cel.DurationType, "date": cel.TimestampType, "date-time": cel.TimestampType}
)

// A provider declares objects' fields to CEL as it asks for them: most of a large schema is never looked at.
type provider struct {
	types.Provider
	objects map[string]openapi.Schema
	// hints holds a suggestion for each field that CEL asked for in vain.
	hints map[string]string
}

func (p *provider) typeOf(name string, schema openapi.Schema) *Type {
	switch kind := schema.Type(); {
	case kind == "array":
		return cel.ListType(p.typeOf(name+"[]", schema.Items()))
	case kind == "object" && schema.HasNames():
		p.objects[name] = schema
		return cel.ObjectType(name)
	case kind == "object" && schema.Values() != nil:
		return cel.MapType(cel.StringType, p.typeOf(name+"[]", schema.Values()))
	case kind == "string" && formatTypes[schema.Format()] != nil:
		return formatTypes[schema.Format()]
	case scalarTypes[kind] != nil:
		return scalarTypes[kind]
	}
	return cel.DynType
}

func (p *provider) FindStructType(name string) (*Type, bool) {
	if _, found := p.objects[name]; found {
		return types.NewTypeTypeWithParam(cel.ObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p *provider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	schema, found := p.objects[name]
	if !found {
		return p.Provider.FindStructFieldType(name, field)
	}
	inner, found := schema.Field(fieldName(schema, field))
	if !found {
		p.hints[field] = nearest.Hint(field, schema.Names())
		return nil, false
	}
	return &types.FieldType{Type: p.typeOf(name+"."+field, inner)}, true
}

// fits reports whether a value of a type can stand where a schema describes.
func (p *provider) fits(given *Type, schema openapi.Schema) bool {
	wanted := schema.Type()
	if wanted == "" {
		return true
	}
	switch given = required(given); given.Kind() {
	case types.DynKind, types.AnyKind, types.NullTypeKind, types.TypeParamKind:
		return true
	case types.StringKind, types.TimestampKind, types.DurationKind:
		return wanted == "string"
	case types.BytesKind:
		return schema.Format() == "byte"
	case types.BoolKind:
		return wanted == "boolean"
	case types.IntKind, types.UintKind:
		return wanted == "integer" || wanted == "number"
	case types.DoubleKind:
		return wanted == "number"
	case types.ListKind:
		return wanted == "array" && p.fits(given.Parameters()[0], schema.Items())
	case types.MapKind:
		return wanted == "object" && p.fits(given.Parameters()[1], schema.Values())
	case types.StructKind:
		return wanted == "object" && p.fieldsFit(given.TypeName(), schema)
	default:
		return false
	}
}

// fieldsFit lets a field that the schema lacks pass, since it need not be set.
func (p *provider) fieldsFit(name string, schema openapi.Schema) bool {
	given := p.objects[name]
	for _, field := range given.Names() {
		inner, _ := given.Field(field)
		if wanted, _ := schema.Field(field); !p.fits(p.typeOf(name+"."+field, inner), wanted) {
			return false
		}
	}
	return true
}

// required returns the type of an optional's value, and any other type as it is.
func required(given *Type) *Type {
	if given.TypeName() == types.OptionalType.TypeName() && len(given.Parameters()) == 1 {
		return required(given.Parameters()[0])
	}
	return given
}

func describe(schema openapi.Schema) string {
	switch {
	case schema.Type() == "array" && schema.Items().Type() != "":
		return "array of " + describe(schema.Items())
	case schema.Values().Type() != "":
		return "map of " + describe(schema.Values())
	}
	return schema.Type()
}
