package xrd_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/xrd"
)

func TestWhatAnEditDrops(t *testing.T) {
	stored := []*unstructured.Unstructured{parse(t, `
apiVersion: example.org/v1
kind: XShelf
metadata: {name: hall, labels: {room: hall}}
spec: {width: 3}
status: {load: 1}`)}
	for name, test := range map[string]struct {
		edits                []string
		wantFields, wantKept string
	}{
		"nothing":                      {},
		"a field that no object has":   {edits: []string{"colour:", "color:"}},
		"a field of the spec":          {edits: []string{"{width:", "{breadth:"}, wantFields: "spec.width"},
		"a field of the status":        {edits: []string{"{load:", "{weight:"}, wantFields: "status.load"},
		"a version that stored none":   {edits: []string{"v1beta1", "v1beta2"}},
		"the stored version":           {edits: []string{"name: v1\n", "name: v2\n"}, wantKept: "v1"},
		"a move to a narrower version": {edits: []string{"served: false, referenceable: false", "served: true, referenceable: true", "referenceable: true", "referenceable: false"}, wantFields: "spec.width status.load"},
	} {
		t.Run(name, func(t *testing.T) {
			live, next := generate(t)[0], generate(t, test.edits...)[0]
			live.Status.StoredVersions = []string{"v1"}
			equal(t, "kept versions", strings.Join(xrd.KeepStoredVersions(live, next), " "), test.wantKept)
			dropped, err := xrd.DroppedFields(live, next, stored)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "dropped fields", strings.Join(slices.Sorted(maps.Keys(dropped)), " "), test.wantFields)
		})
	}
}
