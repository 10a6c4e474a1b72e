// Package series looks after the Operations that one CronOperation or WatchOperation makes.
//
// In each pass, Load the series, Start what is due, and Finish.
package series

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	ops "github.com/monoplane/monoplane/api/ops/v1alpha1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// A Series is one owner's Operations during one pass.
type Series struct {
	pass  *loop.Pass
	label string
	spec  ops.SeriesSpec

	running, succeeded, failed []*unstructured.Unstructured
}

// Load finds the Operations that have the label with the name of the pass's object.
func Load(ctx context.Context, pass *loop.Pass, label string, spec ops.SeriesSpec) (*Series, error) {
	operations, err := pass.Client.List(ctx, ops.OperationGroupVersionKind, "", map[string]string{label: pass.Object.GetName()})
	s := &Series{pass: pass, label: label, spec: spec}
	for _, operation := range operations {
		switch status := function.StatusOf(operation.Object, ops.TypeSucceeded); {
		case operation.GetDeletionTimestamp() != nil:
		case status == function.ConditionTrue:
			s.succeeded = append(s.succeeded, operation)
		case status == function.ConditionFalse:
			s.failed = append(s.failed, operation)
		default:
			s.running = append(s.running, operation)
		}
	}
	return s, err
}

// Blocked reports whether the concurrency policy holds back another Operation for now.
func (s *Series) Blocked() bool {
	return s.spec.ConcurrencyPolicy == ops.ConcurrencyForbid && len(s.running) > 0
}

// Draft returns an Operation made from the template, for the caller to adjust.
func (s *Series) Draft(suffix string) *ops.Operation {
	owner, template := s.pass.Stored(), s.spec.OperationTemplate
	draft := &ops.Operation{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Name:            owner.GetName() + "-" + suffix,
		Labels:          labels.Merge(template.Metadata.Labels, labels.Set{s.label: owner.GetName()}),
		Annotations:     labels.Merge(template.Metadata.Annotations, nil),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())},
	}}
	draft.SetGroupVersionKind(ops.OperationGroupVersionKind)
	draft.Spec.Pipeline = slices.Clone(draft.Spec.Pipeline)
	return draft
}

// Start creates an Operation that was due at a time. Its name must follow from its occasion, so that a second try
// finds the first. Under the policy Replace, it first deletes the running ones that it supersedes.
func (s *Series) Start(ctx context.Context, draft *ops.Operation, due time.Time, supersedes func(running *unstructured.Unstructured) bool) error {
	for _, earlier := range slices.Clone(s.running) {
		if s.spec.ConcurrencyPolicy != ops.ConcurrencyReplace || earlier.GetName() == draft.Name || !supersedes(earlier) {
			continue
		}
		if _, err := s.pass.Client.Delete(ctx, earlier, metav1.DeletePropagationBackground); err != nil {
			return fmt.Errorf("cannot replace %s: %w", kube.RefOf(earlier), err)
		}
		s.running = slices.DeleteFunc(s.running, func(other *unstructured.Unstructured) bool { return other == earlier })
	}

	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(draft)
	if err != nil {
		return err
	}
	switch created, err := s.pass.Client.Create(ctx, &unstructured.Unstructured{Object: content}); {
	case err == nil:
		s.running = append(s.running, created)
	case !apierrors.IsAlreadyExists(err):
		return fmt.Errorf("cannot create Operation %s: %w", draft.Name, err)
	}
	s.pass.Status()["lastScheduleTime"] = due.UTC().Format(time.RFC3339)
	return nil
}

// Finish stores the status, and only then deletes old Operations: until the status says that an Operation was made,
// its existence is all that keeps it from being made again.
func (s *Series) Finish(ctx context.Context) error {
	s.report()
	surplus := slices.Concat(oldest(s.succeeded, s.spec.SuccessfulHistoryLimit), oldest(s.failed, s.spec.FailedHistoryLimit))
	if len(surplus) == 0 {
		return nil
	}
	if err := s.pass.SaveStatus(ctx); err != nil {
		return err
	}
	for _, operation := range surplus {
		if _, err := s.pass.Client.Delete(ctx, operation, metav1.DeletePropagationBackground); err != nil {
			return fmt.Errorf("cannot delete the old %s: %w", kube.RefOf(operation), err)
		}
	}
	return nil
}

func (s *Series) report() {
	status := s.pass.Status()
	delete(status, "runningOperationRefs")
	slices.SortFunc(s.running, func(a, b *unstructured.Unstructured) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for _, operation := range s.running {
		status["runningOperationRefs"] = append(function.Field[[]any](status, "runningOperationRefs"), function.Object{"name": operation.GetName()})
	}
	for _, operation := range s.succeeded {
		status["lastSuccessfulTime"] = max(function.Field[string](status, "lastSuccessfulTime"), finishedAt(operation))
	}
}

// oldest returns all but the Operations that finished last.
func oldest(finished []*unstructured.Unstructured, keep int32) []*unstructured.Unstructured {
	slices.SortStableFunc(finished, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(finishedAt(a), finishedAt(b)), ByVersion(a, b))
	})
	return finished[:max(0, len(finished)-int(keep))]
}

// ByVersion orders objects of one kind by when they were last written.
func ByVersion(a, b *unstructured.Unstructured) int {
	x, y := a.GetResourceVersion(), b.GetResourceVersion()
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
}

// finishedAt is a time in UTC, which sorts as text.
func finishedAt(operation *unstructured.Unstructured) string {
	for _, item := range function.Field[[]any](operation.Object, "status", "conditions") {
		if condition, _ := item.(function.Object); condition["type"] == ops.TypeSucceeded {
			return function.Field[string](condition, "lastTransitionTime")
		}
	}
	return ""
}
