package plan

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func TestASecretIsFoundInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Za-z0-9!&/"]{8,40}`).Draw(t, "secret")
		around := rapid.StringMatching(`[a-z:]{0,7}`)
		before, after := around.Draw(t, "before"), around.Draw(t, "after")
		m := newMask(nil)
		m.add(value, true)
		encoded := base64.StdEncoding.EncodeToString([]byte(before + value + after))
		for _, form := range []string{
			value, strings.ToUpper(value), url.QueryEscape(value), hex.EncodeToString([]byte(value)), encoded,
			base64.URLEncoding.EncodeToString([]byte(encoded)), value[:min(len(value), shortestPiece)],
		} {
			got := m.fields([]api.Field{{Path: "a", From: "former", To: []any{before + form + after}}, {Path: "b", To: "?"}})
			if !got[0].Sensitive || got[0].From != nil || got[0].To != nil || got[1].To != "?" {
				t.Fatalf("%q: got %+v", form, got)
			}
		}
		if message := m.hide("refused " + value + "."); strings.Contains(message, value) {
			t.Fatal(message)
		}
	})
}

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
				field.Path += " " + hiddenText
			}
			got = append(got, field.Path)
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
