package composite

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/xrd"
)

// machineryStatus are the fields of the status that are not a Composition's to write.
var machineryStatus = []string{"conditions", "connectionDetails", "claimConditionTypes", "lastHandledReconcileAt"}

// statusSchema writes a status as the API server would store it, so that comparing with the stored one is exact.
type statusSchema struct {
	mu     sync.Mutex
	source function.Object
	shape  *xrd.Shape
}

func (s *statusSchema) current(ctx context.Context, w *work) (*xrd.Shape, error) {
	source, err := w.Client.Schema(ctx, w.xr.Definition.Composite)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shape == nil || reflect.ValueOf(source).Pointer() != reflect.ValueOf(s.source).Pointer() {
		s.source = source
		s.shape, err = xrd.NewShape(source)
	}
	return s.shape, err
}

// set replaces the Composition's part of the status. Under mode Resources, fields stay until they are overwritten.
func (s *statusSchema) set(ctx context.Context, w *work, desired function.Object, merge bool) error {
	shape, err := s.current(ctx, w)
	if err != nil {
		return err
	}
	wanted := function.CopyObject(function.Field[function.Object](desired, "status"))
	maps.DeleteFunc(wanted, func(field string, _ any) bool { return slices.Contains(machineryStatus, field) })

	status := w.Status()
	if !merge {
		maps.DeleteFunc(status, func(field string, _ any) bool {
			return !slices.Contains(machineryStatus, field) && !writtenByOthers(w.Stored(), field)
		})
	}
	function.Overlay(status, wanted)
	if dropped := shape.Conform(function.Object{"status": status}); len(dropped) > 0 {
		w.Warn(reasonCompose, fmt.Sprintf("The Composition writes %s, which the XRD does not declare, so the API server drops it; add it to the XRD's schema",
			strings.Join(dropped, ", ")))
	}
	return nil
}

// writtenByOthers reports whether a field of the status is in the care of some other controller or user.
func writtenByOthers(stored *unstructured.Unstructured, field string) bool {
	return slices.ContainsFunc(function.Field[[]any](stored.Object, "metadata", "managedFields"), func(item any) bool {
		entry, _ := item.(function.Object)
		return entry["manager"] != fieldManager && entry["subresource"] == "status" && function.Field[function.Object](entry, "fieldsV1", "f:status", "f:"+field) != nil
	})
}

// patchSelf applies what mode Resources patched into the composite resource outside its status.
func (w *work) patchSelf(desired function.Object) {
	patch := function.Object{}
	for _, path := range [][]string{{"spec"}, {"metadata", "labels"}, {"metadata", "annotations"}} {
		if part := function.Field[function.Object](desired, path...); len(part) > 0 {
			_ = unstructured.SetNestedField(patch, function.CopyObject(part), path...)
		}
	}
	function.Overlay(w.Object.Object, patch)
}
