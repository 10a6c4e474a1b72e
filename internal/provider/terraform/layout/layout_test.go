package layout_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/compare"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const secretText = "s3cr3t"

func drawType(t *rapid.T, depth int) cty.Type {
	switch choice := rapid.IntRange(0, 2+4*min(depth, 1)).Draw(t, "type"); choice {
	case 0, 1, 2:
		return []cty.Type{cty.String, cty.Number, cty.Bool}[choice]
	case 3, 4, 5:
		return []func(cty.Type) cty.Type{cty.List, cty.Set, cty.Map}[choice-3](drawType(t, depth-1))
	}
	return cty.Object(map[string]cty.Type{"first_part": drawType(t, depth-1), "second": cty.String})
}

func drawBlock(t *rapid.T, depth int, secrets bool) *tfschema.Block {
	block := &tfschema.Block{}
	// The first two would have the same name in the API.
	for _, name := range []string{"a1", "a_1", "ipv6_cidr"}[:rapid.IntRange(0, 3).Draw(t, "fields")] {
		f := &tfschema.Field{Name: name, Optional: true}
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			f.Nested, f.IsBlock = drawBlock(t, depth-1, secrets), rapid.Bool().Draw(t, "block")
			f.Nesting = rapid.SampledFrom([]tfschema.Nesting{tfschema.Single, tfschema.List, tfschema.Set, tfschema.Map}).Draw(t, "nesting")
			f.MaxItems = rapid.Int64Range(0, 1).Draw(t, "max")
		} else {
			f.Type, f.Sensitive = new(drawType(t, 2)), secrets && rapid.Bool().Draw(t, "sensitive")
		}
		block.Fields = append(block.Fields, f)
	}
	return block
}

func drawValue(t *rapid.T, kind cty.Type, nested *tfschema.Block, most int, text *rapid.Generator[string]) any {
	switch {
	case kind == cty.String:
		return text.Draw(t, "string")
	case kind == cty.Bool:
		return rapid.Bool().Draw(t, "bool")
	case kind == cty.Number && rapid.Bool().Draw(t, "whole"):
		return rapid.Int64().Draw(t, "integer")
	case kind == cty.Number:
		return float64(rapid.IntRange(-1000, 1000).Draw(t, "tenths")) + 0.1
	case kind.IsObjectType():
		if nested == nil {
			nested = tfschema.BlockOf(kind)
		}
		values := tfschema.Values{}
		for _, f := range nested.Fields {
			own := text
			if f.Sensitive {
				own = rapid.Just(secretText)
			}
			if rapid.Bool().Draw(t, "set") {
				values[f.Name] = drawValue(t, f.ValueType(), f.Nested, 3-2*int(f.MaxItems), own)
			}
		}
		return values
	}
	items, entries := []any{}, tfschema.Values{}
	for i := range rapid.IntRange(0, most).Draw(t, "items") {
		items = append(items, drawValue(t, kind.ElementType(), nested, 3, text))
		entries[fmt.Sprint("key_", i)] = items[i]
	}
	if kind.IsMapType() {
		return entries
	}
	return items
}

func drawState(t *rapid.T, block *tfschema.Block) cty.Value {
	return must(block.Value(drawValue(t, block.Type(), block, 3, rapid.StringMatching(`[a-c é{}]{0,3}`)).(tfschema.Values)))(t)
}

func must[T any](value T, err error) func(rapid.TB) T {
	return func(t rapid.TB) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func TestStateSurvivesTheWireAndItsPlainForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := drawBlock(t, 2, false)
		state := drawState(t, block)
		received := must(msgpack.Unmarshal(must(msgpack.Marshal(state, block.Type()))(t), block.Type()))(t)
		if again := must(block.Value(tfschema.PlainObject(received)))(t); !again.RawEquals(state) || !block.Propose(state, state).RawEquals(state) {
			t.Fatalf("%#v became %#v", state, again)
		}
	})
}

func TestSpecMadeFromAStateAsksForNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := drawBlock(t, 2, false)
		fields, state := layout.New(block, layout.Options{}), tfschema.PlainObject(drawState(t, block))
		var stored map[string]any
		must(0, kubejson.Unmarshal(must(json.Marshal(fields.Spec(state)))(t), &stored))(t)
		config := tfschema.PlainObject(must(block.Value(must(fields.Decode(stored, nil))(t)))(t))
		// Items of a set that differ only in null against empty become one, and that is a real change.
		if changes := (compare.Plan{Prior: state, Config: config, Planned: config}).Changes(block); len(changes) > 0 && !cmp.Equal(fields.Spec(config), fields.Spec(state)) {
			t.Fatalf("%v became %v", changes[0].From, changes[0].To)
		}
	})
}

func TestSecretsReachOnlyTheConnectionDetails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := drawBlock(t, 2, true)
		fields, state := layout.New(block, layout.Options{}), tfschema.PlainObject(drawState(t, block))
		count := func(value any) int { return strings.Count(fmt.Sprint(value), secretText) }
		if count(fields.Status(state))+count(fields.Spec(state)) > 0 || count(fields.Secrets(state)) != count(state) {
			t.Fatalf("%v has the status %v and the secrets %v", state, fields.Status(state), fields.Secrets(state))
		}
	})
}

func TestDecode(t *testing.T) {
	secret := func(name string, kind cty.Type) *tfschema.Field {
		return &tfschema.Field{Name: name, Type: &kind, Optional: true, Sensitive: true}
	}
	login := &tfschema.Block{Fields: []*tfschema.Field{secret("env", cty.Map(cty.String)), secret("pin", cty.Number), secret("tokens", cty.List(cty.String))}}
	fields := layout.New(&tfschema.Block{Fields: []*tfschema.Field{
		{Name: "arn", Type: &cty.String, Computed: true},
		{Name: "by_name", Nested: login, Nesting: tfschema.Map, Optional: true},
		{Name: "main_login", Nested: login, Nesting: tfschema.List, MaxItems: 1, IsBlock: true, Optional: true},
	}}, layout.Options{Extra: []string{"region"}})
	secrets := map[string]string{
		"mainLogin.envSecretRef": `{"A":"b"}`, "mainLogin.tokensSecretRef[0]": "t", "mainLogin[0].pinSecretRef": "12", "byName[x].pinSecretRef": "not a number",
	}
	for spec, want := range map[string]string{
		`{"region":"r","mainLogin":{"envSecretRef":{},"tokensSecretRef":[{}]}}`: "map[main_login:[map[env:map[A:b] tokens:[t]]]]",
		`{"mainLogin":[{"pinSecretRef":{}}]}`:                                   "map[main_login:[map[pin:12]]]",
		`{"byName":{"x":{"pinSecretRef":{}}}}`:                                  "byName[x].pinSecretRef: the Secret's value must be JSON for a number",
		`{"mainLogin":{"pin":1}}`:                                               "mainLogin.pin: the installed version of the provider has no such field: remove it",
		`{"arn":"a"}`:                                                           "arn: the installed version of the provider has no such field: remove it",
		`{"mainLogin":3}`:                                                       "mainLogin: must be an object",
	} {
		var parsed external.Fields
		must(0, json.Unmarshal([]byte(spec), &parsed))(t)
		values, err := fields.Decode(parsed, secrets)
		if got := fmt.Sprint(values); got != want && fmt.Sprint(err) != want {
			t.Errorf("%s gave %s and %v, want %s", spec, got, err, want)
		}
	}
	if got := fields.SecretInputs()[0]; got.Field != "byName.*.envSecretRef" || got.Form != external.WholeSecret {
		t.Errorf("the first secret input is %+v", got)
	}
}
