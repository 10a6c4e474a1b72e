// Package compare finds what a provider's plan would really change.
//
// A plan is full of differences that mean nothing: null against empty, the order of a set, the spacing
// of JSON, and computed values that are merely not known yet. Acting on those would never end.
package compare

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Plan is a provider's answer to a configuration, in plain values.
type Plan struct {
	Prior, Config, Planned tfschema.Values
	// Replace lists the paths whose change needs a new resource, whether or not they change.
	Replace []tfschema.Path
	// Legacy is set if the provider cannot tell null from false or zero either.
	Legacy bool
	// Edited holds the top-level arguments that the user has just changed. Even their spacing counts.
	Edited map[string]bool
}

// A Change is one field that differs.
type Change struct {
	Path     tfschema.Path
	Field    *tfschema.Field
	From, To any
	Replaces bool
}

// Changes returns the real differences between the prior and the planned state.
func (p Plan) Changes(block *tfschema.Block) []Change {
	changes := p.within(block, nil)
	var undecided []Change
	cosmetic := false
	for _, path := range p.Replace {
		change, kind, found := p.at(block, path)
		switch {
		case !found || change.Field.Name == "id" && !change.Field.Required || reflect.DeepEqual(change.From, change.To):
		case !(rules{legacy: p.Legacy, json: true}).same(change.From, change.To, kind) || HasUnknown(change.Path.In(p.Config)):
			changes = markReplacing(changes, change)
		case change.To == external.Unknown:
			undecided = append(undecided, change)
		default:
			cosmetic = true
		}
	}
	if !cosmetic && !slices.ContainsFunc(changes, func(c Change) bool { return c.Replaces }) {
		// Nothing that was asked for explains it, so the provider itself wants a new one, as for an expired certificate.
		changes = append(changes, undecided...)
	}
	// What the provider derives from other fields need not be named beside them.
	asked := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return !c.Replaces && c.Field.Computed && c.Path.In(p.Config) == nil && (p.Legacy || !c.Field.IsArgument())
	})
	if len(asked) > 0 {
		return asked
	}
	return changes
}

func (p Plan) within(block *tfschema.Block, parent tfschema.Path) (changes []Change) {
	for _, f := range block.Fields {
		path := parent.With(f.Name)
		from, asked, to := path.In(p.Prior), path.In(p.Config), path.In(p.Planned)
		if f.WriteOnly || reflect.DeepEqual(from, to) {
			continue
		}
		if items, aligned := alignedItems(f, path, from, asked, to); aligned {
			for _, item := range items {
				changes = append(changes, p.within(f.Nested, item)...)
			}
		} else if HasUnknown(asked) || !(rules{legacy: p.Legacy, json: !p.Edited[path[0].(string)]}).same(from, to, f.ValueType()) {
			changes = append(changes, Change{Path: path, Field: f, From: from, To: to})
		}
	}
	return changes
}

// alignedItems returns the paths of a field's objects, if each has its counterpart in all the values.
func alignedItems(f *tfschema.Field, path tfschema.Path, values ...any) (items []tfschema.Path, aligned bool) {
	first, _ := values[0].([]any)
	for _, value := range values {
		list, _ := value.([]any)
		_, isObject := value.(tfschema.Values)
		switch {
		case f.IsSecret():
			return nil, false
		case (f.Nesting == tfschema.Single || f.Nesting == tfschema.Group) && isObject:
		case f.Nesting == tfschema.List && len(list) == len(first) && len(list) > 0:
		default:
			return nil, false
		}
	}
	for i := range first {
		items = append(items, path.With(i))
	}
	if len(items) == 0 {
		items = append(items, path)
	}
	return items, true
}

// at describes a replacement at a path, which is cut short where it enters a set or a secret.
func (p Plan) at(block *tfschema.Block, path tfschema.Path) (change Change, kind cty.Type, found bool) {
	for _, step := range path {
		name, isName := step.(string)
		switch {
		case found && (kind.IsSetType() || change.Field.IsSecret()):
		case isName && block != nil && block.Field(name) != nil:
			change.Field, found = block.Field(name), true
			change.Path, block, kind = change.Path.With(step), change.Field.Nested, change.Field.ValueType()
		case found:
			change.Path, kind = change.Path.With(step), partOf(kind, name)
		}
	}
	change.From, change.To, change.Replaces = change.Path.In(p.Prior), change.Path.In(p.Planned), true
	return change, kind, found
}

func markReplacing(changes []Change, replacing Change) []Change {
	covered := false
	for i, change := range changes {
		if shared := min(len(change.Path), len(replacing.Path)); slices.Equal(change.Path[:shared], replacing.Path[:shared]) {
			changes[i].Replaces, covered = true, true
		}
	}
	if covered {
		return changes
	}
	return append(changes, replacing)
}

func partOf(kind cty.Type, name string) cty.Type {
	switch {
	case kind.IsCollectionType():
		return kind.ElementType()
	case kind.IsObjectType() && kind.HasAttribute(name):
		return kind.AttributeType(name)
	}
	return cty.DynamicPseudoType
}

// HasUnknown reports whether any part of a plain value is not known yet.
func HasUnknown(value any) bool {
	items, _ := value.([]any)
	entries, _ := value.(map[string]any)
	for _, entry := range entries {
		if HasUnknown(entry) {
			return true
		}
	}
	return value == external.Unknown || slices.ContainsFunc(items, HasUnknown)
}

// rules say which differences do not count.
type rules struct{ legacy, json bool }

func (r rules) same(from, to any, kind cty.Type) bool {
	switch {
	case to == external.Unknown:
		return true
	case from == nil || to == nil:
		return r.blank(from, kind) && r.blank(to, kind)
	}
	switch from := from.(type) {
	case []any:
		to, isList := to.([]any)
		return isList && r.sameItems(from, to, kind)
	case map[string]any:
		to, isObject := to.(map[string]any)
		return isObject && r.sameEntries(from, to, kind)
	case string:
		to, isString := to.(string)
		return isString && (from == to || r.json && sameJSON(from, to))
	}
	return from == to
}

// blank is false for an empty object, since a block can mean something by being there.
func (r rules) blank(value any, kind cty.Type) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0 && kind.IsMapType()
	}
	return value == nil || value == "" || r.legacy && (value == false || value == int64(0))
}

func (r rules) sameItems(from, to []any, kind cty.Type) bool {
	same := func(a, b any) bool { return r.same(a, b, partOf(kind, "")) }
	if !kind.IsSetType() || len(from) != len(to) {
		return slices.EqualFunc(from, to, same)
	}
	// An item with unknown parts may match several, so the others choose first.
	vague := func(item any) int {
		if HasUnknown(item) {
			return 1
		}
		return 0
	}
	unmatched := slices.Clone(from)
	for _, item := range slices.SortedStableFunc(slices.Values(to), func(a, b any) int { return cmp.Compare(vague(a), vague(b)) }) {
		at := slices.IndexFunc(unmatched, func(candidate any) bool { return same(candidate, item) })
		if at < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	return true
}

func (r rules) sameEntries(from, to map[string]any, kind cty.Type) bool {
	for _, side := range []map[string]any{from, to} {
		for name := range side {
			// A map's key with an empty value, such as a tag, is still there.
			lone := !kind.IsObjectType() && (from[name] == nil || to[name] == nil) && to[name] != external.Unknown
			if lone || !r.same(from[name], to[name], partOf(kind, name)) {
				return false
			}
		}
	}
	return true
}

func sameJSON(a, b string) bool {
	parse := func(text string) (value any) {
		if text = strings.TrimSpace(text); text != "" && strings.ContainsRune("{[", rune(text[0])) && json.Valid([]byte(text)) {
			parser := json.NewDecoder(strings.NewReader(text))
			parser.UseNumber()
			_ = parser.Decode(&value) // It is valid.
		}
		return value
	}
	parsed := parse(a)
	return parsed != nil && reflect.DeepEqual(parsed, parse(b))
}
