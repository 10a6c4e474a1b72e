package backup

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/provider/workspace"
	"github.com/monoplane/monoplane/internal/state"
)

// annotationPausedBecause tells whoever finds an object paused that a restore did it, and what to check.
const annotationPausedBecause = "monoplane.dev/paused-because"

const halfReplaced = "a replacement was under way, which the original may have finished. If there is a successor, put its name in the annotation " +
	crossplane.AnnotationExternalName + ". Then remove the annotation " + crossplane.AnnotationPaused

// A savedRecord is what matters here of a managed resource's record. It is zero if the object holds no resource.
type savedRecord struct {
	secret *item
	phase  state.Phase
}

// holdWorkUnderWay keeps the plane from making what the original, which may have gone on running, would have made next.
// What goes by its object's name is found again, and needs no hold.
func (r *restoring) holdWorkUnderWay() error {
	records, err := r.records()
	if err != nil {
		return err
	}
	takenAt := r.backup.TakenAt.UTC().Format(time.RFC3339)
	var workspaces, unnamed, unsettled []*item
	for _, item := range r.items {
		kind := r.custom[item.resource()]
		if item.Deleted || !kind.managed && !kind.composite && !kind.claim {
			continue
		}
		object, err := decode(item)
		if err != nil {
			return err
		}
		record, name := records[state.KeyOf(kube.RefOf(object))], object.GetAnnotations()[crossplane.AnnotationExternalName]
		switch {
		case kind.composite || kind.claim:
			if !isSettled(object) {
				unsettled = append(unsettled, item)
			}
		case workspace.IsKind(object.GroupVersionKind().GroupKind()):
			workspaces, item.hold = append(workspaces, item), annotating(map[string]string{workspace.AnnotationRestoredFrom: takenAt})
		case record.phase == state.Deleting && name != item.Name:
			item.hold = annotating(map[string]string{crossplane.AnnotationPaused: "true", annotationPausedBecause: halfReplaced})
			r.note("%s stays paused: %s", item, halfReplaced)
		case name == "" && record.phase != state.Exists && awaitsCreate(object):
			// It stops as after a crash in a create, which packaged providers know too.
			unnamed, item.hold = append(unnamed, item), annotating(map[string]string{
				resource.AnnotationCreatePending:   cmp.Or(object.GetAnnotations()[resource.AnnotationCreatePending], takenAt),
				resource.AnnotationCreateSucceeded: "", resource.AnnotationCreateFailed: "",
			})
			if record.phase == state.Reserved {
				record.secret.hold = state.MarkCreating
			}
		}
	}
	r.noteAny(workspaces, "a Workspace adds nothing, since the original may have made it, until you remove its annotation "+workspace.AnnotationRestoredFrom+
		". Copy the original's workspaces/ folder if you can")
	r.noteAny(unnamed, "these had no external name yet. Where the cloud picks it, each stops until you say whether the original made it")
	r.noteAny(unsettled, "these claims and XRs were not ready, and what the original has composed for them since is made again. Look for that before you resume")
	return nil
}

func (r *restoring) noteAny(items []*item, text string) {
	if len(items) > 0 {
		r.note("%s: %s", text, some(items))
	}
}

func (r *restoring) records() (map[state.Key]savedRecord, error) {
	records := map[state.Key]savedRecord{}
	for _, item := range r.items {
		if item.resource() != secrets || item.Namespace != r.backup.Namespace {
			continue
		}
		secret, err := decode(item)
		if err != nil {
			return nil, err
		}
		if record := state.RecordIn(secret); record != nil && !record.Released {
			records[record.Key] = savedRecord{item, record.Phase}
		}
	}
	return records, nil
}

func isSettled(xr *unstructured.Unstructured) bool {
	synced := crossplane.ConditionOf(xr.Object, crossplane.TypeSynced)
	return crossplane.ConditionOf(xr.Object, crossplane.TypeReady).IsTrue() && synced.IsTrue() && synced.ObservedGeneration == xr.GetGeneration()
}

func awaitsCreate(managed *unstructured.Unstructured) bool {
	policies, limited, _ := unstructured.NestedStringSlice(managed.Object, "spec", "managementPolicies")
	mayCreate := !limited || slices.Contains(policies, string(resource.ActionAll)) || slices.Contains(policies, string(resource.ActionCreate))
	return mayCreate && !crossplane.ConditionOf(managed.Object, crossplane.TypeReady).IsTrue()
}

// annotating removes those whose value is empty.
func annotating(annotations map[string]string) func(*unstructured.Unstructured) error {
	return func(object *unstructured.Unstructured) error {
		for name, value := range annotations {
			if value == "" {
				unstructured.RemoveNestedField(object.Object, "metadata", "annotations", name)
			} else if err := unstructured.SetNestedField(object.Object, value, "metadata", "annotations", name); err != nil {
				return err
			}
		}
		return nil
	}
}
