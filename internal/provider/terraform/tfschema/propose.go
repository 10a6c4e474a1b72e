package tfschema

import "github.com/zclconf/go-cty/cty"

// Propose returns the state that a plan starts from: the configuration, with the prior values of what
// the provider computes, and without what is write-only.
func (b *Block) Propose(prior, config cty.Value) cty.Value {
	if config.IsNull() || !config.IsKnown() {
		return config
	}
	fields := make(map[string]cty.Value, len(b.Fields))
	for _, f := range b.Fields {
		asked := config.GetAttr(f.Name)
		before := cty.NullVal(asked.Type())
		if !prior.IsNull() {
			before = prior.GetAttr(f.Name)
		}
		fields[f.Name] = f.propose(before, asked)
	}
	return cty.ObjectVal(fields)
}

func (f *Field) propose(prior, config cty.Value) cty.Value {
	switch {
	case f.WriteOnly:
		return cty.NullVal(f.ValueType())
	case config.IsNull() && f.Computed:
		return prior
	case f.Nested == nil, config.IsNull(), !config.IsKnown():
		return config
	case f.Nesting == Single || f.Nesting == Group:
		return f.Nested.Propose(prior, config)
	case config.LengthInt() == 0:
		return config
	case f.Nesting == Map:
		return f.proposeMap(prior, config)
	}
	var before []cty.Value
	if !prior.IsNull() {
		before = prior.AsValueSlice()
	}
	items := config.AsValueSlice()
	for i, item := range items {
		var counterpart cty.Value
		if f.Nesting == Set {
			counterpart = f.Nested.take(before, item)
		} else if i < len(before) {
			counterpart = before[i]
		}
		items[i] = f.Nested.Propose(counterpart, item)
	}
	switch {
	case f.Nesting == Set && cty.CanSetVal(items):
		return cty.SetVal(items)
	case config.Type().IsListType() && cty.CanListVal(items):
		return cty.ListVal(items)
	}
	return cty.TupleVal(items)
}

func (f *Field) proposeMap(prior, config cty.Value) cty.Value {
	var before map[string]cty.Value
	if !prior.IsNull() {
		before = prior.AsValueMap()
	}
	items := config.AsValueMap()
	for key, item := range items {
		items[key] = f.Nested.Propose(before[key], item)
	}
	if config.Type().IsMapType() && cty.CanMapVal(items) {
		return cty.MapVal(items)
	}
	return cty.ObjectVal(items)
}

// take removes from a set's prior items the one that a configured item stands for: the one that it would leave as it is.
func (b *Block) take(prior []cty.Value, config cty.Value) cty.Value {
	for i, item := range prior {
		if !item.IsNull() && b.Propose(item, config).RawEquals(item) {
			prior[i] = cty.NilVal
			return item
		}
	}
	return cty.NilVal
}
