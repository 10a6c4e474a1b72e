package watchoperation

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
)

func resource(namespace, name, version, data string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"data": data}}
	object.SetNamespace(namespace)
	object.SetName(name)
	object.SetResourceVersion(version)
	object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: version}})
	return object
}

func TestChangesAreOfContentAndOldestFirst(t *testing.T) {
	handled := map[string]string{
		"a/rewritten": contentDigest(resource("a", "rewritten", "1", "same")),
		"a/edited":    contentDigest(resource("a", "edited", "2", "old")),
		"a/gone":      "x", "global": "x",
	}
	edited, added := resource("a", "edited", "10", "new"), resource("b", "added", "9", "")
	got := changesSince(handled, digests(nil).refresh([]*unstructured.Unstructured{edited, resource("a", "rewritten", "8", "same"), added}))
	want := []change{
		{"a", "gone", ops.ResourceVersionDeleted, ""}, {"", "global", ops.ResourceVersionDeleted, ""},
		{"b", "added", "9", contentDigest(added)}, {"a", "edited", "10", contentDigest(edited)},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
