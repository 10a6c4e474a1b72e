package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/mask"
)

// Fields describes one change outside any plan, as a plan would: how two values differ, then a provider's changes.
// Whatever came from the Secrets is masked.
func Fields(before, after map[string]any, changes external.Diff, secrets []*unstructured.Unstructured) []api.Field {
	hidden := mask.New(nil)
	hidden.Learn(secrets...)
	return hidden.Fields(externalFields(managed.Foreseen{Before: before, After: after, Changes: changes}))
}

// Content is the part of an object, which may be nil, to give to Fields.
func Content(object *unstructured.Unstructured) map[string]any { return content(object) }
