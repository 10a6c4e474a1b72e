package patchandtransform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

// maxText is the longest string that a transform or a combine may make. No stored object could hold more.
const maxText = 2 << 20

var errTooLong = errors.New("gives a string of more than 2 MiB")

// integerVerbs are those that fmt refuses to apply to a float64.
const integerVerbs = "cdoOU"

// A format is a Go format string, and what it does with each argument.
type format struct {
	text      string
	arguments []argument
}

// An argument records its uses by standing in for the real one in a trial run, so fmt does the parsing.
type argument struct {
	verbs   string
	padding int
}

// Format implements fmt.Formatter.
func (a *argument) Format(state fmt.State, verb rune) {
	width, _ := state.Width()
	precision, _ := state.Precision()
	a.verbs += string(verb)
	a.padding += width + precision
}

func compileFormat(text string, count int) *format {
	compiled := &format{text: text, arguments: make([]argument, count)}
	standIns := make([]any, count)
	for i := range standIns {
		standIns[i] = &compiled.arguments[i]
	}
	_ = fmt.Sprintf(text, standIns...)
	return compiled
}

// render formats one value for each argument, unless the result would be too long.
func (f *format) render(values ...any) (string, error) {
	size := 0
	for i, argument := range f.arguments {
		bytes, parts := weigh(values[i])
		size += len(argument.verbs)*bytes + argument.padding*parts
		if number, ok := values[i].(float64); ok && strings.ContainsAny(argument.verbs, integerVerbs) {
			values = slices.Clone(values)
			values[i] = adaptable(number)
		}
	}
	if size > maxText {
		return "", errTooLong
	}
	return fmt.Sprintf(f.text, values...), nil
}

// weigh counts the bytes of text in a value, and its parts, each of which a width may pad.
func weigh(value any) (bytes, parts int) {
	add := func(part any) {
		b, p := weigh(part)
		bytes, parts = bytes+b, parts+p
	}
	switch value := value.(type) {
	case string:
		return len(value), 1
	case []any:
		for _, element := range value {
			add(element)
		}
	case function.Object:
		for key, element := range value {
			add(key)
			add(element)
		}
	default:
		return 1, 1
	}
	return bytes, parts + 1
}

// An adaptable is a float64 that, if it is whole, also suits the integer verbs.
type adaptable float64

// Format implements fmt.Formatter.
func (a adaptable) Format(state fmt.State, verb rune) {
	var value any = float64(a)
	if strings.ContainsRune(integerVerbs, verb) {
		value = function.Copy(value)
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), value)
}
