package e2e

import "testing"

func TestAChangedEnvironmentConfigRecomposesItsReaders(t *testing.T) {
	t.Parallel()
	a := apps{newShelves(t, sharedPlane(t))}
	a.put(t, appXRD, "$KIND", "App", "$PLURAL", "apps")
	a.put(t, `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: $GROUP}
spec:
  compositeTypeRef: {apiVersion: $GROUP/v1, kind: App}
  pipeline:
  - step: environment
    functionRef: {name: function-environment-configs}
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      spec:
        environmentConfigs:
        - ref: {name: $NS}
        - {type: Selector, selector: {mode: Multiple, matchLabels: [{key: overrides, type: Value, value: $NS}]}}
  - step: build
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources: [`+part("a", "", `{type: FromEnvironmentFieldPath, fromFieldPath: zone, toFieldPath: data.zone}`)+`]
`)
	config := func(name, labels, zone string) string {
		return "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: " + name + ", labels: {" + labels + "}}, data: {zone: " + zone + "}}"
	}
	xr := a.waitCondition(t, a.make(t, "App", "shop", ""), "Synced", "False", `step "environment"`, a.ns)
	a.put(t, config("$NS", "", "north"))
	child := a.waitField(t, a.part(t, "a"), "north", "data", "zone")
	base := a.put(t, config("$NS", "", "south"))
	a.waitField(t, child, "south", "data", "zone")
	a.put(t, config("$NS-more", "overrides: $NS", "east"))
	a.waitField(t, child, "east", "data", "zone")
	a.put(t, config("$NS-more", "", "east"))
	a.waitField(t, child, "south", "data", "zone")

	a.delete(t, base)
	a.waitCondition(t, xr, "Synced", "False")
	a.wantUntouched(t, child)
}
