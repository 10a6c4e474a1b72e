package extraresources

import (
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

const (
	sources = `
  extraResources:
  - {into: settings, apiVersion: v1, kind: ConfigMap, namespace: team, ref: {name: main}}
  - into: nets
    apiVersion: example.org/v1
    kind: Net
    type: Selector
    selector: {maxMatch: 2, matchLabels: [{key: zone, valueFromFieldPath: spec.zone}]}
  - into: unasked
    apiVersion: example.org/v1
    kind: Net
    type: Selector
    selector: {matchLabels: [{key: tier, valueFromFieldPath: spec.tier, fromFieldPathPolicy: Optional}]}`
	composite = "observed: {composite: {resource: {spec: {zone: west}}}}\n"
)

func TestAsksFirst(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, "spec:"+sources, composite)
	functiontest.Equal(t, protojson.EncodeResponse(response), `
requirements:
  resources:
    settings: {apiVersion: v1, kind: ConfigMap, namespace: team, matchName: main}
    nets: {apiVersion: example.org/v1, kind: Net, matchLabels: {labels: {zone: west}}}`)
}

func TestStoresSortedLists(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, "spec:"+sources, composite+`
context: {other: 1}
requiredResources:
  settings: {items: [{resource: {data: {k: v}}}]}
  nets: {items: [{resource: {metadata: {name: c}}}, {resource: {metadata: {name: a}}}, {resource: {metadata: {name: b}}}]}`)
	functiontest.Equal(t, response.Context, `
other: 1
apiextensions.crossplane.io/extra-resources:
  settings: [{data: {k: v}}]
  nets: [{metadata: {name: a}}, {metadata: {name: b}}]`)
}

func TestNothingFound(t *testing.T) {
	const request = composite + `requiredResources: {settings: {}, nets: {}}`
	response := functiontest.Run(t, Function{}.Compile, "spec:"+sources, request)
	functiontest.Says(t, response, function.SeverityFatal, `settings: ConfigMap "main" in namespace team does not exist`)
	if len(response.Requirements.Resources) != 2 {
		t.Error("the requirements are lost, so creating the ConfigMap would wake nobody")
	}

	response = functiontest.Run(t, Function{}.Compile, "spec:\n  policy: {resolution: Optional}\n  context: {key: mine}"+sources, request)
	functiontest.Equal(t, response.Context, `{mine: {nets: []}}`)
}

func TestCompileRefuses(t *testing.T) {
	const source = `{into: a, apiVersion: v1, kind: Secret, ref: {name: x}`
	functiontest.Refuses(t, Function{}.Compile, map[string]string{
		`{spec: {extraResources: [{into: a}]}}`:                                 "entry 0: into, apiVersion and kind are required",
		`{spec: {extraResources: [` + source + `}, ` + source + `}]}}`:          `entry 1: into "a" is used twice`,
		`{spec: {extraResources: [` + source + `, selector: {mode: Single}}]}}`: `unknown field "selector.mode"`,
	})
}
