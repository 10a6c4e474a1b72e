package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestBuiltInProvidersWriteNothingWhileIdle(t *testing.T) {
	p := planeWithTofu(t, "--poll-interval", "1s")
	ns := p.namespace(t)
	remote := p.remoteCluster(t, ns)
	charts, _ := serveCharts(t)
	p.apply(t, ns, `{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: "{big: 12345678901, ratio: 0.5, none: null, list: []}"}}`)
	resources := slices.Concat(
		p.apply(t, ns, providerExample(t, "nop.md")),
		p.apply(t, ns, providerExample(t, "workspace.md")),
		p.apply(t, ns, providerExample(t, "kubernetes.md", "team-a", ns, "shop", "idle-shop"))[1:],
		p.apply(t, ns, providerExample(t, "helm.md", "team-a", ns, "https://charts.example.org", charts, "namespace: store", "namespace: idle-store"))[1:],
	)
	for _, resource := range resources {
		p.waitCondition(t, resource, "Ready", "True")
	}
	eventually(t, func() error {
		if members := p.list(t, kubernetesNamespaced, "Object", ns, "kubernetes.crossplane.io/owned-by-collection"); len(members) != 1 {
			return fmt.Errorf("the collection has %d members", len(members))
		}
		return nil
	})
	before := p.settledWrites(t)

	looks := func() map[string]float64 {
		counts := map[string]float64{}
		for _, metric := range p.metrics(t)["monoplane_reconcile_total"].GetMetric() {
			counts[metric.GetLabel()[0].GetValue()] += metric.GetCounter().GetValue()
		}
		return counts
	}
	earlier := looks()
	eventually(t, func() error {
		now := looks()
		for _, resource := range resources {
			if name := loopOf(resource); now[name] < earlier[name]+4 {
				return fmt.Errorf("%s has made %v passes", name, now[name])
			}
		}
		return nil
	})
	if since := p.writes(t).since(before); since.total() > 0 {
		t.Errorf("an idle plane wrote %v", since)
	}
	if revisions := remote.list(t, "v1", "Secret", "idle-store", "owner=helm"); len(revisions) != 1 {
		t.Errorf("the release has %d revisions", len(revisions))
	}
}

func loopOf(resource *unstructured.Unstructured) string {
	name := strings.ToLower(resource.GroupVersionKind().GroupKind().String())
	if resource.GetKind() == "ObservedObjectCollection" {
		return "collection/" + name
	}
	return "managed/" + name
}
