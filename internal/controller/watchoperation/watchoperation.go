// Package watchoperation makes an Operation for each change to the resources that a WatchOperation selects.
//
// The status records the state in which each resource was last handled, so that neither a restart nor the deletion
// of old Operations repeats anything. Call Start once.
package watchoperation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/controller/operation/series"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	typeWatching = "Watching"
	reasonActive = "WatchActive"
	reasonFailed = "WatchFailed"

	// maxWatched keeps the record in the status small enough to store.
	maxWatched = 3000
	// maxStarts is how many Operations one pass makes before it stores that record.
	maxStarts = 50
)

// Start runs the controller until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	r := &reconciler{}
	return loop.Start(ctx, client, log, loop.Spec{
		Name: "watchoperation", Kind: ops.WatchOperationGroupVersionKind, Synced: true, Reconcile: r.reconcile,
		Gone: func(ref kube.Ref) { r.digests.Delete(ref.Name) },
	}).Stop
}

type reconciler struct {
	// digests holds the digests of each WatchOperation's last pass, by its name.
	digests sync.Map
}

func (r *reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	owner, err := kube.Decode[ops.WatchOperation](pass.Object)
	if err != nil {
		return err
	}
	operations, err := series.Load(ctx, pass, ops.LabelWatchOperation, owner.Spec.SeriesSpec)
	if err != nil {
		return err
	}
	changes, err := r.findChanges(ctx, pass, owner)
	if err != nil {
		pass.SetCondition(crossplane.False(typeWatching, reasonFailed, err.Error()))
		return errors.Join(loop.WithReason(reasonFailed, err), operations.Finish(ctx))
	}
	pass.SetCondition(crossplane.True(typeWatching, reasonActive))
	return errors.Join(startFor(ctx, pass, owner, changes, operations), operations.Finish(ctx))
}

func (r *reconciler) findChanges(ctx context.Context, pass *loop.Pass, owner *ops.WatchOperation) ([]change, error) {
	watch := owner.Spec.Watch
	watched, err := pass.Client.List(ctx, watch.GroupVersionKind(), watch.Namespace, watch.MatchLabels)
	if err != nil {
		return nil, fmt.Errorf("spec.watch: %w", err)
	}
	// It would feed on itself for ever.
	watched = slices.DeleteFunc(watched, func(object *unstructured.Unstructured) bool {
		return object.GetUID() == owner.UID || object.GroupVersionKind() == ops.OperationGroupVersionKind && object.GetLabels()[ops.LabelWatchOperation] == owner.Name
	})
	pass.Status()["watchingResources"] = int64(len(watched))
	if len(watched) > maxWatched {
		return nil, fmt.Errorf("spec.watch selects more than %d resources; split it among WatchOperations by namespace or labels", maxWatched)
	}
	earlier, _ := r.digests.Load(owner.Name)
	known, _ := earlier.(digests)
	current := known.refresh(watched)
	r.digests.Store(owner.Name, current)
	return changesSince(owner.Status.Handled, current), nil
}

func startFor(ctx context.Context, pass *loop.Pass, owner *ops.WatchOperation, changes []change, operations *series.Series) error {
	for i, change := range changes {
		if operations.Blocked() {
			return nil
		}
		if i == maxStarts {
			pass.After(time.Millisecond)
			return nil
		}
		if err := handle(ctx, pass, owner, change, operations); err != nil {
			return err
		}
		if change.digest == "" {
			unstructured.RemoveNestedField(pass.Status(), "handled", change.key())
		} else if err := unstructured.SetNestedField(pass.Status(), change.digest, "handled", change.key()); err != nil {
			return err
		}
	}
	return nil
}

func handle(ctx context.Context, pass *loop.Pass, owner *ops.WatchOperation, change change, operations *series.Series) error {
	watch := owner.Spec.Watch
	if change.digest == "" {
		// One that has only lost its labels is not deleted.
		remaining, err := pass.Client.GetLive(ctx, kube.Ref{Kind: watch.GroupVersionKind(), Namespace: change.namespace, Name: change.name})
		if remaining != nil || err != nil {
			return err
		}
	}
	isAbout := func(operation *unstructured.Unstructured) bool {
		annotations := operation.GetAnnotations()
		return annotations[ops.AnnotationWatchedNamespace] == change.namespace && annotations[ops.AnnotationWatchedName] == change.name
	}

	const short, long = 7, 20
	occasion := digestOf([]string{string(owner.UID), change.key(), change.version, owner.Status.Handled[change.key()]}, long)
	draft := operations.Draft(occasion[:short])
	namesake, err := pass.Client.Get(ctx, kube.Ref{Kind: ops.OperationGroupVersionKind, Name: draft.Name})
	if err != nil {
		return err
	}
	if namesake != nil && (!isAbout(namesake) || namesake.GetAnnotations()[ops.AnnotationWatchedResourceVersion] != change.version) {
		draft = operations.Draft(occasion)
	}
	pointAt(draft, watch.TypeReference, change)
	return operations.Start(ctx, draft, time.Now(), isAbout)
}

// pointAt says on an Operation which change it is for, and has each step require that resource.
func pointAt(draft *ops.Operation, kind v1.TypeReference, change change) {
	draft.Annotations[ops.AnnotationWatchedAPIVersion], draft.Annotations[ops.AnnotationWatchedKind] = kind.APIVersion, kind.Kind
	draft.Annotations[ops.AnnotationWatchedName], draft.Annotations[ops.AnnotationWatchedResourceVersion] = change.name, change.version
	if change.namespace != "" {
		draft.Annotations[ops.AnnotationWatchedNamespace] = change.namespace
	}
	for i, step := range draft.Spec.Pipeline {
		var requirements v1.FunctionRequirements
		if step.Requirements != nil {
			requirements = *step.Requirements
		}
		others := slices.DeleteFunc(slices.Clone(requirements.RequiredResources), func(required v1.RequiredResource) bool {
			return required.RequirementName == ops.RequirementWatchedResource
		})
		requirements.RequiredResources = slices.Concat(others, []v1.RequiredResource{{
			RequirementName: ops.RequirementWatchedResource, TypeReference: kind, Namespace: change.namespace, Name: change.name,
		}})
		draft.Spec.Pipeline[i].Requirements = &requirements
	}
}
