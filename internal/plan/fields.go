package plan

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/mask"
)

// bookkeeping are the labels and annotations that tie objects together, or that repeat their content.
var bookkeeping = []string{
	crossplane.LabelComposite, crossplane.LabelClaimName, crossplane.LabelClaimNamespace, crossplane.AnnotationResourceName,
	compose.AnnotationNameSeed, compose.AnnotationFirstUID, apply.AnnotationApplied, corev1.LastAppliedConfigAnnotation, corev1.LabelMetadataName,
}

// fields returns how the object would differ in the end, in those fields that an apply changed on the way.
func (e *entry) fields() []api.Field {
	if len(e.applies) == 0 {
		return nil
	}
	if e.before == nil && e.after.Object["type"] == crossplane.SecretTypeConnection {
		return []api.Field{{Path: "data", Unknown: true, Sensitive: true}} // Not even its keys are known.
	}
	fields := differences(nil, Content(e.before), Content(e.after))
	if len(e.applies) == 1 && e.applies[0].Before == e.before && e.applies[0].After == e.after {
		return fields
	}
	applied := map[string]bool{}
	for _, event := range e.applies {
		for _, field := range differences(nil, Content(event.Before), Content(event.After)) {
			// An empty object says nothing about what a controller then puts in it.
			if _, isEmpty := field.To.(map[string]any); !isEmpty || event.After == e.after {
				applied[field.Path] = true
			}
		}
	}
	within := func(inner, outer string) bool {
		return strings.HasPrefix(inner, outer+".") || strings.HasPrefix(inner, outer+"[")
	}
	return slices.DeleteFunc(fields, func(field api.Field) bool {
		return !applied[field.Path] && !slices.ContainsFunc(slices.Collect(maps.Keys(applied)), func(path string) bool { return within(path, field.Path) || within(field.Path, path) })
	})
}

// Content is the part of an object, which may be nil, that a plan compares.
func Content(object *unstructured.Unstructured) map[string]any {
	if object == nil {
		return nil
	}
	fields, metadata := maps.Clone(object.Object), map[string]any{}
	for _, name := range []string{"labels", "annotations"} {
		values := maps.Clone(function.Field[function.Object](object.Object, "metadata", name))
		maps.DeleteFunc(values, func(key string, _ any) bool { return slices.Contains(bookkeeping, key) })
		if len(values) > 0 {
			metadata[name] = values
		}
	}
	if fields["metadata"] = metadata; len(metadata) == 0 {
		delete(fields, "metadata")
	}
	if spec := function.Field[function.Object](fields, "spec"); spec["claimRef"] != nil && object.GetLabels()[crossplane.LabelClaimName] != "" {
		spec = maps.Clone(spec)
		delete(spec, "claimRef")
		fields["spec"] = spec
	}
	fields = sealed(fields)
	for _, name := range []string{"apiVersion", "kind", "status"} {
		delete(fields, name)
	}
	return fields
}

// A secret stands for a value of a Secret. It can be compared, and is never shown.
type secret struct{ value any }

// sealed returns the fields with the values hidden, if they are those of a Secret.
func sealed(fields map[string]any) map[string]any {
	if fields["kind"] != "Secret" || fields["data"] == nil && fields["stringData"] == nil {
		return fields
	}
	fields = maps.Clone(fields)
	for _, name := range []string{"data", "stringData"} {
		if values, isObject := fields[name].(map[string]any); isObject {
			values = maps.Clone(values)
			for key, value := range values {
				values[key] = secret{value}
			}
			fields[name] = values
		}
	}
	return fields
}

// holdsSecret also finds a Secret that is embedded in another object.
func holdsSecret(value any) bool {
	switch value := value.(type) {
	case secret:
		return true
	case []any:
		return slices.ContainsFunc(value, holdsSecret)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(sealed(value))), holdsSecret)
	}
	return false
}

// differences descends into objects, and into lists of objects whose items line up.
func differences(path fieldpath.Path, from, to any) (fields []api.Field) {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	left, leftIsObject := from.(map[string]any)
	right, rightIsObject := to.(map[string]any)
	if (leftIsObject || from == nil) && (rightIsObject || to == nil) && (len(left)+len(right) > 0 || len(path) == 0) {
		if left["kind"] == "Secret" || right["kind"] == "Secret" {
			left, right = sealed(left), sealed(right)
		}
		for _, key := range slices.Compact(slices.Sorted(func(yield func(string) bool) { maps.Keys(left)(yield); maps.Keys(right)(yield) })) {
			fields = append(fields, differences(append(slices.Clip(path), fieldpath.Segment{Key: key}), left[key], right[key])...)
		}
		return fields
	}
	before, leftIsList := from.([]any)
	after, rightIsList := to.([]any)
	if (leftIsList || from == nil) && (rightIsList || to == nil) && areObjects(before) && areObjects(after) && len(before)+len(after) > 0 {
		return itemDifferences(path, before, after)
	}
	if holdsSecret(from) || holdsSecret(to) {
		return []api.Field{{Path: path.String(), Sensitive: true}}
	}
	return []api.Field{{Path: path.String(), From: from, To: to}}
}

// itemDifferences passes over the items that end both lists, so that one taken from the middle is all that shows.
func itemDifferences(path fieldpath.Path, before, after []any) (fields []api.Field) {
	for len(before) > 0 && len(after) > 0 && reflect.DeepEqual(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	at := func(items []any, i int) any {
		if i < len(items) {
			return items[i]
		}
		return nil
	}
	for i := range max(len(before), len(after)) {
		fields = append(fields, differences(append(slices.Clip(path), fieldpath.Segment{Kind: fieldpath.Index, Index: i}), at(before, i), at(after, i))...)
	}
	return fields
}

func areObjects(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool { _, isObject := item.(map[string]any); return !isObject })
}

func externalFields(foreseen managed.Foreseen) []api.Field {
	fields := differences(nil, map[string]any(foreseen.Before), map[string]any(foreseen.After))
	text := func(value string) any {
		if value == "" {
			return nil
		}
		return value
	}
	for _, change := range foreseen.Changes {
		field := api.Field{Path: change.Field, From: text(change.From), To: text(change.To), Sensitive: change.Sensitive, Replaces: change.Replaces, Destroys: change.Destroys}
		if strings.Contains(change.To, external.KnownLater) {
			field.To = external.Unknown
		}
		fields = append(fields, field)
	}
	return fields
}

// Fields describes one change outside any plan, as a plan would: how two values differ, then a provider's changes.
// Whatever came from the Secrets is masked.
func Fields(before, after map[string]any, changes external.Diff, secrets []*unstructured.Unstructured) []api.Field {
	hidden := mask.New(nil)
	hidden.Learn(secrets...)
	return hidden.Fields(externalFields(managed.Foreseen{Before: before, After: after, Changes: changes}))
}
