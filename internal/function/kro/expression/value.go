package expression

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kubernetes "k8s.io/apiserver/pkg/cel"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// Value presents unstructured content to expressions, with the types that a Checker gives its schema. It copies nothing.
func Value(content any, schema openapi.Schema) ref.Val {
	switch content := content.(type) {
	case function.Object:
		return &object{types.NewStringInterfaceMap(adapter(nil), content), content, schema}
	case []any:
		return types.NewDynamicList(adapter(schema.Items()), content)
	case string:
		return formatted(content, schema.Format())
	case int64:
		if schema.Type() == "number" {
			return types.Double(content)
		}
	case float64:
		if whole, ok := function.WholeNumber(content); ok && schema.Type() == "integer" {
			return types.Int(whole)
		}
	}
	return types.DefaultTypeAdapter.NativeToValue(content)
}

// List makes a list of values.
func List(values []ref.Val) ref.Val { return types.NewRefValList(types.DefaultTypeAdapter, values) }

type adapter openapi.Schema

func (a adapter) NativeToValue(content any) ref.Val { return Value(content, openapi.Schema(a)) }

func formatted(text, format string) ref.Val {
	var value any = text
	var err error
	switch format {
	case "byte":
		value, err = base64.StdEncoding.DecodeString(text)
	case "duration":
		value, err = strfmt.ParseDuration(text)
	case "date":
		value, err = time.Parse(time.DateOnly, text)
	case "date-time":
		var parsed strfmt.DateTime
		parsed, err = strfmt.ParseDateTime(text)
		value = time.Time(parsed)
	}
	if err != nil {
		return refuse("a field is not of its format, %s", format)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// An object is a map whose keys come in order: a list made from one would otherwise change with every run.
type object struct {
	traits.Mapper
	// raw is nil for a map that an expression made.
	raw    function.Object
	schema openapi.Schema
}

func ordered(value ref.Val) ref.Val {
	if _, done := value.(*object); !done {
		if table, ok := value.(traits.Mapper); ok {
			return &object{Mapper: table}
		}
	}
	return value
}

// fieldName reads Kubernetes' spelling of a field whose name is not an identifier, such as a__dash__b.
func fieldName(schema openapi.Schema, name string) string {
	if strings.Contains(name, "__") {
		if plain, ok := kubernetes.Unescape(name); ok && slices.Contains(schema.Names(), plain) {
			return plain
		}
	}
	return name
}

func (o *object) Find(key ref.Val) (ref.Val, bool) {
	text, ok := key.(types.String)
	if !ok || o.raw == nil {
		return o.Mapper.Find(key)
	}
	name := fieldName(o.schema, string(text))
	content, found := o.raw[name]
	if !found {
		return nil, false
	}
	field, _ := o.schema.Field(name)
	return Value(content, field), true
}

func (o *object) Get(key ref.Val) ref.Val {
	if value, found := o.Find(key); found {
		return value
	}
	return o.Mapper.Get(key)
}

func (o *object) Equal(other ref.Val) ref.Val {
	table, ok := other.(traits.Mapper)
	return types.Bool(ok && length(table) == length(o) && !slices.ContainsFunc(elements(o.Mapper), func(key ref.Val) bool {
		theirs, found := table.Find(key)
		return !found || types.Equal(o.Get(key), theirs) != types.True
	}))
}

func (o *object) IsZeroValue() bool { return length(o) == 0 }

func (o *object) Iterator() traits.Iterator {
	keys := elements(o.Mapper)
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if comparer, ok := a.(traits.Comparer); ok && a.Type() == b.Type() {
			order, _ := comparer.Compare(b).(types.Int)
			return int(order)
		}
		return strings.Compare(a.Type().TypeName(), b.Type().TypeName())
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}

// length is zero for a value that has none.
func length(value ref.Val) int {
	var size types.Int
	if sizer, ok := value.(traits.Sizer); ok {
		size, _ = sizer.Size().(types.Int)
	}
	return int(size)
}

func elements(iterable traits.Iterable) []ref.Val {
	var all []ref.Val
	for iterator := iterable.Iterator(); iterator.HasNext() == types.True; {
		all = append(all, iterator.Next())
	}
	return all
}

// export turns a value into unstructured content of its own, leaving out optionals that have no value.
func export(value ref.Val) (any, error) {
	switch value := value.(type) {
	case nil, types.Null:
		return nil, nil
	case types.Bool, types.Int, types.String:
		return value.Value(), nil
	case types.Uint:
		if value <= math.MaxInt64 {
			return int64(value), nil
		}
	case types.Double:
		if number := float64(value); !math.IsInf(number, 0) && !math.IsNaN(number) {
			return function.Copy(number), nil
		}
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(value), nil
	case types.Duration:
		return value.String(), nil
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339), nil
	case traits.Lister:
		return exportList(value)
	case traits.Mapper:
		return exportMap(value)
	}
	return nil, safeError(fmt.Sprintf("this %s cannot be written as JSON", value.Type().TypeName()))
}

func exportList(list traits.Lister) ([]any, error) {
	exported := make([]any, 0, length(list))
	for _, element := range elements(list) {
		if element = unwrap(element); element != nil {
			content, err := export(element)
			if err != nil {
				return nil, err
			}
			exported = append(exported, content)
		}
	}
	return exported, nil
}

func exportMap(table traits.Mapper) (function.Object, error) {
	if given, ok := table.(*object); ok && given.raw != nil {
		return function.CopyObject(given.raw), nil
	}
	exported := make(function.Object, length(table))
	for _, key := range elements(table) {
		name, ok := key.(types.String)
		if !ok {
			return nil, safeError(fmt.Sprintf("a map has a key of type %s, but JSON needs strings", key.Type().TypeName()))
		}
		if field := unwrap(table.Get(key)); field != nil {
			var err error
			if exported[string(name)], err = export(field); err != nil {
				return nil, err
			}
		}
	}
	return exported, nil
}
