package composite

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/xrd"
)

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
func (s *statusSchema) set(ctx context.Context, w *work, outcome *compose.Outcome, merge bool) error {
	shape, err := s.current(ctx, w)
	if err != nil {
		return err
	}
	status := w.Status()
	outcome.WriteStatus(status, w.xr.Definition.OwnObservedGeneration, func(field string) bool { return merge || writtenByOthers(w.Stored(), field) })
	if dropped := shape.Conform(function.Object{"status": status}); len(dropped) > 0 {
		w.Warn(reasonCompose, compose.UndeclaredWarning(dropped))
	}
	return nil
}

// crossplaneManager is the name under which Crossplane writes when it does not apply.
const crossplaneManager = "crossplane"

// writtenByOthers reports whether a field of the status is in the care of some other controller or user.
func writtenByOthers(stored *unstructured.Unstructured, field string) bool {
	return slices.ContainsFunc(function.Field[[]any](stored.Object, "metadata", "managedFields"), func(item any) bool {
		entry, _ := item.(function.Object)
		return entry["manager"] != fieldManager && entry["manager"] != crossplaneManager && entry["subresource"] == "status" && function.Field[function.Object](entry, "fieldsV1", "f:status", "f:"+field) != nil
	})
}
