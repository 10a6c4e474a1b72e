package sandbox

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// prices has every function that a template can call, apart from those of text/template that make nothing.
// Sprig's env and expandenv are left out, and so is any function that Sprig gains until it is listed here.
var prices = []struct {
	price
	names string
}{
	{price{before: keysOnly}, `default empty coalesce all any ternary typeOf typeIs typeIsLike kindOf kindIs get hasKey dig
		unset first mustFirst last mustLast eq ne fail hello now getHostByName include
		merge mustMerge mergeOverwrite mustMergeOverwrite`},
	{price{before: setEntry}, `set`},
	{price{before: sliceBounds}, `slice mustSlice`},
	{price{before: keysOnly, after: newValue}, `list tuple pick pluck`},
	{price{before: dictKeys, after: newValue}, `dict`},
	{price{before: copiesElements}, `append mustAppend push mustPush prepend mustPrepend rest mustRest initial mustInitial
		reverse mustReverse compact mustCompact concat omit`},
	{price{before: sortsKeys}, `keys values`},
	{price{before: chunks}, `chunk mustChunk`},

	{price{before: reads(1)}, `contains hasPrefix hasSuffix trim trimPrefix trimSuffix trunc substr plural has mustHas deepEqual
		atoi int int64 float64 toDecimal add add1 sub div mod mul max min biggest maxf minf ceil floor round randInt
		base ext isAbs osBase osExt osIsAbs randomChoice`},
	{price{before: reads(1), after: newValue}, `abbrev abbrevboth upper lower quote squote cat toString print println
		sha1sum sha256sum sha512sum adler32sum b64enc b64dec b32enc b32dec dir clean osDir osClean regexQuoteMeta uuidv4
		ago duration durationRound unixEpoch dateModify date_modify mustDateModify must_date_modify encryptAES decryptAES
		toJson mustToJson toRawJson mustToRawJson`},
	{price{before: reads(8), after: newValue}, `title untitle nospace initials swapcase shuffle snakecase camelcase kebabcase
		wrap html js urlquery urlJoin date htmlDate toDate mustToDate`},
	{price{before: reads(8), after: newStructure}, `toStrings sortAlpha deepCopy mustDeepCopy urlParse`},
	{price{before: indents, after: newValue}, `toYaml toPrettyJson mustToPrettyJson`},
	{price{before: parses, after: newStructure}, `fromYaml fromJson mustFromJson`},
	{price{before: takes(500), after: newValue}, `dateInZone date_in_zone htmlDateInZone`},
	{price{before: versions}, `semver semverCompare`},
	{price{before: decimals}, `addf add1f subf divf mulf`},
	{price{before: trimsSet}, `trimAll trimall`},
	{price{before: comparesPairs, after: newValue}, `uniq mustUniq`},
	{price{before: comparesWithEach, after: newValue}, `without mustWithout`},

	{price{before: repeats, after: newValue}, `repeat`},
	{price{before: pads, after: newValue}, `indent nindent`},
	{price{before: replaces, after: newValue}, `replace`},
	{price{before: joins, after: newValue}, `join`},
	{price{before: wraps, after: newValue}, `wrapWith`},
	{price{before: splits, after: newValue}, `split splitn splitList`},
	{price{before: formats, after: newValue}, `printf`},
	{price{before: randomText, after: newValue}, `randAlpha randAlphaNum randAscii randNumeric randBytes`},
	{price{before: countsUntil, after: newValue}, `until untilStep`},
	{price{before: countsSequence, after: newValue}, `seq`},
	{price{before: matchesOnce}, `regexMatch mustRegexMatch regexFind mustRegexFind`},
	{price{before: matchesAll, after: newValue}, `regexFindAll mustRegexFindAll regexSplit mustRegexSplit
		regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral`},

	{price{before: takes(200_000), after: newValue}, `bcrypt htpasswd`},
	{price{before: takes(500_000), after: newStructure}, `derivePassword genCA genSelfSignedCert genSignedCert`},
	{price{before: usesKey, after: newStructure}, `genCAWithKey genSelfSignedCertWithKey genSignedCertWithKey buildCustomCert`},
	{price{before: generatesKey, after: newValue}, `genPrivateKey`},
}

type libraryFunction struct {
	price          price
	implementation func(*instance) any
}

var library = sync.OnceValue(func() map[string]libraryFunction {
	plain := sprig.TxtFuncMap()
	maps.Copy(plain, template.FuncMap{
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": fmt.Sprintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	maps.Copy(plain, ownFunctions(plain))
	keep := func(run *instance) any { return run.merger(false) }
	overwrite := func(run *instance) any { return run.merger(true) }
	metered := map[string]func(*instance) any{
		"include": func(run *instance) any { return run.render },
		"merge":   keep, "mustMerge": keep, "mergeOverwrite": overwrite, "mustMergeOverwrite": overwrite,
	}

	all := map[string]libraryFunction{}
	for _, group := range prices {
		for name := range strings.FieldsSeq(group.names) {
			implementation := metered[name]
			if implementation == nil {
				implementation = func(*instance) any { return plain[name] }
			}
			all[name] = libraryFunction{group.price, implementation}
		}
	}
	return all
})

// A price is paid before a function runs, by its arguments, and after, by its result. Either part may be nil.
// A function that can make much more than it is given has to be refused before.
type price struct {
	before func(m *meter, args arguments)
	after  func(m *meter, result any) any
}

// bind returns a function of the same type that pays its price.
func (m *meter) bind(function any, p price) any {
	target := reflect.ValueOf(function)
	call, variadic := target.Call, target.Type().IsVariadic()
	if variadic {
		call = target.CallSlice
	}
	return reflect.MakeFunc(target.Type(), func(values []reflect.Value) []reflect.Value {
		if p.before != nil {
			p.before(m, flatten(values, variadic))
		}
		results := call(values)
		if p.after != nil {
			if result := p.after(m, results[0].Interface()); result != nil {
				results[0] = reflect.ValueOf(result)
			}
		}
		return results
	}).Interface()
}

// arguments are those of one call, which text/template has checked against the function's type.
type arguments []any

func flatten(values []reflect.Value, variadic bool) arguments {
	args := make(arguments, 0, len(values)+2)
	for i, value := range values {
		if !variadic || i < len(values)-1 {
			args = append(args, value.Interface())
			continue
		}
		for j := range value.Len() {
			args = append(args, value.Index(j).Interface())
		}
	}
	return args
}

func (a arguments) text(i int) string {
	text, _ := a[i].(string)
	return text
}

func (a arguments) length(i int) float64 { return float64(len(a.text(i))) }

func (a arguments) number(i int) float64 {
	number, _ := a[i].(int)
	return float64(number)
}
