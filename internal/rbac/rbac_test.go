package rbac

import (
	"strings"
	"testing"
)

func TestNoNameLeadsToRightsOverOtherKinds(t *testing.T) {
	for name, refusal := range map[string]string{
		"buckets.s3.aws.upbound.io":              "",
		"machines.cluster.x-k8s.io":              "",
		"objects.kubernetes.crossplane.io":       "",
		"files.local.monoplane.dev":              "",
		"secrets":                                "not the name",
		"secrets.":                               "not the name",
		"*.example.org":                          "not the name",
		"pods/exec.example.org":                  "not the name",
		"things.*":                               "not the name",
		"deployments.apps":                       "Kubernetes",
		"clusterroles.rbac.authorization.k8s.io": "Kubernetes",
		"things.k8s.io":                          "Kubernetes",
		"things.node.kubernetes.io":              "Kubernetes",
		"providers.pkg.crossplane.io":            "control plane",
		"terraformproviders.pkg.monoplane.dev":   "control plane",
	} {
		if _, err := Parse(name); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v, want %q", name, err, refusal)
		}
	}
}

func TestALongRevisionGetsNoInvalidLabel(t *testing.T) {
	for _, role := range OfRevision(strings.Repeat("r", 100), nil, false) {
		for key, value := range role.Labels {
			if len(value) > 63 {
				t.Errorf("%s has the label %s=%s", role.Name, key, value)
			}
		}
	}
}
