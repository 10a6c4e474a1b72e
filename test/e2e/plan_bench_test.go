package e2e

import (
	"fmt"
	"testing"
	"time"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

// BenchmarkPlanOverAThousandXRs times the whole command, for an edit that changes each XR's ConfigMap.
func BenchmarkPlanOverAThousandXRs(b *testing.B) {
	const group, count = "bench.plan.example.org", 1000
	p := startPlane(b)
	ns := p.namespace(b)
	composition := func(value string) string {
		return plannedComposition(group, "App", "", plannedConfigMap("settings", value, "{fromFieldPath: spec.a, toFieldPath: data.a}"))
	}
	p.rollOut(b, plannedXRD(group, "App")+composition("before"))
	for i := range count {
		p.apply(b, ns, plannedXR(group, "App", fmt.Sprint("app-", i), fmt.Sprint("a: v", i)))
	}
	eventuallyWithin(b, 10*time.Minute, func() error {
		if made := len(p.list(b, "v1", "ConfigMap", ns, "crossplane.io/composite")); made < count {
			return fmt.Errorf("%d ConfigMaps exist", made)
		}
		return nil
	})
	p.settledWrites(b)
	cpu := func() float64 {
		return p.metrics(b)["process_cpu_seconds_total"].GetMetric()[0].GetCounter().GetValue()
	}
	before := cpu()
	for b.Loop() {
		if got := p.cleanPlan(b, composition("after")).Summary.Objects[planapi.Update]; got != count+1 {
			b.Fatalf("%d objects would be updated", got)
		}
	}
	b.ReportMetric((cpu()-before)/float64(b.N), "plane-cpu-s/op")
}
