package layout

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func TestManifestIsTheReverseOfDecode(t *testing.T) {
	secret := func(name string, kind cty.Type) *tfschema.Field {
		return &tfschema.Field{Name: name, Type: &kind, Optional: true, Sensitive: true}
	}
	inner := &tfschema.Block{Fields: []*tfschema.Field{secret("env", cty.Map(cty.String)), secret("keys", cty.List(cty.String)), secret("pass_word", cty.String)}}
	l := New(&tfschema.Block{Fields: []*tfschema.Field{
		{Name: "list", Nested: inner, Nesting: tfschema.List, Optional: true},
		{Name: "map", Nested: inner, Nesting: tfschema.Map, Optional: true},
		{Name: "one", Nested: inner, Nesting: tfschema.List, MaxItems: 1, Optional: true},
		{Name: "single", Nested: inner, Nesting: tfschema.Single, Optional: true},
	}}, Options{})
	item := func(text string) any {
		return tfschema.Values{"env": map[string]any{"A": "hidden-env-" + text}, "keys": []any{"hidden-key-" + text}, "pass_word": "hidden-" + text}
	}
	arguments := tfschema.Values{"list": []any{item("a"), item("b")}, "map": map[string]any{"k": item("c")}, "one": []any{item("d")}, "single": item("e")}
	spec, secrets := l.Manifest(arguments)
	decoded, err := l.Decode(spec, secrets)
	if diff := cmp.Diff(arguments, decoded); err != nil || diff != "" || strings.Contains(fmt.Sprint(spec), "hidden") {
		t.Errorf("%v, %s in %v", err, diff, spec)
	}
}
