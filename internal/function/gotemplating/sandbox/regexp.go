package sandbox

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

const (
	// instructionsPerStep is how many of a pattern's instructions are tried on one character in a step.
	instructionsPerStep = 16
	// shortText is the length up to which it is cheaper to pay for the worst case than to find out.
	shortText = 128
)

// compileSteps pays for compiling a pattern, and returns the most steps that it takes on one character.
func (m *meter) compileSteps(pattern string) float64 {
	if len(pattern) > maxPattern {
		panic(errPattern)
	}
	m.work(20 + 5*float64(len(pattern)))
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // Sprig's function deals with it.
	}
	instructions := instructionsOf(parsed)
	// Each way of matching that is still open keeps the position of every group.
	groups := float64(parsed.MaxCap())
	fit(instructions * (2*entryBytes + groups*elementBytes))
	m.work(2 * instructions)
	return instructions * (1 + groups/16) / instructionsPerStep
}

func instructionsOf(expression *syntax.Regexp) float64 {
	count := 1.0
	if expression.Op == syntax.OpLiteral {
		count = float64(len(expression.Rune))
	}
	for _, part := range expression.Sub {
		count += instructionsOf(part)
	}
	if expression.Op == syntax.OpRepeat {
		count *= float64(max(expression.Min, expression.Max, 1))
	}
	return count
}

func matchesOnce(m *meter, args arguments) { m.work(m.compileSteps(args.text(0)) * args.length(1)) }

// matchesAll prices a search for every match. Each one may read the rest of the text, though hardly any does.
func matchesAll(m *meter, args arguments) {
	perCharacter, length := m.compileSteps(args.text(0)), args.length(1)
	matches := length + 1
	if length <= shortText && perCharacter <= 4 {
		m.work(perCharacter * length)
	} else if pattern, err := regexp.Compile(args.text(0)); err == nil {
		matches = m.rehearse(pattern, args.text(1), perCharacter)
	}
	replacement := args.text(2)
	m.produce(matches*(elementBytes+float64(len(replacement))) + length*float64(1+strings.Count(replacement, "$")))
}

// rehearse counts a pattern's matches through a reader, which unlike a string can stop the search.
func (m *meter) rehearse(pattern *regexp.Regexp, text string, perCharacter float64) (matches float64) {
	for text != "" {
		m.work(3)
		match := pattern.FindReaderIndex(&meteredReader{Reader: strings.NewReader(text), meter: m, perCharacter: perCharacter})
		if match == nil {
			break
		}
		matches++
		_, width := utf8.DecodeRuneInString(text)
		text = text[max(match[1], width):]
	}
	return matches + 1
}

type meteredReader struct {
	*strings.Reader
	meter              *meter
	perCharacter, owed float64
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	if r.owed += r.perCharacter; r.owed >= 4 {
		r.meter.work(r.owed)
		r.owed = 0
	}
	return r.Reader.ReadRune()
}
