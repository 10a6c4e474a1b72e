package compose_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

// schemasByKind has the built-in functions too.
type schemasByKind map[string]function.Object

func (schemasByKind) Function(_ context.Context, name string, _ function.Object) (function.Function, error) {
	if found, ok := builtin.Named(name); ok {
		return found, nil
	}
	return nil, errors.New("no such function")
}

func (s schemasByKind) Schema(_ context.Context, kind function.SchemaSelector) (function.Object, error) {
	return s[kind.Kind], nil
}

func TestLint(t *testing.T) {
	schemas := schemasByKind{
		"App": functiontest.Object(t, `properties: {spec: {type: object, properties: {size: {type: integer}}}, status: {type: object, properties: {url: {type: string}}}}`),
		"Box": functiontest.Object(t, `properties: {spec: {type: object, properties: {disk: {type: integer}}}, status: {type: object, properties: {arn: {type: string}}}}`),
	}
	step := func(name, input string) string {
		return fmt.Sprintf("pipeline: [{step: first, functionRef: {name: function-auto-ready}}, {step: s, functionRef: {name: function-%s}, input: {%s}}]", name, input)
	}
	box := func(rest string) string {
		return "resources: [{name: b, base: {apiVersion: v1, kind: Box}, " + rest + "}]"
	}
	patching := func(rest string) string { return step("patch-and-transform", box(rest)) }
	const labelled = "type: Selector, selector: {matchLabels: [{key: k, valueFromFieldPath: spec.sise}]}"
	for _, c := range []struct {
		spec, want string
		// always says that the finding needs no schema.
		always bool
	}{
		{patching("patches: [{fromFieldPath: spec.size, toFieldPath: spec.disk}, {fromFieldPath: metadata.labels}]"), "", true},
		{patching("patches: [{type: FromEnvironmentFieldPath, fromFieldPath: any.thing, toFieldPath: spec.disk}]"), "", true},
		{patching("patches: [{fromFieldPath: spec.size, toFieldPath: kind}, {fromFieldPath: spec.size}]"), "", true},
		{box("patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.disk, toFieldPath: spec.size}]"), "", true},

		{patching("patches: [{type: FromComposite}]"), `fatal spec.pipeline[1].input step "s": resource "b": patch 0: type "FromComposite" is not one of`, true},
		{box("patches: [{type: FromComposite}]"), `fatal spec resource "b": patch 0: type "FromComposite" is not one of`, true},
		{step("kro", `status: {url: "${1 + ''}"}`), `fatal spec.pipeline[1].input step "s": status.url: ${1 + ''}: found no matching overload`, true},
		{step("kro", `status: {url: "${schema.spec.size + ''}"}`), "fatal spec.pipeline[1].input", false},
		{step("patch-and-transfurm", ""), `warning spec.pipeline[1].functionRef.name step "s": no such function; did you mean function-patch-and-transform?`, true},

		{patching("patches: [{fromFieldPath: spec.sise, toFieldPath: spec.disk}]"),
			`warning spec.pipeline[1].input step "s": resource "b", patch 0, fromFieldPath: App has no field spec.sise; did you mean spec.size?`, false},
		{box("patches: [{fromFieldPath: spec.size, toFieldPath: spec.disc}]"),
			`warning spec.resources resource "b", patch 0, toFieldPath: Box has no field spec.disc; did you mean spec.disk?`, false},
		{patching("patches: [{type: ToCompositeFieldPath, fromFieldPath: status.arn}]"), "toFieldPath: App has no field status.arn", false},
		{patching("patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.disk, toFieldPath: spec.size}]"), "so spec.size is dropped", true},
		{patching("patches: [{type: CombineFromComposite, toFieldPath: spec.disk, combine: {strategy: string, string: {fmt: '%s'}, variables: [{fromFieldPath: spec.sise}]}}]"),
			"combine.variables[0].fromFieldPath: App has no field", false},
		{patching("readinessChecks: [{type: NonEmpty, fieldPath: status.anr}]"), "readiness check 0, fieldPath: Box has no field status.anr", false},
		{box("connectionDetails: [{name: a, fromFieldPath: status.arm}]"), `connection detail "a", fromFieldPath: Box has no field status.arm; did you mean status.arn?`, false},
		{"resources: [{name: b, base: {apiVersion: v1, kind: Box, spec: {disc: 1}}}]", `resource "b", base: Box has no field spec.disc`, false},
		{"patchSets: [{name: p, patches: [{fromFieldPath: spec.size}]}], " + box("patches: [{type: PatchSet, patchSetName: p}]"),
			`patch 0 (patch set "p", patch 0), toFieldPath: Box has no field spec.size`, false},
		{step("patch-and-transform", "environment: {patches: [{fromFieldPath: spec.sise}]}"), "environment, patch 0, fromFieldPath: App has no field", false},
		{step("environment-configs", "spec: {environmentConfigs: [{"+labelled+"}]}"), `entry 0, label "k", valueFromFieldPath: App has no field spec.sise`, false},
		{step("extra-resources", "spec: {extraResources: [{into: a, apiVersion: v1, kind: Box, "+labelled+"}]}"), "did you mean spec.size?", false},
	} {
		var spec v1.CompositionSpec
		if err := yaml.UnmarshalStrict([]byte("{compositeTypeRef: {apiVersion: example.org/v1, kind: App}, "+c.spec+"}"), &spec); err != nil {
			t.Fatal(err)
		}
		expect := func(sources schemasByKind, want string) {
			var got []string
			for _, finding := range compose.Lint(t.Context(), &spec, sources, builtin.Names()) {
				got = append(got, map[bool]string{true: "fatal ", false: "warning "}[finding.Fatal]+finding.Field+" "+finding.Message)
			}
			if len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
				t.Errorf("%s with %d schemas\n got %q\nwant %s", c.spec, len(sources), got, want)
			}
		}
		expect(schemas, c.want)
		if !c.always {
			c.want = ""
		}
		expect(nil, c.want)
	}
}
