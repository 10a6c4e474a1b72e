package kubernetes

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// shown is a copy of an object without its secrets. Hidden are the paths of those that its kind does not give away.
func shown(object *unstructured.Unstructured, hidden []string) map[string]any {
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if object.GroupVersionKind() == cluster.SecretKind {
		delete(object.Object, "data")
	}
	for _, text := range hidden {
		// The cluster may have put a list's items in another order, so the whole list goes.
		if path, err := fieldpath.Parse(text); err == nil {
			if at := slices.IndexFunc(path, func(s fieldpath.Segment) bool { return s.Kind == fieldpath.Index }); at > 0 {
				path = path[:at]
			}
			_ = path.Delete(object.Object) // It fails only if there is nothing at the path.
		}
	}
	return object.Object
}

// diff names the fields in which two versions of an object differ, as far as they may be shown.
func diff(have, want *unstructured.Unstructured, hidden []string) external.Diff {
	have, want = comparablePart(have), comparablePart(want)
	if reflect.DeepEqual(have.Object, want.Object) {
		return nil
	}
	if changes := differences(fieldpath.Path{{Key: "manifest"}}, shown(have, hidden), shown(want, hidden)); len(changes) > 0 {
		return changes
	}
	return external.Sensitive("manifest")
}

func comparablePart(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	object.SetResourceVersion("")
	object.SetGeneration(0)
	return object
}

func differences(path fieldpath.Path, have, want any) (changes external.Diff) {
	left, isObject := have.(map[string]any)
	right, alsoObject := want.(map[string]any)
	if reflect.DeepEqual(have, want) {
		return nil
	} else if !isObject || !alsoObject {
		from, _ := json.Marshal(have) // Both were decoded from JSON.
		to, _ := json.Marshal(want)
		return external.Diff{{Field: path.String(), From: string(from), To: string(to)}}
	}
	keys := maps.Clone(left)
	maps.Copy(keys, right)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		changes = append(changes, differences(append(slices.Clip(path), fieldpath.Segment{Key: key}), left[key], right[key])...)
	}
	return changes
}
