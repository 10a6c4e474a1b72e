package show

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
)

const (
	width = 100
	// contextLines are shown around the lines of a text that change.
	contextLines = 2
)

// A line starts with a sign as in a diff: + - ~ ! or a space.
type line struct {
	sign  byte
	depth int
	text  string
}

type section struct {
	title string
	lines []line
}

var signs = map[api.Action]byte{api.Create: '+', api.Delete: '-', api.Replace: '!', api.Update: '~', api.Adopt: '~', api.Orphan: '~', api.None: '~'}

// definitions are the kinds whose fields, when one is new, would only repeat a long file.
var definitions = []string{"CompositeResourceDefinition", "CustomResourceDefinition", "Composition"}

func layout(plan *api.Plan) []section {
	destructive, others := section{title: "Destructive changes"}, section{title: "Changes"}
	for _, g := range grouped(plan.Changes) {
		into := &others
		if g.Destructive() {
			into, others.title = &destructive, "Other changes"
		}
		if len(into.lines) > 0 {
			into.lines = append(into.lines, line{sign: ' '})
		}
		into.lines = append(into.lines, g.lines()...)
	}
	sections := []section{destructive, others, {"Warnings", messageLines(' ', plan.Warnings)}, {"Errors", messageLines('-', plan.Errors)}}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.lines) == 0 })
}

func (g *group) lines() []line {
	action, sign := g.Action, signs[g.Action]
	if g.External != nil && (action == api.None || g.External.Action == api.Replace) {
		action, sign = g.External.Action, signs[g.External.Action]
	}
	lines := []line{{sign, 0, fmt.Sprintf("%s %s", action, g.Object)}}
	if len(g.members) > 1 {
		lines[0].text = fmt.Sprintf("%s %d × %s", action, len(g.members), api.Object{Kind: g.Object.Kind, ResourceName: g.Object.ResourceName})
		lines = append(lines, g.memberLines()...)
	} else if len(g.Owners) > 0 {
		lines = append(lines, line{' ', 1, g.place()})
	}
	for _, field := range g.Fields {
		if !g.repeatsExternal(field) && (g.Action != api.Create || !slices.Contains(definitions, g.Object.Kind)) {
			lines = append(lines, fieldLines(1, field, g.Action == api.Create)...)
		}
	}
	if e := g.External; e != nil {
		what := "the external resource"
		if len(g.members) > 1 {
			what = "each external resource"
		} else if e.Identity != "" {
			what += ", " + e.Identity
		}
		lines = append(lines, line{signs[e.Action], 1, fmt.Sprintf("%s %s", e.Action, what)})
		for _, field := range e.Fields {
			lines = append(lines, fieldLines(2, field, e.Action == api.Create)...)
		}
		if e.Waits != "" {
			lines = append(lines, line{'!', 2, "waits for consent: " + e.Waits})
		}
	}
	for _, note := range g.Notes {
		lines = append(lines, line{' ', 1, "note: " + note})
	}
	return lines
}

func (g *group) place() string {
	var owners []string
	for _, owner := range g.Owners {
		owners = append(owners, owner.String())
	}
	if g.Object.Name != "" && g.Object.ResourceName != "" {
		return fmt.Sprintf("resource %q of %s", g.Object.ResourceName, strings.Join(owners, " › "))
	}
	return "of " + strings.Join(owners, " › ")
}

func (g *group) memberLines() []line {
	var names []string
	for _, member := range g.members {
		names = append(names, strings.TrimPrefix(member.Root().String(), member.Root().Kind+" "))
	}
	if len(g.Owners) == 0 {
		return wrapped(' ', 1, "namely", names)
	}
	return wrapped(' ', 1, "of "+g.Root().Kind, names)
}

func wrapped(sign byte, depth int, start string, names []string) []line {
	lines := []line{{sign, depth, start}}
	for i, name := range names {
		if i < len(names)-1 {
			name += ","
		}
		if last := &lines[len(lines)-1]; i > 0 && len(last.text)+len(name) > width {
			lines = append(lines, line{sign, depth + 1, name})
		} else {
			last.text += " " + name
		}
	}
	return lines
}

func (g *group) repeatsExternal(field api.Field) bool {
	path, isParameter := strings.CutPrefix(field.Path, "spec.forProvider.")
	return isParameter && g.External != nil && slices.ContainsFunc(g.External.Fields, func(f api.Field) bool {
		return f.Path == path && (field.From == nil || fmt.Sprint(f.From) == fmt.Sprint(field.From))
	})
}

func fieldLines(depth int, field api.Field, isNew bool) []line {
	var remark string
	switch {
	case field.Replaces:
		remark = "  (forces replacement)"
	case field.Destroys != "":
		remark = "  (destroys " + field.Destroys + ")"
	}
	from, _ := field.From.(string)
	to, _ := field.To.(string)
	if !field.Unknown && (field.From == nil || from != "") && (field.To == nil || to != "") && strings.Contains(strings.TrimSpace(from)+strings.TrimSpace(to), "\n") {
		return append([]line{{'~', depth, field.Path + ":" + remark}}, textLines(depth+1, from, to)...)
	}
	sign, value := byte('~'), valueText(field.To)
	switch {
	case field.Unknown:
		value = external.KnownLater
	case field.Sensitive:
		value = "(sensitive)"
	}
	switch {
	case isNew || field.From == nil && !field.Sensitive:
		sign = '+'
	case field.Sensitive:
	case field.To == nil && !field.Unknown:
		sign, value = '-', valueText(field.From)
	default:
		value = valueText(field.From) + " → " + value
	}
	if remark != "" {
		sign = '!'
	}
	return []line{{sign, depth, field.Path + ": " + value + remark}}
}

func valueText(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(text.String())
}

func textLines(depth int, from, to string) (lines []line) {
	split := func(text string) []string { return slices.Collect(strings.Lines(text)) }
	before, after := split(from), split(to)
	add := func(sign byte, texts []string) {
		for _, text := range texts {
			lines = append(lines, line{sign, depth, strings.TrimSuffix(text, "\n")})
		}
	}
	for i, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(contextLines) {
		if i > 0 {
			add(' ', []string{"…"})
		}
		for _, step := range hunk {
			if step.Tag == 'e' {
				add(' ', before[step.I1:step.I2])
				continue
			}
			add('-', before[step.I1:step.I2])
			add('+', after[step.J1:step.J2])
		}
	}
	return lines
}

// messageLines says each text once, with all that it is about.
func messageLines(sign byte, messages []api.Message) (lines []line) {
	var texts []string
	about := map[string][]string{}
	for _, message := range messages {
		if _, seen := about[message.Text]; !seen {
			texts, about[message.Text] = append(texts, message.Text), nil
		}
		if message.Object != nil {
			about[message.Text] = append(about[message.Text], strings.TrimPrefix(message.Source+": "+message.Object.String(), ": "))
		}
	}
	for _, text := range texts {
		if names := about[text]; len(names) == 1 {
			lines = append(lines, line{sign, 0, names[0] + ": " + text})
		} else if lines = append(lines, line{sign, 0, text}); len(names) > 0 {
			lines = append(lines, wrapped(' ', 1, "for", names)...)
		}
	}
	return lines
}

// summary counts the changes in a sentence or two.
func summary(plan *api.Plan) []string {
	count := func(title string, counts map[api.Action]int) string {
		var parts []string
		for _, action := range []api.Action{api.Create, api.Adopt, api.Update, api.Replace, api.Delete, api.Orphan} {
			if counts[action] > 0 {
				parts = append(parts, fmt.Sprintf("%d to %s", counts[action], action))
			}
		}
		return title + ": " + cmp.Or(strings.Join(parts, ", "), "no changes") + "."
	}
	sentences := []string{count("Objects", plan.Summary.Objects), count("External resources", plan.Summary.External)}
	switch {
	case len(plan.Errors) > 0:
		sentences = append(sentences, "The plan has errors, and may be incomplete.")
	case len(plan.Changes) == 0:
		return []string{"No changes."}
	}
	return sentences
}
