package kubernetes

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/external"
)

func TestADiffShowsNoSecret(t *testing.T) {
	parse := func(kind, text string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{apiVersion: v1, kind: "+kind+", "+text+"}"), object); err != nil {
			t.Fatal(err)
		}
		return object
	}
	for _, c := range []struct {
		kind, have, want string
		hidden           []string
		changes          external.Diff
	}{
		{"ConfigMap", "metadata: {resourceVersion: '1'}", "metadata: {resourceVersion: '2'}", nil, nil},
		{"ConfigMap", "data: {a: b, c: d}", "data: {c: d}", nil, external.Diff{{Field: "manifest.data.a", From: `"b"`, To: "null"}}},
		{"ConfigMap", "data: {a: b}", "data: {a: c}", []string{"data.a"}, external.Sensitive("manifest")},
		{"Secret", "data: {a: b}", "data: {a: c}", nil, external.Sensitive("manifest")},
		{"Pod", "env: [open, old]", "env: [open, new]", []string{"env[0]"}, external.Sensitive("manifest")},
	} {
		if got := diff(parse(c.kind, c.have), parse(c.kind, c.want), c.hidden); !slices.Equal(got, c.changes) {
			t.Errorf("%s to %s: got %+v", c.have, c.want, got)
		}
	}
}
