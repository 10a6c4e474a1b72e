package fieldpath

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func decode(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// outcome is the error's text, or else the value as JSON.
func outcome(value any, err error) string {
	if err != nil {
		return err.Error()
	}
	text, err := json.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func TestParse(t *testing.T) {
	key := func(key string) Segment { return Segment{Key: key} }
	index := func(index int) Segment { return Segment{Kind: Index, Index: index} }
	for text, want := range map[string]Path{
		"a.b":             {key("a"), key("b")},
		"a[0][12]":        {key("a"), index(0), index(12)},
		"a.0":             {key("a"), key("0")},
		"a['0']":          {key("a"), key("0")},
		"a[-1]":           {key("a"), key("-1")},
		"a[123456789012]": {key("a"), key("123456789012")},
		"a[x.y/z].b":      {key("a"), key("x.y/z"), key("b")},
		`a["x"]b`:         {key("a"), key("x"), key("b")},
		"[a.b]":           {key("a.b")},
		"a[*]":            {key("a"), {Kind: Wildcard, Key: "*"}},
		"a['*']":          {key("a"), key("*")},
	} {
		if got, err := Parse(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":       "is empty",
		".a":     "a stray . at character 1",
		"a.":     "a stray . at character 2",
		"a..b":   "a stray . at character 2",
		"a.[0]":  "a stray . at character 2",
		"a]":     "a stray ] at character 2",
		"a[]":    "empty brackets at character 2",
		"a[0":    "an unclosed [ at character 2",
		"a[[0]]": "an unclosed [ at character 2",

		strings.Repeat("a.", MaxDepth) + "a": "more than 128 segments",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): got %v, want %q", text, err, want)
		}
	}
}

func TestGet(t *testing.T) {
	object := decode(t, `{"a":{"list":[1,{"k":"v"}],"null":null,"text":"private"}}`)
	for text, want := range map[string]string{
		"a.list[1].k": `"v"`,
		"a.null":      "null",
		"a.null.b":    "a.null.b is not set",
		"a.null[0]":   "a.null[0] is not set",
		"a.list[2]":   "a.list[2] is not set",
		"b.c":         "b.c is not set",
		"a.text.b":    "a.text is a string, but a.text.b needs an object there",
		"a.list.0":    "a.list is an array, but a.list.0 needs an object there",
		"[0]":         "the root is an object, but [0] needs an array there",
	} {
		value, err := MustParse(text).Get(object)
		if got := outcome(value, err); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
		if errors.Is(err, ErrNotFound) != strings.HasSuffix(want, "is not set") {
			t.Errorf("%s: %v is the wrong kind of error", text, err)
		}
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ object, path, want string }{
		{`{}`, "a.b", `{"a":{"b":true}}`},
		{`{"a":null}`, "a.b", `{"a":{"b":true}}`},
		{`{"a":[1]}`, "a[2].b", `{"a":[1,null,{"b":true}]}`},
		{`{}`, "a[1][0]", `{"a":[null,[true]]}`},
		{`{}`, "a[*]", `{"a":{"*":true}}`},
		{`{"a":1}`, "a[0]", "a is a number, but a[0] needs an array there"},
		{`{}`, "a.b[1025]", "a.b[1025] would grow an array past index 1024"},
		{`null`, "a", "setting a field takes a path and an object"},
	} {
		object := decode(t, c.object)
		err := MustParse(c.path).Set(object, true)
		if got := outcome(object, err); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.path, c.object, got, c.want)
		}
	}
}

func TestDelete(t *testing.T) {
	for text, want := range map[string]string{
		"a":       `{}`,
		"a[0]":    `{"a":[{"k":2}]}`,
		"a[1].k":  `{"a":[1,{}]}`,
		"a[5].k":  `{"a":[1,{"k":2}]}`,
		"a[0][0]": "a[0] is a number, but a[0][0] needs an array there",
	} {
		object := decode(t, `{"a":[1,{"k":2}]}`)
		err := MustParse(text).Delete(object)
		if got := outcome(object, err); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestExpand(t *testing.T) {
	object := decode(t, `{"a":[{"k":1},{},{"k":null}],"m":{"y":[1],"x":[1,2]},"n":null,"s":"x"}`)
	for text, want := range map[string]string{
		"a[*].k":  "[a[0].k a[2].k] <nil>",
		"m[*][*]": "[m.x[0] m.x[1] m.y[0]] <nil>",
		"s":       "[s] <nil>",
		"n[*]":    "[] <nil>",
		"b[*]":    "[] <nil>",
		"s[*]":    "[] s is a string, but [*] needs an array or an object",
	} {
		paths, err := MustParse(text).Expand(object)
		if got := fmt.Sprint(paths, err); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSetIsReadBackOrChangesNothing(t *testing.T) {
	paths := rapid.StringMatching(`[ab](\.[ab]|\[[0-2]\]|\[c\.d\]|\[2000\]){0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		object := map[string]any{}
		for i, text := range rapid.SliceOfN(paths, 1, 10).Draw(t, "paths") {
			path, before := MustParse(text), outcome(object, nil)
			if err := path.Set(object, int64(i)); err != nil {
				if after := outcome(object, nil); after != before {
					t.Fatalf("a failed Set changed %s to %s", before, after)
				}
				continue
			}
			if got, err := path.Get(object); err != nil || got != int64(i) {
				t.Fatalf("%s: got %v, %v; want %d", text, got, err, i)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a.b", "a[0][x.y]b", "a['']", "a[*].*", `a."b"`, "a.[", "[1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%q is spelled %q, which reads as %#v, %v", text, path, again, err)
		}
	})
}
