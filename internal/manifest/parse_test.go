package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const clean = `apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  text: |
    café 🙂
    ---
count: 9007199254740993
ratio: 1.5
enabled: yes
day: 2026-01-02
`

const cleanJSON = `{
	"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"},
	"data": {"text": "caf\u00e9 \ud83d\ude42\n---\n"},
	"count": 9007199254740993, "ratio": 1.5, "enabled": true, "day": "2026-01-02"
}`

func named(name string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: " + name + "}\n"
}

// summary lists each document as "line name", then each problem.
func summary(set Set) []string {
	var lines []string
	for _, document := range set.Documents {
		lines = append(lines, fmt.Sprintf("%s %s %s", document.Position, document.Object.GetKind(), document.Object.GetName()))
	}
	for _, problem := range set.Problems {
		lines = append(lines, problem.Error())
	}
	return lines
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	want := map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"},
		"data":  map[string]any{"text": "café 🙂\n---\n"},
		"count": int64(9007199254740993), "ratio": 1.5, "enabled": true, "day": "2026-01-02",
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"BOM after ---":   "---\n\ufeff" + clean,
		"CRLF":            strings.ReplaceAll("---\n"+clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":        utf16(unicode.LittleEndian, clean),
		"UTF-16BE":        utf16(unicode.BigEndian, clean),
		"no last newline": strings.TrimSuffix(clean, "\n"),
		"empty documents": "---\n# nothing\n--- # still nothing\nnull\n---\t\n" + clean + "...\n---\n",
		"directive":       "%YAML 1.1\n---\n" + clean,
		"JSON":            cleanJSON,
		"JSON in UTF-16":  utf16(unicode.LittleEndian, cleanJSON),
		"JSON list":       `{"apiVersion": "v1", "kind": "List", "items": [` + cleanJSON + `]}`,
	} {
		t.Run(name, func(t *testing.T) {
			set := Parse("f", []byte(text))
			if len(set.Problems) > 0 || len(set.Documents) != 1 {
				t.Fatalf("got %q", summary(set))
			}
			if diff := cmp.Diff(want, set.Documents[0].Object.Object); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDocumentsAndProblemsKeepTheirLines(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"several": {"# note\n" + named("a") + "---\n\n" + named("b"), []string{"f:2 Secret a", "f:7 Secret b"}},
		"a mistake hides nothing": {
			named("a") + "---\nkind: Secret\nmetadata: a: b\n---\n" + named("c"),
			[]string{"f:1 Secret a", "f:8 Secret c", "f:6: this is not valid YAML: mapping values are not allowed in this context"},
		},
		"list": {
			"apiVersion: v1\nkind: SecretList\nitems:\n- metadata: {name: a}\n- 3\n- {apiVersion: v1, kind: Namespace, metadata: {name: b}}\n",
			[]string{"f:4 Secret a", "f:6 Namespace b", "f:5: " + errNotManifest.Error()},
		},
		"empty list":          {"apiVersion: v1\nkind: List\nitems: []\n", nil},
		"a kind named a list": {"{apiVersion: a/v1, kind: AllowList, metadata: {name: a}, items: [1]}", []string{"f:1 AllowList a"}},
		"JSON in a row": {
			"{\"apiVersion\":\"v1\",\n\"kind\":\"A\"}\n\n{\"apiVersion\":\"v1\",\"kind\":\"B\"}",
			[]string{"f:1 A ", "f:4 B "},
		},
		"YAML in a row":       {"{apiVersion: v1, kind: A}\n{apiVersion: v1, kind: B}", []string{"f:1: this is not valid YAML: did not find expected <document start>"}},
		"forgotten separator": {named("a") + named("b"), []string{`f:4: the key "apiVersion" is there twice: remove one, or put --- between documents`}},
		"repeated JSON key":   {`{"metadata": {"name": "a", "name": "b"}}`, []string{`f:1: duplicate field "metadata.name"`}},
		"merge keys":          {"apiVersion: v1\nkind: A\nx: &x {name: a}\nmetadata: {<<: *x, name: b}\n", []string{"f:1 A b"}},
		"tabs":                {"a:\n\tb: c", []string{"f:2: this is not valid YAML: found character that cannot start any token (indent with spaces, not tabs)"}},
		"fences":              {"```yaml\na: b\n```", []string{"f:1: this is not valid YAML: found character that cannot start any token (remove the Markdown fences around it)"}},
		"no-break space":      {"a:\u00a0b\nc: d", []string{"f:2: this is not valid YAML: mapping values are not allowed in this context (it has no-break spaces, which YAML does not count as spaces)"}},
		"no kind":             {"apiVersion: v1\n", []string{"f:1: kind is missing, or is not text"}},
		"bad apiVersion":      {"apiVersion: a/b/c\nkind: A\n", []string{"f:1: apiVersion is missing, or is not like v1 or example.org/v1"}},
		"not an object":       {"just words", []string{"f:1: " + errNotManifest.Error()}},
		"Latin-1":             {"kind: caf\xe9", []string{"f: it is not UTF-8, nor UTF-16 with a byte order mark: save it as UTF-8"}},
		"too large":           {strings.Repeat("#", MaxSize+1), []string{"f: it is larger than 32 MiB: split it"}},
		"deepest allowed":     {named("a") + "x: " + nested(MaxDepth-1), []string{"f:1 Secret a"}},
		"too deep":            {named("a") + "x: " + nested(MaxDepth), []string{"f:1: " + errTooDeep.Error()}},
		"too deep JSON":       {`{"x": ` + nested(5000) + `}`, []string{"f:1: " + errTooDeep.Error()}},
		"alias bomb":          {bomb, []string{"f:8: with its aliases written out, the file is larger than 32 MiB"}},
		"alias cycle":         {"a: &a [*a]", []string{"f:1: the alias *a is inside the value that it stands for"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, summary(Parse("f", []byte(test.text)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// FuzzParse checks that whatever is read is an object that can be copied, sent as JSON and read again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, cleanJSON, named("a") + "---\n" + named("b"), "a: &a [*a]", "{apiVersion: v1, kind: AList, items: [{}]}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, document := range Parse("f", data).Documents {
			encoded, err := json.Marshal(document.Object.DeepCopy().Object)
			if err != nil {
				t.Fatal(err)
			}
			again := Parse("f", encoded)
			if document.Line < 1 || len(again.Documents) != 1 || again.Documents[0].Object.GroupVersionKind() != document.Object.GroupVersionKind() {
				t.Fatalf("%s at line %d reads again as %q", encoded, document.Line, summary(again))
			}
		}
	})
}
