package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/component-base/metrics/legacyregistry"
)

func metricsHandler(ours prometheus.Gatherer) http.Handler {
	both := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := legacyregistry.DefaultGatherer.Gather()
		more, moreErr := ours.Gather()
		return mergeFamilies(families, more), errors.Join(err, moreErr)
	})
	return promhttp.HandlerFor(both, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// mergeFamilies joins two registries that both describe the Go runtime and work queues, which prometheus.Gatherers refuses to do.
func mergeFamilies(families, more []*dto.MetricFamily) []*dto.MetricFamily {
	byName := make(map[string]*dto.MetricFamily, len(families))
	for _, family := range families {
		byName[family.GetName()] = family
	}
	for _, family := range more {
		known := byName[family.GetName()]
		if known == nil {
			families = append(families, family)
			continue
		}
		for _, metric := range family.GetMetric() {
			sameSeries := func(other *dto.Metric) bool { return slices.EqualFunc(metric.GetLabel(), other.GetLabel(), sameLabel) }
			if known.GetType() == family.GetType() && !slices.ContainsFunc(known.GetMetric(), sameSeries) {
				known.Metric = append(known.Metric, metric)
			}
		}
	}
	slices.SortFunc(families, func(a, b *dto.MetricFamily) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return families
}

func sameLabel(a, b *dto.LabelPair) bool {
	return a.GetName() == b.GetName() && a.GetValue() == b.GetValue()
}
