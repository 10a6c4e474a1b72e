package patchandtransform

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

const existing = `{observed: {composite: {resource: {spec: {v: 1}}}, resources: {a: {resource: {kind: Part, data: {zone: west}, status: {id: 7}}}}}}`

func TestRequiredSourceIsMissing(t *testing.T) {
	input := withPatch(`
  {fromFieldPath: spec.zone, toFieldPath: data.zone, policy: {fromFieldPath: Required}},
  {type: ToCompositeFieldPath, fromFieldPath: status.id}`)
	const reason = "patch 0: spec.zone is not set in the composite resource, and policy.fromFieldPath is Required"

	t.Run("a new resource waits", func(t *testing.T) {
		response := functiontest.Run(t, Function{}.Compile, input, withValue("1"))
		functiontest.Says(t, response, function.SeverityWarning, `resource "a" is not created yet: `+reason)
		if len(response.Desired.Resources) != 0 || response.Held["a"] != reason || response.Desired.Composite.Ready != function.ReadyFalse {
			t.Errorf("got %+v", response)
		}
	})
	t.Run("an existing resource is held, and still reports", func(t *testing.T) {
		response := functiontest.Run(t, Function{}.Compile, input, existing)
		functiontest.Says(t, response, function.SeverityWarning, `resource "a" is left as it is: `+reason)
		functiontest.Equal(t, response.Desired.Composite.Object, `{status: {id: 7}}`)
		if response.Held["a"] != reason {
			t.Errorf("held %v", response.Held)
		}
	})
	t.Run("an earlier step's version stays unpatched", func(t *testing.T) {
		response := functiontest.Run(t, Function{}.Compile,
			`{resources: [{name: a, patches: [{fromFieldPath: spec.v}, {fromFieldPath: spec.zone, policy: {fromFieldPath: Required}}]}]}`,
			`{observed: {composite: {resource: {spec: {v: 1}}}}, desired: {resources: {a: {resource: {kind: Part, spec: {}}}}}}`)
		functiontest.Equal(t, response.Desired.Resources["a"].Object, `{kind: Part, spec: {}}`)
	})
	t.Run("a patch from the resource holds nothing", func(t *testing.T) {
		response := functiontest.Run(t, Function{}.Compile,
			withPatch(`{type: ToCompositeFieldPath, fromFieldPath: status.arn, policy: {fromFieldPath: Required}}`), existing)
		functiontest.Says(t, response, function.SeverityWarning, "status.arn is not set in the composed resource")
		if len(response.Held) != 0 || len(response.Desired.Resources) != 1 {
			t.Errorf("got %+v", response)
		}
	})
}

func TestAnErrorInAPatchSetSaysWhere(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, `
patchSets: [{name: s, patches: [{fromFieldPath: spec.v}, {fromFieldPath: spec.v, toFieldPath: kind.x}]}]
resources: [{name: a, base: {kind: Part}, patches: [{type: PatchSet, patchSetName: s}]}]`, withValue("1"))
	functiontest.Says(t, response, function.SeverityFatal,
		`resource "a", patch 0 (patch set "s", patch 1): writing the composed resource: kind is a string`)
}

func TestPatchedValuesAreNotShared(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, `
resources:
- name: a
  base: {kind: Part, list: [{}, {}]}
  patches:
  - {fromFieldPath: spec.tags, toFieldPath: "list[*]"}
  - {fromFieldPath: spec.v, toFieldPath: "list[0].extra"}
  - {fromFieldPath: spec.v, toFieldPath: mapped, transforms: [{type: map, map: {x: {list: [1]}}}]}
  - {fromFieldPath: spec.more, toFieldPath: mapped, policy: {toFieldPath: MergeObjectsAppendArrays}}
  - {type: ToCompositeFieldPath, fromFieldPath: kind, toFieldPath: status.inner.kind}
  - {type: ToEnvironmentFieldPath, fromFieldPath: kind, toFieldPath: inner.kind}
  connectionDetails: [{name: k, type: FromValue, value: v}]`, `
context: {apiextensions.crossplane.io/environment: {inner: {}}}
desired: {composite: {resource: {status: {inner: {}}}, connectionDetails: {old: eA==}}}
observed:
  composite: {resource: {spec: {v: x, tags: {k: v}, more: {list: [2]}}}}
  resources: {a: {resource: {kind: Part}}}`)
	functiontest.Equal(t, response.Desired.Resources["a"].Object, `{kind: Part, list: [{k: v, extra: x}, {k: v}], mapped: {list: [1, 2]}}`)
}

func TestReadinessOfTheWrongTypeWarns(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, withResource(`readinessChecks: [{type: MatchTrue, fieldPath: status.id}]`), existing)
	functiontest.Says(t, response, function.SeverityWarning, `resource "a", readiness check 0: status.id is a number, not a boolean`)
	if ready := response.Desired.Resources["a"].Ready; ready != function.ReadyUnspecified {
		t.Errorf("ready is %v", ready)
	}
}

func TestTheCompositesOwnSecretReferenceWins(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, `
writeConnectionSecretToRef: {name: from-input, patches: [{fromFieldPath: spec.team, toFieldPath: namespace}]}
resources: [{name: a, base: {kind: Part}, connectionDetails: [{name: k, type: FromValue, value: v}]}]`, `
observed:
  composite: {resource: {metadata: {name: x}, spec: {crossplane: {}, team: blue, writeConnectionSecretToRef: {name: mine}}}}
  resources: {a: {resource: {kind: Part}}}`)
	functiontest.Equal(t, response.Desired.Resources["x-connection-secret"].Object["metadata"], `{name: mine, namespace: blue}`)
}

// fiveConfigMaps is a small, typical Composition and a request in which all its resources exist.
func fiveConfigMaps(t testing.TB) (function.Runner, *function.Request) {
	t.Helper()
	var resources, observed strings.Builder
	for i := range 5 {
		fmt.Fprintf(&resources, `
- name: part-%[1]d
  base: {apiVersion: v1, kind: ConfigMap, data: {part: "%[1]d"}}
  patches: [{type: PatchSet, patchSetName: common}]
  readinessChecks: [{type: None}]`, i)
		fmt.Fprintf(&observed, `
    part-%[1]d: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: shop-%[1]d, namespace: team}}}`, i)
	}
	runner, err := Function{}.Compile(functiontest.Object(t, `
patchSets:
- name: common
  patches:
  - {fromFieldPath: spec.version, toFieldPath: data.version}
  - {fromFieldPath: spec.size, toFieldPath: data.memory, transforms: [{type: map, map: {small: 1Gi, large: 8Gi}}]}
  - {fromFieldPath: spec.replicas, toFieldPath: data.workers, transforms: [`+times("4")+`, `+converted("string")+`]}
  - type: CombineFromComposite
    combine: {variables: [{fromFieldPath: metadata.name}, {fromFieldPath: spec.region}], strategy: string, string: {fmt: "%s.%s.example.org"}}
    toFieldPath: data.host
resources:`+resources.String()))
	if err != nil {
		t.Fatal(err)
	}
	return runner, functiontest.Request(t, `
observed:
  composite: {resource: {apiVersion: example.org/v1, kind: App, metadata: {name: shop}, spec: {version: v1, size: large, replicas: 3, region: eu}}}
  resources:`+observed.String())
}

func TestRunsConcurrently(t *testing.T) {
	runner, request := fiveConfigMaps(t)
	responses := make([]*function.Response, 8)
	var group sync.WaitGroup
	for i := range responses {
		group.Go(func() {
			var err error
			if responses[i], err = runner.Run(t.Context(), request); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, response := range responses {
		functiontest.Equal(t, response.Desired.Resources["part-4"].Object["data"],
			`{part: "4", version: v1, memory: 8Gi, workers: "12", host: shop.eu.example.org}`)
	}
}

func BenchmarkRun(b *testing.B) {
	runner, request := fiveConfigMaps(b)
	b.ReportAllocs()
	for b.Loop() {
		if response, err := runner.Run(b.Context(), request); err != nil || len(response.Desired.Resources) != 5 {
			b.Fatal(response, err)
		}
	}
}

func TestARepeatedNameWarnsAndTheLastCounts(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, `
patchSets:
- {name: s, patches: [{fromFieldPath: spec.v, toFieldPath: first}]}
- {name: s, patches: [{fromFieldPath: spec.v, toFieldPath: last}]}
resources:
- {name: a, base: {kind: First}}
- {name: a, base: {kind: Last}}
- {name: a, patches: [{type: PatchSet, patchSetName: s}]}`, withValue("1"))
	functiontest.Equal(t, response.Desired.Resources["a"].Object, `{kind: Last, last: 1}`)
	functiontest.Says(t, response, function.SeverityWarning, `patch set "s": two have this name`)
	functiontest.Says(t, response, function.SeverityWarning, `resource "a": two have this name`)
}
