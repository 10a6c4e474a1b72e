package compose

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/cause"
)

// lineOf reads levels written as COMPOSITION:INPUT:NESTED.
func lineOf(t fatalf, text string) (line []Level) {
	for i, word := range strings.Fields(text) {
		var composition, input string
		var level Level
		if _, err := fmt.Sscan(strings.ReplaceAll(word, ":", " "), &composition, &input, &level.Nested); err != nil {
			t.Fatalf("%s: %v", word, err)
		}
		level.Composite = parse(t, fmt.Sprintf(`{apiVersion: example.org/v1, kind: App, spec: {input: %q, crossplane: {compositionRef: {name: %s}}},
  metadata: {name: x%d, annotations: {crossplane.io/composition-resource-name: r%[3]d}}}`, input, composition, i))
		line = append(line, level)
	}
	return line
}

func TestNesting(t *testing.T) {
	chain := func(format string, levels int) (text string) {
		for i := range levels {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	for _, c := range []struct {
		line, text string
		reason     cause.Reason
	}{
		{line: "a:x:2000"},
		{line: "a:x:1 b:x:1"},
		{line: "a:x:2000 b:x:50"},
		{line: "a:3:10 a:2:10 a:1:10"},
		{line: "top:x:100 a:2:30 a:1:30"},
		{line: chain("c%d:x:1 ", MaxLevels-1)},
		{chain("c%d:x:1 ", MaxLevels), "more than 15 levels deep below App x0", cause.NestingLimit},
		{"a:x:2000 b:x:51", "more than 100000", cause.NestingLimit},
		{chain("c%d:x:2000 ", 10), "more than 100000", cause.NestingLimit},
		{"a:x:1 a:x:1", "Composition a composes itself, and it has the same spec as App x0", cause.ComposesItself},
		{"top:x:1 a:x:1 b:y:1 a:x:1", "the same spec as App x1", cause.ComposesItself},
		{chain("a:%d:1 ", MaxLevels), "more than 15 levels", cause.ComposesItself},
		{"a:1:2 b:2:300 a:3:2", "Composition a composes itself, and one level could come to more than 1000", cause.ComposesItself},
	} {
		err := CheckNesting(lineOf(t, c.line))
		if cause.Of(err).Reason != c.reason || !strings.Contains(fmt.Sprint(err), c.text) {
			t.Errorf("%s: got %q: %v", c.line, cause.Of(err).Reason, err)
		}
	}
}

func TestACompositionThatComposesItselfStaysSmall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := "", 1
		for level := 1; ; level++ {
			nested := rapid.IntRange(1, 40).Draw(t, "nested")
			if line += fmt.Sprintf("a:%d:%d ", level, nested); CheckNesting(lineOf(t, line)) != nil {
				return
			}
			if width *= nested; width > MaxRecursiveSpread || level+1 > MaxLevels {
				t.Fatalf("%s makes %d on level %d", line, width, level+1)
			}
		}
	})
}
