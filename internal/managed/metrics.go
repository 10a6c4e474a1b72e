package managed

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

const metricPrefix = "crossplane_managed_resource_"

var (
	existing = gauge("exists", "Managed resources, by kind.")
	ready    = gauge("ready", "Managed resources that are Ready, by kind.")
	synced   = gauge("synced", "Managed resources that are Synced, by kind.")

	firstReconcile = histogram("first_time_to_reconcile_seconds", "Time from creating a managed resource to its first status.")
	firstReadiness = histogram("first_time_to_readiness_seconds", "Time from creating a managed resource until it is first Ready.")
	deletion       = histogram("deletion_seconds", "Time from deleting a managed resource until it is gone.")
	drift          = histogram("drift_seconds", "Time from last finding an external resource as asked until its drift was undone.")
)

func gauge(name, help string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{Name: metricPrefix + name, Help: help}, []string{"gvk"})
}

func histogram(name, help string) *prometheus.HistogramVec {
	return promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: metricPrefix + name, Help: help, Buckets: []float64{1, 5, 15, 60, 300, 900, 3600},
	}, []string{"gvk"})
}

// standing is what the metrics last counted an object as.
type standing struct{ reconciled, wasReady, ready, synced bool }

// measure keeps the metrics of one kind until the context ends.
func measure(ctx context.Context, client *kube.Client, kind schema.GroupVersionKind) {
	label := kind.String()
	counted := map[types.UID]standing{}
	count := func(s standing, by float64) {
		existing.WithLabelValues(label).Add(by)
		if s.ready {
			ready.WithLabelValues(label).Add(by)
		}
		if s.synced {
			synced.WithLabelValues(label).Add(by)
		}
	}
	for _, vector := range []*prometheus.GaugeVec{existing, ready, synced} {
		vector.WithLabelValues(label).Set(0)
	}

	client.Listen(ctx, kind, func(before, after *unstructured.Unstructured) {
		var old standing
		var known bool
		if before != nil {
			if old, known = counted[before.GetUID()]; known {
				count(old, -1)
				delete(counted, before.GetUID())
			}
		}
		if after == nil {
			if since := before.GetDeletionTimestamp(); since != nil {
				deletion.WithLabelValues(label).Observe(time.Since(since.Time).Seconds())
			}
			return
		}
		now := standingOf(after, old)
		age := time.Since(after.GetCreationTimestamp().Time).Seconds()
		if known && now.reconciled && !old.reconciled {
			firstReconcile.WithLabelValues(label).Observe(age)
		}
		if known && now.wasReady && !old.wasReady {
			firstReadiness.WithLabelValues(label).Observe(age)
		}
		counted[after.GetUID()] = now
		count(now, 1)
	})
}

func standingOf(object *unstructured.Unstructured, old standing) standing {
	isSynced := crossplane.ConditionOf(object.Object, crossplane.TypeSynced)
	isReady := crossplane.ConditionOf(object.Object, crossplane.TypeReady).IsTrue()
	return standing{reconciled: isSynced.Status != "", wasReady: old.wasReady || isReady, ready: isReady, synced: isSynced.IsTrue()}
}

// lastMatched knows when each external resource was last found as asked.
type lastMatched struct{ times sync.Map }

func (m *lastMatched) now(ref kube.Ref) { m.times.Store(ref, time.Now()) }

func (m *lastMatched) forget(ref kube.Ref) { m.times.Delete(ref) }

func (m *lastMatched) drifted(ref kube.Ref) {
	if last, known := m.times.Load(ref); known {
		drift.WithLabelValues(ref.Kind.String()).Observe(time.Since(last.(time.Time)).Seconds())
	}
}
