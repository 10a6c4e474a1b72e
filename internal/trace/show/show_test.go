package show

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/trace"
)

func saying(name, message string) *trace.Node {
	return &trace.Node{Object: &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "g/v1", "kind": "K", "metadata": map[string]any{"name": name},
		"status": map[string]any{"conditions": []any{map[string]any{"type": "Synced", "status": "False", "reason": "ReconcileError", "message": message}}},
	}}}
}

func TestTable(t *testing.T) {
	top, middle := saying("a", strings.Repeat("é", 70)+"!"), saying("b", "no")
	top.Children, top.Omitted, middle.Children = []*trace.Node{middle}, 7, []*trace.Node{saying("c", "")}
	var out strings.Builder
	if err := Table(&out, []*trace.Node{top}, false); err != nil {
		t.Fatal(err)
	}
	want := `NAME                   SYNCED   READY   STATUS
K/a                    False    -       ReconcileError: ...` + strings.Repeat("é", 63) + `!
├─ K/b                 False    -       ReconcileError: no
│  └─ K/c              False    -       ReconcileError
└─ 7 more, not shown`
	if have := strings.TrimSpace(out.String()); have != want {
		t.Errorf("want:\n%s\nhave:\n%s", want, have)
	}
}

var oneNodeGraph = regexp.MustCompile(`^graph \{\n\tn1\[label="(?:[^"\\\n]|\\["\\n])*",penwidth="2"\];\n\}\n$`)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"\x1b[2Jred", "a\nb\tc\r", `"]; n9[label="\N`, "\u009b31m\u202e\x7f", `ends in \`, "\xff\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trees, name := []*trace.Node{saying(text, text)}, cause.Object{Kind: "K", Name: text}
		diagnosis := trace.Diagnosis{Object: name, Causes: []trace.Finding{{Summary: text, Message: "m" + text, Next: text, Path: []cause.Object{name, name}}}, Unread: []trace.Unread{{Message: text}}}
		var table, graph, why, encoded strings.Builder
		if err := errors.Join(Table(&table, trees, true), Dot(&graph, trees), Diagnosis(&why, diagnosis), JSON(&encoded, diagnosis)); err != nil {
			t.Fatal(err)
		}
		if all := table.String() + why.String() + encoded.String(); strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("unprintable: %q", all)
		}
		if strings.Count(table.String(), "\n") != 2 || strings.Count(why.String(), "\n") != 6 || !oneNodeGraph.MatchString(graph.String()) {
			t.Errorf("the text has added something:\n%s%s%s", &table, &why, &graph)
		}
		var decoded trace.Diagnosis
		if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || utf8.ValidString(text) && decoded.Object != name {
			t.Errorf("the JSON does not give %q back: %v", text, err)
		}
	})
}
