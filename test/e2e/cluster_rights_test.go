package e2e

import "testing"

func TestACompositionRecoversOnceItsKindIsAllowed(t *testing.T) {
	t.Parallel()
	a := newApps(t, clusterPlane(t), part("a", ""),
		`{name: limits, base: {apiVersion: v1, kind: LimitRange, spec: {limits: []}}, readinessChecks: [{type: None}]}`)
	xr := a.make(t, "App", "shop", "")
	a.waitCondition(t, xr, "Synced", "False", "limitranges", "forbidden")
	a.put(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $GROUP, labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}},
  rules: [{apiGroups: [""], resources: [limitranges], verbs: ["*"]}]}`)
	a.waitCondition(t, xr, "Ready", "True")
	if made := a.list(t, "v1", "LimitRange", a.ns, ""); len(made) != 1 {
		t.Errorf("there are %d LimitRanges", len(made))
	}
}
