package expression

import (
	"errors"
	"strings"
)

const opening = "${"

// A span is a run of plain text, or what stands between ${ and }.
type span struct {
	text string
	code bool
}

var errNested = errors.New(`${ cannot stand inside another ${…}; to keep one as text, write ${"${NAME}"}`)

// scan cuts a string into spans. From a ${ that is never closed, the rest is plain text.
func scan(text string) ([]span, error) {
	var spans []span
	tail := len(text) - strings.LastIndexByte(text, '\n')
	for text != "" {
		before, rest, found := strings.Cut(text, opening)
		if !found {
			break
		}
		end, err := closing(rest, len(rest)-tail)
		if err != nil {
			return nil, err
		}
		if end < 0 {
			break
		}
		if before != "" {
			spans = append(spans, span{text: before})
		}
		spans, text = append(spans, span{text: rest[:end], code: true}), rest[end+1:]
	}
	if text != "" {
		spans = append(spans, span{text: text})
	}
	return spans, nil
}

// closing returns the index of the brace that ends an expression, or -1.
// The code's last line break is at lastLine.
func closing(code string, lastLine int) (int, error) {
	depth := 0
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"', '\'':
			i = literalEnd(code, i)
		case '/':
			// A comment may hold quotes and braces, but one on the last line ends with the expression.
			if i < lastLine && code[i+1] == '/' {
				i += strings.IndexByte(code[i:], '\n')
			}
		case '$':
			if strings.HasPrefix(code[i:], opening) {
				return 0, errNested
			}
		case '{':
			depth++
		case '}':
			if depth == 0 {
				return i, nil
			}
			depth--
		}
	}
	return -1, nil
}

// literalEnd returns the index of the last quote of the string literal that opens at start, or the length of the code.
func literalEnd(code string, start int) int {
	quote := code[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code[start:], triple) {
		quote = triple
	}
	raw := start > 0 && (code[start-1] == 'r' || code[start-1] == 'R')
	for i := start + len(quote); i < len(code); i++ {
		if strings.HasPrefix(code[i:], quote) {
			return i + len(quote) - 1
		}
		if code[i] == '\\' && !raw {
			i++
		}
	}
	return len(code)
}
