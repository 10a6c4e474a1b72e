package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// metrics returns what /metrics serves, by name.
func (c *testClient) metrics(t testing.TB) map[string]*dto.MetricFamily {
	t.Helper()
	text, err := c.typed.Discovery().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(t.Context())
	noError(t, err)
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(string(text)))
	noError(t, err)
	return families
}

// writeCounts counts write requests by verb and resource, as in "PUT apps/status".
type writeCounts map[string]int

// writes returns the write requests of all clients since the plane started, refused ones included.
func (c *testClient) writes(t testing.TB) writeCounts {
	t.Helper()
	counts := writeCounts{}
	for _, metric := range c.metrics(t)["apiserver_request_total"].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if !slices.Contains([]string{"GET", "LIST", "WATCH", "HEAD"}, labels["verb"]) {
			key := labels["verb"] + " " + strings.TrimSuffix(labels["resource"]+"/"+labels["subresource"], "/")
			counts[key] += int(metric.GetCounter().GetValue())
		}
	}
	return counts
}

// settledWrites is writes, once a second has passed without one.
func (c *testClient) settledWrites(t testing.TB) writeCounts {
	t.Helper()
	last, changed := c.writes(t), time.Now()
	eventually(t, func() error {
		now := c.writes(t)
		if more := now.since(last); len(more) > 0 {
			last, changed = now, time.Now()
			return fmt.Errorf("writes go on: %v", more)
		}
		if time.Since(changed) < time.Second {
			return fmt.Errorf("writes have only just stopped: %v", now)
		}
		return nil
	})
	return last
}

// since returns the writes made after an earlier count.
func (w writeCounts) since(earlier writeCounts) writeCounts {
	more := maps.Clone(w)
	for key := range w {
		if more[key] -= earlier[key]; more[key] == 0 {
			delete(more, key)
		}
	}
	return more
}

func (w writeCounts) total() int {
	total := 0
	for _, count := range w {
		total += count
	}
	return total
}
