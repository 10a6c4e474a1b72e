package compare_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/compare"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func TestChanges(t *testing.T) {
	argument := func(name string, kind cty.Type) *tfschema.Field {
		return &tfschema.Field{Name: name, Type: &kind, Optional: true}
	}
	computed := func(name string) *tfschema.Field {
		return &tfschema.Field{Name: name, Type: &cty.String, Computed: true}
	}
	item := &tfschema.Block{Fields: []*tfschema.Field{computed("id"), argument("port", cty.Number), argument("zone", cty.String)}}
	block := &tfschema.Block{Fields: []*tfschema.Field{
		computed("id"), computed("due"), argument("on", cty.Bool), argument("policy", cty.String), argument("zone", cty.String),
		argument("tags", cty.Map(cty.String)), argument("order", cty.List(cty.String)), argument("names", cty.Set(cty.String)),
		{Name: "disk", Nested: item, Nesting: tfschema.List, IsBlock: true, Optional: true},
		{Name: "rule", Nested: item, Nesting: tfschema.Set, IsBlock: true, Optional: true},
	}}
	block.Sort()
	parse := func(text string, unknown any) (values tfschema.Values) {
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &values); err != nil {
			t.Fatal(err)
		}
		var fill func(any) any
		fill = func(value any) any {
			if value == "later" {
				return unknown
			}
			return tfschema.Each(value, fill)
		}
		return fill(values).(tfschema.Values)
	}
	type paths = []tfschema.Path
	// A replacing change has a "!".
	for name, test := range map[string]struct {
		prior, planned, want string
		plan                 compare.Plan
	}{
		"null against empty":         {prior: "zone: '', names: []", planned: "tags: {}, order: []"},
		"null against false":         {planned: "'on': false", want: "on"},
		"the same in the older SDK":  {planned: "'on': false", plan: compare.Plan{Legacy: true}},
		"order":                      {prior: "names: [a, b], order: [a, b]", planned: "names: [b, a], order: [b, a]", want: "order"},
		"spacing of JSON":            {prior: `policy: '{"a": 1, "b": 2}'`, planned: `policy: '{"b":2,"a":1}'`},
		"spacing that was edited":    {prior: `policy: '{"a": 1}'`, planned: `policy: '{"a":1}'`, plan: compare.Plan{Edited: map[string]bool{"policy": true}}, want: "policy"},
		"a long number in JSON":      {prior: `policy: '[9007199254740993]'`, planned: `policy: '[9007199254740992]'`, want: "policy"},
		"a tag with no value":        {prior: "tags: {a: b}", planned: "tags: {a: b, c: ''}", want: "tags"},
		"an empty block":             {planned: "disk: [{}]", want: "disk"},
		"computed values":            {prior: "id: a, rule: [{id: a, port: 1}, {id: b, port: 2}]", planned: "id: later, rule: [{id: later, port: 2}, {id: later, port: 1}]"},
		"an item of a set":           {prior: "rule: [{id: a, port: 1}]", planned: "rule: [{id: later, port: 2}]", plan: compare.Plan{Replace: paths{{"rule", "port"}}}, want: "rule!"},
		"replace paths that stay":    {prior: "id: a, zone: a, policy: a", planned: "id: later, zone: a, policy: b", plan: compare.Plan{Replace: paths{{"id"}, {"zone"}}}, want: "policy"},
		"within a block":             {prior: "disk: [{port: 1, zone: a}]", planned: "disk: [{port: 2, zone: b}]", plan: compare.Plan{Replace: paths{{"disk", 0, "zone"}}}, want: "disk[0].port disk[0].zone!"},
		"one key of a map":           {prior: "tags: {a: b}", planned: "tags: {}", plan: compare.Plan{Replace: paths{{"tags", tfschema.Key("a")}}}, want: "tags!"},
		"the provider's own wish":    {prior: "due: 'no'", planned: "due: later", plan: compare.Plan{Replace: paths{{"due"}}}, want: "due!"},
		"no replacement for spacing": {prior: "due: 'no', policy: '[ 1 ]'", planned: "due: later, policy: '[1]'", plan: compare.Plan{Replace: paths{{"due"}, {"policy"}}}},
		"derived values go unnamed":  {prior: "due: a, zone: a", planned: "due: b, zone: b", plan: compare.Plan{Config: tfschema.Values{"zone": "b"}}, want: "zone"},
		"an input that is not known": {prior: "zone: a", planned: "zone: later", plan: compare.Plan{Config: tfschema.Values{"zone": external.Unknown}, Replace: paths{{"zone"}}}, want: "zone!"},
	} {
		plan := test.plan
		if plan.Prior, plan.Planned = parse(test.prior, nil), parse(test.planned, external.Unknown); plan.Config == nil {
			plan.Config = parse(test.planned, nil)
		}
		var got []string
		for _, change := range plan.Changes(block) {
			got = append(got, change.Path.String()+map[bool]string{true: "!"}[change.Replaces])
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
