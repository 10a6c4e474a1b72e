package apply

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// takeOver comes before a manager's first apply to an object that exists, and takes the desired fields from those
// who hold them. After a restore that is the restoring tool, whose share would keep a field that is no longer desired.
func takeOver(ctx context.Context, client *kube.Client, manager string, desired, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if fieldsOf(live, manager) != nil {
		return live, nil
	}
	entries, _, _ := unstructured.NestedSlice(live.Object, "metadata", "managedFields")
	released := false
	for _, item := range entries {
		if entry, _ := item.(map[string]any); entry["subresource"] == nil {
			held, _ := entry["fieldsV1"].(map[string]any)
			released = release(held, desired.Object) || released
		}
	}
	if !released {
		return live, nil
	}
	return client.Patch(ctx, kube.RefOf(live), map[string]any{
		"metadata": map[string]any{"resourceVersion": live.GetResourceVersion(), "managedFields": entries},
	})
}

// release removes the desired fields from a tree in the FieldsV1 format, and reports whether it had any.
// The items of keyed lists stay, since such a list is meant to be shared.
func release(held, desired map[string]any) bool {
	released := false
	for key, node := range held {
		name, isField := strings.CutPrefix(key, "f:")
		if !isField || desired[name] == nil {
			continue
		}
		children, _ := node.(map[string]any)
		if fields, isMap := desired[name].(map[string]any); isMap {
			released = release(children, fields) || released
			if _, itself := children["."]; itself {
				delete(children, ".")
				released = true
			}
		}
		if len(children) == 0 {
			delete(held, key)
			released = true
		}
	}
	return released
}
