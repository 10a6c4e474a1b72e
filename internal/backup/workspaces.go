package backup

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/state"
)

// annotationPausedBecause tells whoever finds an object paused that a restore did it, and what to check.
const annotationPausedBecause = "monoplane.dev/paused-because"

const unfinishedApply = "its first apply was running, and without a backend the state of that is not in the backup. " +
	"Copy its folder in workspaces/ from the original, or delete what that apply made, and then remove the annotation " + crossplane.AnnotationPaused

func isWorkspace(item *item) bool { return item.Resource.Resource == "workspaces" }

// findUnfinishedApplies marks the Workspaces that would find no state, and make everything a second time.
func (r *restoring) findUnfinishedApplies() error {
	if !slices.ContainsFunc(r.items, isWorkspace) {
		return nil
	}
	creating := map[state.Key]bool{}
	for _, item := range r.items {
		if item.resource() != secrets || item.Namespace != r.backup.Namespace {
			continue
		}
		secret, err := decode(item)
		if err != nil {
			return err
		}
		if record := state.RecordIn(secret); record != nil && record.Phase == state.Creating {
			creating[record.Key] = true
		}
	}
	for _, item := range r.items {
		if isWorkspace(item) && creating[state.Key{Group: item.Resource.Group, Kind: "Workspace", Namespace: item.Namespace, Name: item.Name}] {
			item.unfinished = true
			r.note("%s stays paused: %s", item, unfinishedApply)
		}
	}
	return nil
}

func pauseUnfinished(workspace *unstructured.Unstructured) {
	// The metadata is an object.
	_ = unstructured.SetNestedField(workspace.Object, "true", "metadata", "annotations", crossplane.AnnotationPaused)
	_ = unstructured.SetNestedField(workspace.Object, unfinishedApply, "metadata", "annotations", annotationPausedBecause)
}
