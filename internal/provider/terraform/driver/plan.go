package driver

import (
	"context"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/internal/provider/terraform/compare"
	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A plan is how to get a resource from where it is to where its spec asks.
type plan struct {
	plugin.Plan
	prior   plugin.Object
	config  cty.Value
	changes []compare.Change
	// kept holds the arguments that the spec leaves out, and that were taken from the resource to keep them as they are.
	kept tfschema.Values
}

// plan asks the provider at most twice. To Terraform, an argument that is left out is to be removed, but a
// spec that never had it asks for nothing. So whatever the first plan would do to those, the second undoes.
func (s *session) plan(ctx context.Context, prior plugin.Object) (plan, error) {
	state, arguments := s.see(prior), runtime.DeepCopyJSON(s.Arguments)
	p := plan{prior: prior, kept: s.requiredFrom(state)}
	for name, value := range p.kept {
		arguments[name] = value
	}
	s.countWriteOnly(arguments, state)
	if err := s.ask(ctx, &p, arguments, true); err != nil || !prior.Exists() {
		return p, err
	}

	again, defaults := false, prior.State.AsValueMap()
	for _, change := range p.changes {
		switch {
		case !s.unasked(change, p.Legacy, arguments, state):
		case change.From != nil:
			value := argumentsIn(change.Field, change.From)
			if put(arguments, change.Path, value); len(change.Path) == 1 {
				p.kept[change.Field.Name] = value
			}
			again = true
		case len(change.Path) == 1 && p.config.GetAttr(change.Field.Name).IsNull() && !compare.HasUnknown(change.To):
			// An import leaves out what only the provider keeps, and a deletion would miss such a default.
			defaults[change.Field.Name], again = p.State.GetAttr(change.Field.Name), true
		}
	}
	if !again {
		return p, nil
	}
	p.prior.State = cty.ObjectVal(defaults)
	if err := s.ask(ctx, &p, arguments, false); err != nil {
		return p, err
	}
	if len(p.kept) > 0 && s.client.Validate(ctx, s.Type, p.config) != nil {
		p.kept = nil // In the spec, they would be refused from then on.
	}
	return p, nil
}

func (s *session) ask(ctx context.Context, p *plan, arguments tfschema.Values, validate bool) (err error) {
	if p.config, err = s.configOf(ctx, arguments); err != nil {
		return err
	}
	if validate {
		if err := s.client.Validate(ctx, s.Type, p.config); err != nil {
			return err
		}
	}
	if p.Plan, err = s.client.Plan(ctx, s.Type, p.prior, p.config); err != nil || !p.prior.Exists() {
		return err
	}
	p.changes = compare.Plan{
		Prior: tfschema.PlainObject(p.prior.State), Config: tfschema.PlainObject(p.config), Planned: s.see(p.Object),
		Replace: p.Replace, Legacy: p.Legacy, Edited: s.edited(),
	}.Changes(s.Type.Schema.Block)
	return nil
}

func (s *session) configOf(ctx context.Context, arguments tfschema.Values) (cty.Value, error) {
	if s.Rules.Prepare != nil {
		arguments = runtime.DeepCopyJSON(arguments)
		if err := s.Rules.Prepare(ctx, s.Call, arguments); err != nil {
			return cty.NilVal, err
		}
	}
	return s.Type.Schema.Block.Value(arguments)
}

// requiredFrom returns the required arguments that the spec leaves out, as after an import or with initProvider.
func (s *session) requiredFrom(state tfschema.Values) tfschema.Values {
	found := tfschema.Values{}
	for _, f := range s.Type.Schema.Block.Fields {
		if f.Required && s.Arguments[f.Name] == nil && state[f.Name] != nil {
			found[f.Name] = argumentsIn(f, state[f.Name])
		}
	}
	return found
}

// formerly returns the arguments as they were last applied, which is none for a resource that was just adopted.
func (s *session) formerly() tfschema.Values {
	if s.Applied == nil {
		return nil
	}
	return s.Layout.Recall(*s.Applied)
}

func (s *session) edited() map[string]bool {
	edited := map[string]bool{}
	if before := s.formerly(); before != nil {
		for name, value := range s.Layout.Recall(s.Parameters) {
			edited[name] = !reflect.DeepEqual(value, before[name])
		}
	}
	return edited
}

// unasked reports whether a change is to an argument that the spec neither has nor had.
func (s *session) unasked(change compare.Change, legacy bool, arguments, state tfschema.Values) bool {
	// In the older SDK, a computed argument changes only because the provider derives it from others.
	if !change.Field.IsArgument() || change.Field.Computed && legacy || change.Path.In(arguments) != nil || change.Path.In(s.formerly()) != nil {
		return false
	}
	for i := range change.Path {
		if items, _ := change.Path[:i].In(state).([]any); len(items) > 1 && s.edited()[change.Path[0].(string)] {
			return false // After an edit, the item in that position may be another one.
		}
	}
	return true
}

// argumentsIn strips a field's value of what only the provider may set.
func argumentsIn(f *tfschema.Field, value any) any {
	if f.Nested == nil || value == nil {
		return value
	}
	object := func(item any) any {
		values, _ := item.(tfschema.Values)
		kept := tfschema.Values{}
		for name, part := range values {
			if child := f.Nested.Field(name); child.IsArgument() {
				kept[name] = argumentsIn(child, part)
			}
		}
		return kept
	}
	if f.Nesting == tfschema.Single || f.Nesting == tfschema.Group {
		return object(value)
	}
	return tfschema.Each(value, object)
}

func put(values tfschema.Values, path tfschema.Path, value any) {
	last := len(path) - 1
	parent, _ := path[:last].In(values).(tfschema.Values)
	if name, isName := path[last].(string); isName && parent != nil {
		parent[name] = value
	}
}

// unsent lists the write-only inputs whose values the resource has not been given. No plan can show them.
func (s *session) unsent() []string {
	var paths []string
	for path, secret := range s.Secrets {
		if !secret.Applied && s.Layout.IsWriteOnly(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// countWriteOnly keeps the …_version by which a provider is told to send a write-only value again, unless the spec does.
func (s *session) countWriteOnly(arguments, state tfschema.Values) {
	block := s.Type.Schema.Block
	for _, f := range block.Fields {
		if !f.WriteOnly || arguments[f.Name] == nil {
			continue
		}
		counter := block.Field(f.Name + "_version")
		if counter == nil || !counter.IsArgument() || counter.ValueType() != cty.Number || s.Arguments[counter.Name] != nil {
			continue
		}
		version, _ := state[counter.Name].(int64)
		if version == 0 || slices.Contains(s.unsent(), s.Layout.Name(tfschema.Path{f.Name})) {
			version++
		}
		arguments[counter.Name] = version
	}
}
