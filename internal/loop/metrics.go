package loop

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const (
	resultSuccess = "success"
	resultError   = "error"
	resultStale   = "stale"
)

var (
	passes = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "monoplane_reconcile_total",
		Help: "Reconciles, by controller and result.",
	}, []string{"controller", "result"})

	passSeconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "monoplane_reconcile_seconds",
		Help:    "Time that a reconcile takes, by controller.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	}, []string{"controller"})

	throttled = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "monoplane_reconcile_throttled_total",
		Help: "Reconciles put off because their object changes too often, by controller.",
	}, []string{"controller"})
)

// startMetrics exports zeroes, so that a controller with nothing to do can be told from one that is not running.
func startMetrics(controller string) {
	passes.WithLabelValues(controller, resultSuccess)
	passes.WithLabelValues(controller, resultError)
}

func recordPass(controller string, took time.Duration, err error) {
	result := resultSuccess
	switch {
	case IsStale(err):
		result = resultStale
	case err != nil:
		result = resultError
	}
	passes.WithLabelValues(controller, result).Inc()
	passSeconds.WithLabelValues(controller).Observe(took.Seconds())
}
