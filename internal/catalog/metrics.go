package catalog

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote"
)

// The names and labels are Crossplane's, so that its dashboards work.
var (
	requestLabels  = []string{"function_name", "function_package", "grpc_target", "grpc_method"}
	responseLabels = append([]string{"grpc_code", "result_severity"}, requestLabels...)

	requests = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "function_run_function_request_total",
		Help: "Calls to functions that have begun.",
	}, requestLabels)

	responses = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "function_run_function_response_total",
		Help: "Calls to functions that have ended, by code and gravest result.",
	}, responseLabels)

	seconds = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "function_run_function_seconds",
		Help:    "Time that a call to a function takes.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
	}, responseLabels)
)

// measured is a function whose calls are counted. Two are equal while the same code answers under the same name.
type measured struct {
	function             function.Function
	name, source, target string
	// rehearsed is set for a plan, whose calls would otherwise set off alerts about the real ones.
	rehearsed bool
}

func (m measured) Compile(input function.Object) (function.Runner, error) {
	runner, err := m.function.Compile(input)
	if err != nil || m.rehearsed {
		return runner, err
	}
	return measuredRunner{measured: m, runner: runner}, nil
}

type measuredRunner struct {
	measured
	runner function.Runner
}

func (m measuredRunner) Run(ctx context.Context, request *function.Request) (*function.Response, error) {
	var method string
	if connection, ok := m.function.(*remote.Connection); ok {
		method = connection.Method()
	}
	requests.WithLabelValues(m.name, m.source, m.target, method).Inc()
	started := time.Now()
	response, err := m.runner.Run(ctx, request)
	labels := []string{status.Code(err).String(), gravest(response), m.name, m.source, m.target, method}
	responses.WithLabelValues(labels...).Inc()
	seconds.WithLabelValues(labels...).Observe(time.Since(started).Seconds())
	return response, err
}

// Lint implements function.Linter, for the runners that do.
func (m measuredRunner) Lint(composite function.SchemaSelector, schemas function.Schemas) (warnings []string, err error) {
	if linter, ok := m.runner.(function.Linter); ok {
		return linter.Lint(composite, schemas)
	}
	return nil, nil
}

func gravest(response *function.Response) string {
	severity := "Normal"
	if response == nil {
		return severity
	}
	for _, result := range response.Results {
		if result.Severity == function.SeverityFatal {
			return "Fatal"
		} else if result.Severity != function.SeverityNormal {
			severity = "Warning"
		}
	}
	return severity
}
