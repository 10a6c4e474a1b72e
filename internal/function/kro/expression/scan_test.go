package expression

import (
	"errors"
	"strings"
	"testing"
)

// spell writes each expression between the given marks.
func spell(spans []span, before, after string) string {
	var text strings.Builder
	for _, s := range spans {
		if s.code {
			s.text = before + s.text + after
		}
		text.WriteString(s.text)
	}
	return text.String()
}

var scans = map[string]string{
	``:                             ``,
	`plain $ { } $a`:               `plain $ { } $a`,
	`${a}`:                         `«a»`,
	`x${a}${b}y`:                   `x«a»«b»y`,
	`$${a}}`:                       `$«a»}`,
	`${{"a": {"b": 1}}}`:           `«{"a": {"b": 1}}»`,
	`${"}"} ${'}'}`:                `«"}"» «'}'»`,
	`${"it's"} it's ${b}`:          `«"it's"» it's «b»`,
	`${"\"}"}`:                     `«"\"}"»`,
	`${r"\"}`:                      `«r"\"»`,
	`${"""a"}"""}`:                 `«"""a"}"""»`,
	`${""}`:                        `«""»`,
	`${"${HOME}"}`:                 `«"${HOME}"»`,
	"${a // it's }\n + b}":         "«a // it's }\n + b»",
	"\n${a // last}":               "\n«a // last»",
	`${a} and ${b`:                 `«a» and ${b`,
	`https://${a}/${b / 2}//${c}é`: `https://«a»/«b / 2»//«c»é`,
}

func TestScan(t *testing.T) {
	for text, want := range scans {
		if spans, err := scan(text); err != nil || spell(spans, "«", "»") != want {
			t.Errorf("%s: got %s, %v; want %s", text, spell(spans, "«", "»"), err, want)
		}
	}
	if _, err := scan(`${a(${b})}`); !errors.Is(err, errNested) {
		t.Errorf("got %v for a nested expression", err)
	}
}

func FuzzScan(f *testing.F) {
	for text := range scans {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spans, err := scan(text)
		if err != nil {
			return
		}
		if got := spell(spans, "${", "}"); got != text {
			t.Errorf("the spans spell %q", got)
		}
		for i, s := range spans {
			if !s.code && (s.text == "" || i < len(spans)-1 && strings.Contains(s.text, "${")) {
				t.Errorf("span %d is the text %q", i, s.text)
			}
		}
	})
}
