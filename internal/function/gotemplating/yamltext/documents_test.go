package yamltext_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubernetesyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating/yamltext"
)

var streams = []string{
	"", "\n# comment\n---\n---\nnull\n", "a: 1\n--- # next\nb: 2.0\n---\n", "a: 1\r\n---\r\nb: |\r\n  x\r\n", "\ufeffa: 1",
	"a: |\n  no final line break", "a: |\n  ---\n  kept\n", "  a: 1\n  b: 2\n", "a: 1\n...\n---\nb: 2",
	"{1: a, 1.5: b, no: c, d: [on, 0o7, 07, 2031-04-05T01:02:03Z, !!binary aGk=, 1e30, !!str 1]}",
	`{"a": 1} {"b": [2.5, null]}`, "{\"a\": 1}\n---\nb: 2\n", "{a: 1}\n---\n{b: 2}", "a: &x {b: 1}\nc: {<<: *x}\nd: ls *a && b",
}

func TestDocumentsAgreeWithKubernetes(t *testing.T) {
	for _, text := range streams {
		var want []function.Object
		for decoder := kubernetesyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 1024); ; {
			var object function.Object
			if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			if object != nil {
				want = append(want, function.CopyObject(object))
			}
		}
		got, err := yamltext.Documents(text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestFaultsAreNamedAndNeverQuoted(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"a: 1\n---\n\n---\nb: 1\nc: hunter2: x\n", "document 2 of the output: line 2: mapping values are not allowed"},
		{"a: *hunter2", "names no anchor"},
		{"a: !!int hunter2", "not valid YAML"},
		{"a: {{hunter2}}", "a key is null, a list or an object"},
		{"~: hunter2", "a key is null"},
		{"hunter2", "not an object"},
		{"---a: hunter2", "text after ---"},
		{"a: .inf", "infinite"},
		{`{"a": 1e999}`, "infinite"},
		{"a: &hunter2 [*hunter2]", "200 levels"},
		{bomb, "500000 values"},
		{strings.Repeat("a: &a ["+strings.Repeat("1,", 2000)+"]\n"+strings.Repeat("b: *a\n", 50)+"---\n", 20), "500000 values"},
		{"a: &a !!binary " + strings.Repeat("aGkh", 250_000) + "\nb: [" + strings.Repeat("*a,", 100_000) + "]", "16 MiB"},
		{"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "200 levels"},
		{"a: " + strings.Repeat("[", 400_000), "exceeded max depth"},
		{"a: [" + strings.Repeat("1,", 3_000_000) + "]", "500000 values"},
		{strings.Repeat(`{"a": [`+strings.Repeat("1,", 200_000)+"1]}", 3), "500000 values"},
		{strings.Repeat("a: 1\n---\n", 10_001), "10000 documents"},
	} {
		_, err := yamltext.Documents(c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
	if _, err := yamltext.Value("hunter2: 1\nhunter2: 2"); err == nil || err.Error() != "line 2: the object already has this key" {
		t.Errorf("got %v", err)
	}
}

func FuzzDocuments(f *testing.F) {
	for _, text := range streams {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = yamltext.Value(text) // It must only not panic.
		objects, _ := yamltext.Documents(text)
		for _, object := range objects {
			if diff := cmp.Diff(function.CopyObject(object), object); diff != "" {
				t.Errorf("not unstructured content:\n%s", diff)
			}
		}
	})
}
