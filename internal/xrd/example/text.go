package example

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const (
	word = "example"
	// longestText bounds a string, whatever its schema asks for.
	longestText = 256
)

var formats = map[string]string{
	"byte": "ZXhhbXBsZQ==", "cidr": "10.0.0.0/16", "date": "2030-01-01", "date-time": "2030-01-01T00:00:00Z", "datetime": "2030-01-01T00:00:00Z",
	"duration": "1h", "email": "someone@example.org", "hexcolor": "#336699", "hostname": "example.org", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"mac": "00:00:5e:00:53:01", "uri": "https://example.org", "uuid": "00000000-0000-4000-8000-000000000000", "uuid4": "00000000-0000-4000-8000-000000000000",
}

func text(schema extv1.JSONSchemaProps, variant int) string {
	least, most := 0, longestText
	if schema.MaxLength != nil {
		most = int(min(max(*schema.MaxLength, 0), longestText))
	}
	if schema.MinLength != nil {
		least = min(int(max(*schema.MinLength, 0)), most)
	}
	plain, known := formats[schema.Format]
	if !known {
		if plain = word + strings.Repeat("x", max(least-len(word), 0)); variant > 0 {
			plain += strconv.Itoa(variant + 1)
		}
		plain = plain[max(len(plain)-most, 0):]
	}
	pattern, err := regexp.Compile(schema.Pattern)
	if err != nil || pattern.MatchString(plain) {
		return plain
	}
	parsed, _ := syntax.Parse(schema.Pattern, syntax.Perl) // It has compiled.
	for repeats := 0; repeats <= most; repeats++ {
		s := speller{repeats: repeats, variant: variant}
		s.spell(parsed)
		if length := utf8.RuneCountInString(s.String()); length >= max(least, 1) && length <= most && pattern.MatchString(s.String()) {
			return s.String()
		}
	}
	return plain
}

// A speller writes a text that matches a pattern, and spends its repeats on the first parts that may be repeated.
type speller struct {
	strings.Builder
	repeats, variant int
}

func (s *speller) spell(part *syntax.Regexp) {
	switch part.Op {
	case syntax.OpLiteral:
		s.WriteString(string(part.Rune))
	case syntax.OpCharClass:
		s.pick(part.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.pick([]rune{'a', 'z'})
	case syntax.OpAlternate:
		s.spell(part.Sub[s.variant%len(part.Sub)])
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range part.Sub {
			s.spell(sub)
		}
	case syntax.OpQuest:
		s.repeat(part.Sub[0], 0, 1)
	case syntax.OpStar:
		s.repeat(part.Sub[0], 0, -1)
	case syntax.OpPlus:
		s.repeat(part.Sub[0], 1, -1)
	case syntax.OpRepeat:
		s.repeat(part.Sub[0], part.Min, part.Max)
	}
}

func (s *speller) repeat(part *syntax.Regexp, least, most int) {
	for done := 0; done < least || done != most && s.repeats > 0; done++ {
		if done >= least {
			s.repeats--
		}
		s.spell(part)
	}
}

// pick takes the plainest character in the ranges, which come as pairs.
func (s *speller) pick(ranges []rune) {
	var allowed []rune
	for _, letter := range "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_ " {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= letter && letter <= pair[1] {
				allowed = append(allowed, letter)
			}
		}
	}
	if len(allowed) > 0 {
		s.WriteRune(allowed[s.variant%len(allowed)])
	} else if len(ranges) > 0 {
		s.WriteRune(ranges[0])
	}
}
