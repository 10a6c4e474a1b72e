package manifest

import (
	"strings"
	"testing"
)

const located = `# A comment.
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: a
    app.io/name: b
spec:
  ports:
    - name: http
    - name: https
      port: 443
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Secret
  - apiVersion: v1
    kind: Secret
    type: x
---
{"apiVersion": "v1",
 "kind": "Secret",
 "type": "x"}
`

func TestLocate(t *testing.T) {
	for _, text := range []string{located, "\ufeff" + strings.ReplaceAll(located, "\n", "\r\n")} {
		documents := Parse("f", []byte(text)).Documents
		for _, test := range []struct {
			document int
			field    string
			line     int
		}{
			{0, "", 3}, {0, "status.x", 3}, {0, "spec.selector", 9}, {0, "spec.ports[1].port", 13}, {0, "spec.ports[0].port", 11},
			{0, "spec.ports[7]", 10}, {0, "spec.ports[*].name", 11}, {0, "metadata.labels[app.io/name]", 8},
			{0, "metadata.labels.app.io/name", 8}, {0, "metadata.labels.app", 7}, {2, "type", 22}, {1, "type", 18}, {3, "type", 26},
		} {
			if got := documents[test.document].Locate(test.field).Line; got != test.line {
				t.Errorf("document %d, %q: line %d, want %d", test.document, test.field, got, test.line)
			}
		}
	}
}

func FuzzLocate(f *testing.F) {
	f.Add(located, "spec.ports[1].port")
	f.Add("&a {'': &b [1], c: *b}", "c[0].[]")
	f.Fuzz(func(t *testing.T, text, field string) {
		values, _ := ParseValues("f", []byte(text))
		for _, value := range values {
			if at := value.Locate(field); at.Line < 1 {
				t.Errorf("the place is %s", at)
			}
		}
	})
}

func TestParseValuesTakesAnyContent(t *testing.T) {
	values, err := ParseValues("f", []byte("7\n---\n---\n[a]\n---\nb: [\n"))
	if len(values) != 2 || values[0].Content != int64(7) || values[1].Line != 4 {
		t.Errorf("got %v", values)
	}
	if err == nil || !strings.Contains(err.Error(), "f:6") {
		t.Errorf("got error %v, want one on line 6", err)
	}
}
