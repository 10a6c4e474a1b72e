package loop

import (
	"strconv"
	"sync"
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

	workSeconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "workqueue_work_duration_seconds",
		Help:    "Time that a controller spends on an object.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	}, []string{"name", "controller"})

	queueRetries = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "workqueue_retries_total",
		Help: "Times that an object was put off until later.",
	}, []string{"name", "controller"})

	underWay = newPassesUnderWay()
)

// passesUnderWay reports how long the passes that are running have been at it.
type passesUnderWay struct {
	total, longest *prometheus.Desc
	// queues holds every *queue that is open.
	queues sync.Map
}

func newPassesUnderWay() *passesUnderWay {
	labels := []string{"name", "controller"}
	u := &passesUnderWay{
		total:   prometheus.NewDesc("workqueue_unfinished_work_seconds", "Time spent so far on all reconciles that are running.", labels, nil),
		longest: prometheus.NewDesc("workqueue_longest_running_processor_seconds", "Time spent so far on the oldest reconcile that is running.", labels, nil),
	}
	metrics.Registry.MustRegister(u)
	return u
}

// Describe implements prometheus.Collector.
func (u *passesUnderWay) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- u.total
	descriptions <- u.longest
}

// Collect implements prometheus.Collector.
func (u *passesUnderWay) Collect(samples chan<- prometheus.Metric) {
	totals, longest := map[string]time.Duration{}, map[string]time.Duration{}
	for key := range u.queues.Range {
		q := key.(*queue)
		total, oldest := q.timeUnderWay()
		totals[q.name], longest[q.name] = totals[q.name]+total, max(longest[q.name], oldest)
	}
	for name, total := range totals {
		samples <- prometheus.MustNewConstMetric(u.total, prometheus.GaugeValue, total.Seconds(), name, name)
		samples <- prometheus.MustNewConstMetric(u.longest, prometheus.GaugeValue, longest[name].Seconds(), name, name)
	}
}

type queueMetrics struct {
	depth          [laneCount]prometheus.Gauge
	adds, retries  prometheus.Counter
	waited, worked prometheus.Observer
}

func newQueueMetrics(controller string) queueMetrics {
	m := queueMetrics{
		adds: queueAdds.WithLabelValues(controller, controller), retries: queueRetries.WithLabelValues(controller, controller),
		waited: queueSeconds.WithLabelValues(controller, controller), worked: workSeconds.WithLabelValues(controller, controller),
	}
	for lane := range m.depth {
		m.depth[lane] = queueDepth.WithLabelValues(controller, controller, strconv.Itoa(lane-int(laneRoutine)))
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
