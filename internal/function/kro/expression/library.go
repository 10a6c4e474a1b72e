package expression

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// library declares the functions that kro adds to CEL. CEL checks the arguments' types before it calls one.
func library() []cel.EnvOption {
	global := func(name string, implementation func(...ref.Val) ref.Val, result *cel.Type, args ...*cel.Type) cel.EnvOption {
		return cel.Function(name, cel.Overload(name, args, result, cel.FunctionBinding(implementation)))
	}
	element := cel.TypeParamType("T")
	list, table := cel.ListType(element), cel.MapType(cel.TypeParamType("K"), element)
	return []cel.EnvOption{
		global("omit", func(...ref.Val) ref.Val { return types.OptionalNone }, cel.DynType),
		global("random.seededString", seededString, cel.StringType, cel.IntType, cel.StringType),
		global("random.seededInt", seededInt, cel.IntType, cel.IntType, cel.IntType, cel.StringType),
		global("json.marshal", marshal, cel.StringType, cel.DynType),
		global("json.unmarshal", unmarshal, cel.DynType, cel.StringType),
		global("lists.setAtIndex", splice(1), list, list, cel.IntType, element),
		global("lists.insertAtIndex", splice(0), list, list, cel.IntType, element),
		global("lists.removeAtIndex", splice(1), list, list, cel.IntType),
		cel.Function("merge", cel.MemberOverload("merge", []*cel.Type{table, table}, table, cel.BinaryBinding(merge))),
	}
}

// seededString must give what kro gives, since resources are named with it: a character for each four bytes of the
// seed's hash, over and over.
func seededString(args ...ref.Val) ref.Val {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	count := args[0].(types.Int)
	if count < 1 || count > maxValue {
		return refuse("random.seededString() needs a length from 1 to %d", maxValue)
	}
	hash := sha256.Sum256([]byte(textAt(args, 1)))
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[binary.BigEndian.Uint32(hash[4*i%len(hash):])%uint32(len(alphabet))]
	}
	return types.String(text)
}

func seededInt(args ...ref.Val) ref.Val {
	low, high := args[0].(types.Int), args[1].(types.Int)
	if low >= high {
		return refuse("random.seededInt() needs a minimum that is less than its maximum")
	}
	hash := sha256.Sum256([]byte(textAt(args, 2)))
	return low + types.Int(binary.BigEndian.Uint64(hash[:])%uint64(high-low))
}

func marshal(args ...ref.Val) ref.Val {
	content, err := export(unwrap(args[0]))
	if err != nil {
		return types.WrapErr(err)
	}
	text, err := json.Marshal(content)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.String(text)
}

func unmarshal(args ...ref.Val) ref.Val {
	const longest = maxValue / 4
	if len(textAt(args, 0)) > longest {
		return refuse("json.unmarshal() is given more than the limit of %d MiB", longest/mebibyte)
	}
	var content any
	if json.Unmarshal([]byte(textAt(args, 0)), &content) != nil {
		return refuse("json.unmarshal() is given text that is not JSON")
	}
	return Value(content, nil)
}

// splice returns a function of a list, an index and perhaps an element, which puts that in place of so many elements.
func splice(removed int) func(...ref.Val) ref.Val {
	return func(args ...ref.Val) ref.Val {
		list, at := elements(args[0].(traits.Lister)), int(args[1].(types.Int))
		if at < 0 || at > len(list)-removed {
			return refuse("the index is outside a list of %d elements", len(list))
		}
		return List(slices.Replace(list, at, at+removed, args[2:]...))
	}
}

func merge(first, second ref.Val) ref.Val {
	merged := map[ref.Val]ref.Val{}
	for _, table := range []traits.Mapper{first.(traits.Mapper), second.(traits.Mapper)} {
		for _, key := range elements(table) {
			merged[key] = table.Get(key)
		}
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, merged)
}
