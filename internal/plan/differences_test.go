package plan

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/mask"
)

func TestDifferences(t *testing.T) {
	type object = map[string]any
	item := func(name string) any { return object{"name": name} }
	embedded := func(value string) object {
		return object{"manifest": object{"kind": "Secret", "stringData": object{"key": value}}}
	}
	for name, test := range map[string]struct {
		from, to object
		want     string
	}{
		"an item from the middle": {object{"l": []any{item("a"), item("b"), item("c")}}, object{"l": []any{item("a"), item("c")}}, "l[1].name"},
		"a list of values":        {object{"l": []any{"a"}}, object{"l": []any{"a", "b"}}, "l"},
		"an empty object":         {object{}, object{"block": object{}}, "block"},
		"a key with a dot":        {nil, object{"data": object{"a.b": ""}}, "data[a.b]"},
		"an embedded Secret":      {embedded("old"), embedded("new"), "manifest.stringData.key (sensitive)"},
	} {
		var got []string
		for _, field := range differences(nil, test.from, test.to) {
			if field.Sensitive && field.From == nil && field.To == nil {
				field.Path += " " + mask.Hidden
			}
			got = append(got, field.Path)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
