package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// plainCRD defines a namespaced kind that takes any content, in a group of its own.
func plainCRD(kind string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.%[2]s.example.org}
spec:
  group: %[2]s.example.org
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, kind, strings.ToLower(kind))
}

// plainObject is an object of a kind from plainCRD.
func plainObject(kind, name string) string {
	return fmt.Sprintf("{apiVersion: %s.example.org/v1, kind: %s, metadata: {name: %s}}\n", strings.ToLower(kind), kind, name)
}

func TestUpRestartWritesNothing(t *testing.T) {
	p := startPlane(t)
	ns := p.namespace(t)
	p.apply(t, ns, plainCRD("Pebble"))
	pebble := p.apply(t, ns, plainObject("Pebble", "one"))[0]
	p.settledWrites(t)

	p.restart(t)
	if got := p.get(t, pebble); got.GetResourceVersion() != pebble.GetResourceVersion() {
		t.Errorf("the object changed:\n%s", asYAML(got))
	}
	if writes := p.settledWrites(t); writes.total() > 0 {
		t.Errorf("the restart wrote %v", writes)
	}
	// Heartbeats come less often than a test can wait, so look for what they would renew.
	if leases := p.list(t, "coordination.k8s.io/v1", "Lease", "", ""); len(leases) > 0 {
		t.Errorf("the plane holds a lease:\n%s", asYAML(leases[0]))
	}
	if logs := p.logs(); strings.Contains(logs, "WRN") || strings.Contains(logs, "ERR") {
		t.Error("a healthy plane logged a problem")
	}
}
