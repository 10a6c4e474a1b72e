package compose

import (
	"maps"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
)

// AnnotationFirstUID keeps the UID that a composite resource had before any restore. That is the one that functions see,
// since Compositions name external resources after it. The value names its object, so a copy starts afresh.
const AnnotationFirstUID = "monoplane.dev/first-uid"

// FirstUID returns what that annotation says, or else the UID. Admission keeps tenants from naming another's.
func FirstUID(composite *unstructured.Unstructured) string {
	kept := function.Field[string](composite.Object, "metadata", "annotations", AnnotationFirstUID)
	if first, own := strings.CutPrefix(kept, seedPrefix(composite)); own && len(first) == len(uuid.Nil.String()) && uuid.Validate(first) == nil {
		return first
	}
	return string(composite.GetUID())
}

// KeepFirstUID gives a composite resource that annotation.
func KeepFirstUID(composite *unstructured.Unstructured) {
	_ = unstructured.SetNestedField(composite.Object, seedPrefix(composite)+FirstUID(composite), "metadata", "annotations", AnnotationFirstUID)
}

// asFirstSeen returns a composite resource as functions are given it.
func asFirstSeen(composite *unstructured.Unstructured) function.Object {
	first := FirstUID(composite)
	if first == string(composite.GetUID()) {
		return composite.Object
	}
	seen, metadata := maps.Clone(composite.Object), maps.Clone(function.Field[function.Object](composite.Object, "metadata"))
	seen["metadata"], metadata["uid"] = metadata, first
	return seen
}

// referToPresentUID undoes asFirstSeen where a child refers to its composite resource, as it may to an owner.
func referToPresentUID(child function.Object, composite *unstructured.Unstructured) {
	if first, present := FirstUID(composite), string(composite.GetUID()); first != present {
		RenameReferences(child, func(uid string) string {
			if uid == first {
				return present
			}
			return uid
		})
	}
}

// RenameReferences edits the UID of every reference to an object, at any depth: all that has a kind, a name and a uid.
func RenameReferences(value any, rename func(uid string) string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			RenameReferences(item, rename)
		}
	case map[string]any:
		if uid, set := value["uid"].(string); set && value["kind"] != nil && value["name"] != nil {
			value["uid"] = rename(uid)
		}
		for _, field := range value {
			RenameReferences(field, rename)
		}
	}
}
