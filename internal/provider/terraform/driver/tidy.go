package driver

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// mostTrials bounds the plans that are spent on finding one resource's defaults.
const mostTrials = 300

// A tidying looks for the fewest arguments that ask for a resource as it is. No schema has the defaults, so it asks the
// provider for a plan without each argument in turn.
type tidying struct {
	*session
	live      plugin.Object
	arguments tfschema.Values
	// base is the plan that no removal may make longer.
	base   plan
	trials int
}

func (s *session) tidy(ctx context.Context, live plugin.Object) (tfschema.Values, error) {
	block, state := s.Type.Schema.Block, s.see(live)
	spec, values := s.Layout.Manifest(s.settings(block, state))
	arguments, err := s.Layout.Decode(spec, values)
	if err != nil {
		return nil, err
	}
	for _, f := range block.Fields {
		text, _ := arguments[f.Name].(string)
		switch {
		case f.Required && f.IsSecret() && isEmpty(arguments[f.Name]):
			arguments[f.Name] = external.Unknown
		case strings.HasSuffix(f.Name, "_wo_version"), f.Computed && !f.IsSecret() && slices.Contains(slices.Collect(maps.Values(values)), text):
			delete(arguments, f.Name) // It goes with a value that no state has, or it repeats a secret.
		}
	}
	if naming := s.Rules.Naming; naming.ByUser && naming.Argument != "" {
		arguments[naming.Argument] = s.ExternalName
	}
	t := &tidying{session: s, live: live, arguments: arguments, base: plan{prior: live}}
	t.dropConflicts(ctx)
	if err := t.restore(ctx); err != nil {
		return nil, err
	}
	t.dropDefaults(ctx, block, arguments, nil)
	return arguments, ctx.Err()
}

func isEmpty(value any) bool {
	items, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	return value == nil || value == "" || isList && len(items) == 0 || isMap && len(entries) == 0
}

func isZero(value any) bool { return isEmpty(value) || value == false || value == int64(0) }

// settings returns the arguments in a state that look as if somebody had set them.
func (s *session) settings(block *tfschema.Block, object any) tfschema.Values {
	values, _ := object.(tfschema.Values)
	kept := tfschema.Values{}
	for name, value := range values {
		f := block.Field(name)
		switch {
		case f == nil || !f.IsArgument() || value == nil:
		case !f.Required && isZero(value):
		case f.Computed && (f.Deprecated || !f.IsSecret() && s.Rules.Usual != nil && s.Rules.Usual(name, fmt.Sprint(value))):
		case f.IsBlock && !f.Required && (f.Deprecated || block == s.Type.Schema.Block && slices.Contains(s.NoLateInit, name)):
			// No schema says whether a block is computed. Such a one mirrors other resources, or is restored.
		case f.Nested == nil:
			kept[name] = value
		case f.Nesting == tfschema.Single || f.Nesting == tfschema.Group:
			kept[name] = s.settings(f.Nested, value)
		default:
			kept[name] = tfschema.Each(value, func(item any) any { return s.settings(f.Nested, item) })
		}
	}
	return kept
}

func (t *tidying) complaints(ctx context.Context) int {
	config, err := t.configOf(ctx, t.arguments)
	if err == nil {
		err = t.client.Validate(ctx, t.Type, config)
	}
	var diagnostics plugin.Diagnostics
	errors.As(err, &diagnostics)
	return len(diagnostics)
}

// needed reports whether a top-level argument says which resource is meant.
func (t *tidying) needed(name string) bool {
	return t.Rules.Naming.ByUser && name == t.Rules.Naming.Argument || slices.Contains(t.Rules.Required, layout.Camel(name))
}

// dropConflicts removes what a state has and a config may not, such as a zone's id beside its name.
func (t *tidying) dropConflicts(ctx context.Context) {
	left := t.complaints(ctx)
	for _, computed := range []bool{true, false} {
		for _, f := range slices.Backward(t.Type.Schema.Block.Fields) {
			value := t.arguments[f.Name]
			if left == 0 || value == nil || f.Required || f.IsSecret() || t.needed(f.Name) || f.Computed != computed {
				continue
			}
			delete(t.arguments, f.Name)
			if fewer := t.complaints(ctx); fewer < left {
				left = fewer
			} else {
				t.arguments[f.Name] = value
			}
		}
	}
}

// restore puts back the zeros that are not defaults.
func (t *tidying) restore(ctx context.Context) error {
	if err := t.ask(ctx, &t.base, t.arguments, false); err != nil || len(t.base.changes) == 0 {
		return err
	}
	for _, change := range t.base.changes {
		if change.Field.IsArgument() && change.From != nil && (!change.Field.Computed || !t.base.Legacy) && !strings.HasSuffix(change.Field.Name, "_wo_version") {
			put(t.arguments, change.Path, argumentsIn(change.Field, change.From))
		}
	}
	t.dropConflicts(ctx)
	return t.ask(ctx, &t.base, t.arguments, false)
}

func (t *tidying) dropDefaults(ctx context.Context, block *tfschema.Block, object any, parent tfschema.Path) {
	values, _ := object.(tfschema.Values)
	for _, f := range block.Fields {
		value, has := values[f.Name]
		path, hollow := parent.With(f.Name), true
		if !has || len(parent) == 0 && t.needed(f.Name) {
			continue
		}
		if f.Nested != nil && !f.IsSecret() {
			for at, item := range objectsOf(f, path, value) {
				t.dropDefaults(ctx, f.Nested, item, at)
				fields, _ := item.(tfschema.Values)
				hollow = hollow && !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(value any) bool { return !isZero(value) })
			}
		}
		delete(values, f.Name)
		if value != nil && (f.Required || !hollow || !t.isDefault(ctx, f, path, value)) {
			values[f.Name] = value
		}
	}
}

// objectsOf yields the objects in a nested field's value, with their paths.
func objectsOf(f *tfschema.Field, path tfschema.Path, value any) iter.Seq2[tfschema.Path, any] {
	return func(yield func(tfschema.Path, any) bool) {
		items, _ := value.([]any)
		for i, item := range items {
			if !yield(path.With(i), item) {
				return
			}
		}
		entries, isObject := value.(map[string]any)
		if isObject && f.Nesting != tfschema.Map {
			yield(path, value)
			return
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !yield(path.With(tfschema.Key(key)), entries[key]) {
				return
			}
		}
	}
}

// isDefault reports whether an argument that has just been removed is not missed.
func (t *tidying) isDefault(ctx context.Context, f *tfschema.Field, path tfschema.Path, value any) bool {
	// Any computed value stays as it is when it is left out. It is a default only if a new resource would get it too.
	chosen := f.Computed && f.Nested == nil && !isEmpty(value)
	if t.trials++; t.trials > mostTrials || f.IsSecret() && !isEmpty(value) || chosen && t.base.Legacy {
		return false
	}
	without := plan{prior: t.live}
	if t.ask(ctx, &without, t.arguments, true) != nil || len(without.changes) > len(t.base.changes) {
		return false
	}
	var fresh plan
	return !chosen || t.ask(ctx, &fresh, t.arguments, false) == nil && reflect.DeepEqual(path.In(t.see(fresh.Object)), value)
}
