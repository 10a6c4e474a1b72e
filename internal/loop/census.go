package loop

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/monoplane/monoplane/internal/progress"
)

var objects = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
	Name: "monoplane_objects",
	Help: "Objects, by group, kind and state: current, in_progress, failed or deleting.",
}, []string{"group", "kind", "state"})

// takeCensus counts the loop's objects by state until the context ends. Two loops of one kind set the same numbers.
func (l *Loop) takeCensus(ctx context.Context) {
	kind := l.spec.Kind
	if progress.GoalOf(kind.GroupKind(), l.spec.Synced) == nil {
		return
	}
	defer objects.DeletePartialMatch(prometheus.Labels{"group": kind.Group, "kind": kind.Kind})
	states, counts := map[types.UID]progress.State{}, map[progress.State]int{}
	l.client.Listen(ctx, kind, func(before, after *unstructured.Unstructured) {
		for _, object := range []*unstructured.Unstructured{before, after} {
			if object != nil {
				counts[states[object.GetUID()]]--
				delete(states, object.GetUID())
			}
		}
		if after != nil {
			state := progress.Of(after)
			states[after.GetUID()] = state
			counts[state]++
		}
		for _, state := range progress.States {
			objects.WithLabelValues(kind.Group, kind.Kind, string(state)).Set(float64(counts[state]))
		}
	})
}
