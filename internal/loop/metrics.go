package loop

import (
	"strconv"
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

	// These have the names and labels that Kubernetes' controllers give them.
	queueDepth = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "workqueue_depth",
		Help: "Objects that wait for a controller, by priority.",
	}, []string{"name", "controller", "priority"})

	queueAdds = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "workqueue_adds_total",
		Help: "Times that an object began to wait for a controller.",
	}, []string{"name", "controller"})

	queueSeconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "workqueue_queue_duration_seconds",
		Help:    "Time that an object waits for a controller.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	}, []string{"name", "controller"})
)

type queueMetrics struct {
	depth  [laneCount]prometheus.Gauge
	adds   prometheus.Counter
	waited prometheus.Observer
}

func newQueueMetrics(controller string) queueMetrics {
	m := queueMetrics{adds: queueAdds.WithLabelValues(controller, controller), waited: queueSeconds.WithLabelValues(controller, controller)}
	for lane := range m.depth {
		m.depth[lane] = queueDepth.WithLabelValues(controller, controller, strconv.Itoa(lane))
	}
	return m
}

// startMetrics exports zeroes, so that a controller with nothing to do can be told from one that is not running.
func startMetrics(controller string) {
	passes.WithLabelValues(controller, resultSuccess)
	passes.WithLabelValues(controller, resultError)
	throttled.WithLabelValues(controller)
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
