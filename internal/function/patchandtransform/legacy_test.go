package patchandtransform

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

// legacySpec leans on every default of mode Resources.
const legacySpec = `
compositeTypeRef: {apiVersion: example.org/v1, kind: XStore}
patchSets:
- name: sized
  patches:
  - fromFieldPath: spec.size
    toFieldPath: spec.disk
    transforms: [{type: math, math: {multiply: 2}}, {type: string, string: {fmt: "%dGi"}}]
resources:
- name: a
  base: {kind: Part, metadata: {name: dropped, namespace: dropped}, spec: {tags: {team: base}, zones: [a]}}
  patches:
  - {type: PatchSet, patchSetName: sized}
  - {fromFieldPath: spec.tags, policy: {mergeOptions: {keepMapValues: true}}}
  - {fromFieldPath: spec.zones, policy: {mergeOptions: {appendSlice: true}}}
  - {fromFieldPath: spec.tier, transforms: [{type: match, match: {patterns: [{literal: gold, result: 1}]}}]}
  - {type: ToCompositeFieldPath, fromFieldPath: status.id}
  connectionDetails:
  - {fromConnectionSecretKey: password}
  - {name: id, fromFieldPath: status.id}
  - {name: port, value: "5432"}
  readinessChecks: [{type: MatchCondition, matchCondition: {}}]
- base: {kind: Part, metadata: {name: dropped, labels: {k: v}}}
  patches: [{fromFieldPath: spec.tier, toFieldPath: metadata.name}]`

const (
	legacyComposite = `composite: {resource: {spec: {size: 10, tier: gold, tags: {team: xr, cost: low}, zones: [a, b]}}}`
	legacyNew       = `{observed: {` + legacyComposite + `}}`
	legacyExisting  = `{observed: {` + legacyComposite + `, resources: {a: {
  connectionDetails: {password: cHc=},
  resource: {kind: Part, metadata: {name: live}, status: {id: 7, conditions: [{type: Ready, status: "True"}]}}}}}}`
)

func TestLegacyDefaults(t *testing.T) {
	response := functiontest.Run(t, CompileLegacy, legacySpec, legacyNew)
	functiontest.Equal(t, response.Desired.Resources["a"].Object,
		`{kind: Part, spec: {disk: 20Gi, tier: 1, tags: {team: base, cost: low}, zones: [a, b]}}`)
	functiontest.Equal(t, response.Desired.Resources["resource-1"].Object, `{kind: Part, metadata: {name: gold, labels: {k: v}}}`)

	response = functiontest.Run(t, CompileLegacy, legacySpec, legacyExisting)
	functiontest.Equal(t, response.Desired.Composite.Object, `{status: {id: 7}}`)
	want := map[string][]byte{"password": []byte("pw"), "id": []byte("7"), "port": []byte("5432")}
	if diff := cmp.Diff(want, response.Desired.Composite.ConnectionDetails); diff != "" {
		t.Error(diff)
	}
	if response.Desired.Resources["a"].Ready != function.ReadyTrue || response.Context != nil {
		t.Errorf("got %+v", response)
	}
}

func TestLegacyKeepsIntegers(t *testing.T) {
	response := functiontest.Run(t, CompileLegacy, withTransforms(formatted("%v")), withValue("1000000"))
	functiontest.Equal(t, response.Desired.Resources["a"].Object["out"], `"1000000"`)
}

func TestLegacyMergesWithTheLiveObject(t *testing.T) {
	const live = `{k: live, own: 1, list: [a]}`
	for options, want := range map[string]string{
		`null`:                  `{k: xr, list: [b]}`,
		`{}`:                    `{k: xr, own: 1, list: [b]}`,
		`{keepMapValues: true}`: live,
		`{appendSlice: true}`:   `{k: xr, own: 1, list: [a, b]}`,
		`{keepMapValues: true, appendSlice: true}`: `{k: live, own: 1, list: [a, b]}`,
	} {
		t.Run(options, func(t *testing.T) {
			spec := withPatch(`{fromFieldPath: spec.v, policy: {mergeOptions: ` + options + `}}`)
			// Once the result is live, it must be a fixed point.
			for _, state := range []string{live, want} {
				response := functiontest.Run(t, CompileLegacy, spec,
					`{observed: {composite: {resource: {spec: {v: {k: xr, list: [b]}}}}, resources: {a: {resource: {spec: {v: `+state+`}}}}}}`)
				functiontest.Equal(t, response.Desired.Resources["a"].Object["spec"], `{v: `+want+`}`)
			}
		})
	}
}

func TestLegacyWritesTheCompositeWithoutLosingItsValues(t *testing.T) {
	response := functiontest.Run(t, CompileLegacy, withPatch(`
  {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: metadata.labels.id},
  {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "spec.disks[1].id"},
  {type: ToCompositeFieldPath, fromFieldPath: status.seen, policy: {mergeOptions: {appendSlice: true}}}`), `
observed:
  composite: {resource: {spec: {size: 1, disks: [{name: a}, {name: b}]}, status: {seen: {ids: [old, x]}}}}
  resources: {a: {resource: {status: {id: x, seen: {ids: [x]}}}}}`)
	functiontest.Equal(t, response.Desired.Composite.Object,
		`{metadata: {labels: {id: x}}, spec: {disks: [{name: a}, {name: b, id: x}]}, status: {seen: {ids: [old, x]}}}`)
}

func TestLegacyHoldsOnlyTheResourceWhosePatchFails(t *testing.T) {
	for _, failing := range []string{
		`{fromFieldPath: spec.zone, policy: {fromFieldPath: Required}}`,
		`{fromFieldPath: spec.v, transforms: [{type: map, map: {k: v}}]}`,
	} {
		spec := `{resources: [
  {name: a, base: {kind: Part}, patches: [` + failing + `, {type: ToCompositeFieldPath, fromFieldPath: status.id}]},
  {name: b, base: {kind: Part}}]}`
		for request, composite := range map[string]string{withValue("1"): `{}`, existing: `{status: {id: 7}}`} {
			response := functiontest.Run(t, CompileLegacy, spec, request)
			functiontest.Says(t, response, function.SeverityFatal, "")
			functiontest.Says(t, response, function.SeverityWarning, `resource "a" is `)
			functiontest.Equal(t, response.Desired.Composite.Object, composite)
			if desired := response.Desired; response.Held["a"] == "" || len(desired.Resources) != 1 || desired.Composite.Ready != function.ReadyFalse {
				t.Errorf("%s: got %+v", failing, response)
			}
		}
	}
}

func TestLegacyRefuses(t *testing.T) {
	functiontest.Refuses(t, CompileLegacy, map[string]string{
		`{mode: Resources}`:                                             "needs a list of resources",
		`{resources: [{name: a}]}`:                                      `resource "a": base is required`,
		`{resources: [{base: {kind: Part}}, 3]}`:                        `resource 1: base is required`,
		`{resources: [{name: a, base: {kind: A}}, {name: a}]}`:          `resource "a": two resources have this name`,
		`{environment: {}}`:                                             "environment is not available in mode Resources",
		withPatch(`{type: FromEnvironmentFieldPath, fromFieldPath: a}`): `resource "a": patch 0: the environment is not available in mode Resources: monoplane convert`,
		withPatch(`{policy: {toFieldPath: Replace}}`):                   "policy.toFieldPath is not available",
		withPatch(`{policy: {mergeOptions: {all: 1}}}`):                 `unknown field "mergeOptions.all"`,
		withPatch(`{type: Copy}`):                                       `resource "a": patch 0: type "Copy" is not one of`,

		withTransforms(`{type: string, string: {type: Replace}}`): "transform 0: string.type Replace is not available",
	})
}

func TestConvertedInputRendersTheSame(t *testing.T) {
	asPipeline := func(spec function.Object) (function.Runner, error) {
		input, _, err := ConvertLegacy(spec)
		if err != nil {
			return nil, err
		}
		return Function{}.Compile(input)
	}
	for _, request := range []string{legacyNew, legacyExisting, `{}`} {
		want, got := functiontest.Run(t, CompileLegacy, legacySpec, request), functiontest.Run(t, asPipeline, legacySpec, request)
		if diff := cmp.Diff(want.Desired, got.Desired); diff != "" || len(got.Desired.Resources) != 2 {
			t.Errorf("%s: %s%v", request, diff, got.Results)
		}
	}
}

func TestConvertWarnsWhereAPipelineDiffers(t *testing.T) {
	for spec, want := range map[string]string{
		withTransforms(formatted("%d")):                                    "",
		withTransforms(formatted("%vGi")):                                  `fmt "%vGi": in a pipeline %v prints`,
		`{resources: [{base: {kind: Part}}]}`:                              `resource 0 has no name and is called "resource-0"`,
		withPatch(`{fromFieldPath: spec.v, policy: {mergeOptions: {}}}`):   `resource "a", patch 0: a pipeline merges spec.v with the base`,
		withPatch(`{type: ToCompositeFieldPath, fromFieldPath: spec.v}`):   "so spec.v is dropped",
		withPatch(`{type: ToCompositeFieldPath, fromFieldPath: status.v}`): "",
		withPatch(`{type: ToEnvironmentFieldPath, fromFieldPath: spec.v}`): "reads spec.v from the live resource",

		`{resources: [{name: a, base: {kind: Part}}], environment: {patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.v}]}}`: "environment, patch 0: a pipeline writes only",
	} {
		_, warnings, err := ConvertLegacy(functiontest.Object(t, spec))
		if got := strings.Join(warnings, "\n"); err != nil || !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: got %q, %v; want %q", spec, got, err, want)
		}
	}
}
