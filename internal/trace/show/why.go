package show

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/monoplane/monoplane/internal/trace"
)

// othersShown is how many further causes, and how many unread objects, are named.
const othersShown = 3

// Diagnosis prints the root cause and the next step, in a few lines.
func Diagnosis(out io.Writer, d trace.Diagnosis) error {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "  %-8s %s\n", label+":", oneLine(value)) }
	fmt.Fprintf(&text, "%s is %s.\n", oneLine(d.Object.String()), strings.ToLower(string(d.State)))
	if len(d.Causes) > 0 {
		root := d.Causes[0]
		line("Cause", fmt.Sprintf("%s (%s)", root.Summary, root.Reason))
		if len(root.Path) > 1 {
			var names []string
			for _, step := range root.Path[1:] {
				names = append(names, step.String())
			}
			line("Through", strings.Join(names, " → "))
		}
		if root.Message != "" {
			line("Message", root.Message)
		}
		line("Next", root.Next)
		some(d.Causes[1:], func(f trace.Finding) string { return fmt.Sprintf("%s (%s)", f.Summary, f.Reason) }, "Also", line)
	}
	some(d.Unread, func(u trace.Unread) string {
		if u.Forbidden {
			return u.Object.String() + ", which you may not read"
		}
		return u.Object.String() + ": " + u.Message
	}, "Unseen", line)
	if d.Truncated {
		line("Unseen", fmt.Sprintf("what is past %d objects or %d levels", trace.MaxObjects, trace.MaxDepth))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func some[T any](items []T, describe func(T) string, label string, line func(label, value string)) {
	for _, item := range items[:min(len(items), othersShown)] {
		line(label, describe(item))
	}
	if more := len(items) - othersShown; more > 0 {
		line(label, fmt.Sprintf("%d more, which -o json lists", more))
	}
}

// A List is the JSON of the trees of a whole kind.
type List struct {
	Items []*trace.Node `json:"items"`
}

// JSON prints a value with every unprintable character escaped, also those that JSON lets through.
func JSON[T *trace.Node | List | trace.Diagnosis](out io.Writer, value T) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if unicode.IsPrint(r) || r == '\n' {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := safe.WriteTo(out)
	return err
}
