// Package show prints a plan for people: Text for a terminal, and Markdown for a pull request.
//
// Both group identical changes and put the destructive ones first. Whatever users wrote stays text.
package show

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

const (
	bold  = "\x1b[1m"
	reset = "\x1b[0m"
)

var colours = map[byte]string{'+': "\x1b[32m", '-': "\x1b[31m", '~': "\x1b[33m", '!': "\x1b[35m"}

// Text writes a plan, with ANSI colours if asked.
func Text(out io.Writer, plan *api.Plan, coloured bool) error {
	var text strings.Builder
	write := func(style, content string) {
		if coloured && style != "" {
			content = style + content + reset
		}
		text.WriteString(content + "\n")
	}
	for _, s := range layout(plan) {
		write(bold, s.title)
		write("", "")
		for _, l := range s.lines {
			style := colours[l.sign]
			if l.depth == 0 && style != "" {
				style += bold
			}
			write(style, strings.TrimRight(strings.Repeat("    ", l.depth)+string(l.sign)+" "+Printable(l.text), " "))
		}
		write("", "")
	}
	for _, sentence := range summary(plan) {
		write(bold, sentence)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// Markdown writes a plan with all that users wrote inside code blocks, which nothing in it can end.
func Markdown(out io.Writer, plan *api.Plan) error {
	var text strings.Builder
	fmt.Fprintf(&text, "### Monoplane plan\n\n%s\n", strings.Join(summary(plan), " "))
	for _, s := range layout(plan) {
		var block strings.Builder
		for _, l := range s.lines {
			sign := string(l.sign)
			if sign == "~" {
				sign = "!" // A diff's sign for a change.
			}
			block.WriteString(strings.TrimRight(sign+" "+strings.Repeat("    ", l.depth)+Printable(l.text), " ") + "\n")
		}
		fence := "```"
		for strings.Contains(block.String(), fence) {
			fence += fence
		}
		fmt.Fprintf(&text, "\n#### %s\n\n%sdiff\n%s%s\n", s.title, fence, &block, fence)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// Printable escapes what would end a line or steer a terminal.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\t' {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}
