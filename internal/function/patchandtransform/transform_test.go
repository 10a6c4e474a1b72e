package patchandtransform

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func formatted(text string) string {
	return fmt.Sprintf(`{type: string, string: {type: Format, fmt: %q}}`, text)
}

func converted(toType string) string { return `{type: convert, convert: {toType: ` + toType + `}}` }

func times(factor string) string {
	return `{type: math, math: {type: Multiply, multiply: ` + factor + `}}`
}

// withValue is a request whose composite resource has spec.v.
func withValue(value string) string {
	return `{observed: {composite: {resource: {spec: {v: ` + value + `}}}}}`
}

var transformCases = []struct{ value, transforms, want, fatal string }{
	{value: `20`, transforms: formatted("%dGi"), want: `20Gi`},
	{value: `20`, transforms: formatted("%.0fGi"), want: `20Gi`},
	{value: `7`, transforms: formatted("%03[1]d %.1[1]f"), want: `007 7.0`},
	{value: `2.5`, transforms: formatted("%d"), want: `"%!d(float64=2.5)"`},
	{value: `[1000000]`, transforms: formatted("%v"), want: `"[1e+06]"`},
	{value: `1000000`, transforms: converted("int") + "," + formatted("%v"), want: `"1000000"`},
	{value: `k`, transforms: `{type: map, map: {k: 4}},` + formatted("%[1]d %.1[1]f"), want: `4 4.0`},
	{value: `9007199254740993`, transforms: converted("string"), want: `"9007199254740993"`},
	{value: `1.5`, transforms: times("2"), want: `3`},
	{value: `1Ki`, transforms: converted("float64, format: quantity"), want: `1024`},
	{value: `'{"a": 1}'`, transforms: converted("object, format: json"), want: `{a: 1}`},
	{value: `/w==`, transforms: `{type: string, string: {type: Convert, convert: FromBase64}}`, want: `"\uFFFD"`},

	{value: `null`, transforms: converted("int"), fatal: `resource "a", patch 0, transform 0: null (from spec.v) cannot be converted to int`},
	{value: `ten`, transforms: converted("int"), fatal: `"ten" (from spec.v) cannot be converted to int`},
	{value: `1.0e+30`, transforms: converted("int"), fatal: `cannot be converted to int`},
	{value: `NaN`, transforms: converted("float64"), fatal: `cannot be converted to float64`},
	{value: `"1e999999999"`, transforms: converted("float64, format: quantity"), fatal: `with format quantity`},
	{value: `"[]"`, transforms: converted("object"), fatal: `cannot be converted to object with format none`},
	{value: `"[]"`, transforms: converted("object, format: json"), fatal: `cannot be converted to object`},
	{value: `huge`, transforms: `{type: map, map: {small: 1, large: 2}}`, fatal: `"huge" (from spec.v) is not among the map's keys: large, small`},
	{value: `3`, transforms: `{type: map, map: {"3": 1}}`, fatal: `3 (from spec.v) is not a string`},
	{value: `"3"`, transforms: times("2"), fatal: `is not a number`},
	{value: `9223372036854775807`, transforms: times("2"), fatal: `out of range`},
	{value: `1.0e+308`, transforms: times("10"), fatal: `out of range`},
	{value: `a`, transforms: `{type: string, string: {type: Join, join: {}}}`, fatal: `is not an array`},
	{value: `ab`, transforms: strings.Repeat(formatted("%[1]s%[1]s")+",", 60), fatal: `more than 2 MiB`},
	{value: `[a, b, c]`, transforms: formatted("%1000000v"), fatal: `more than 2 MiB`},
	{value: `a`, transforms: strings.Repeat(`{type: string, string: {type: Replace, replace: {search: a, replace: aaaa}}},`, 30), fatal: `more than 2 MiB`},
}

func TestTransforms(t *testing.T) {
	for i, c := range transformCases {
		t.Run(strconv.Itoa(i)+"/"+c.value, func(t *testing.T) {
			response := functiontest.Run(t, Function{}.Compile, withTransforms(c.transforms), withValue(c.value))
			functiontest.Says(t, response, function.SeverityFatal, c.fatal)
			functiontest.Equal(t, response.Desired.Resources["a"].Object["out"], c.want)
		})
	}
}

func TestAnyIntegerSurvivesTheTripThroughText(t *testing.T) {
	var runners []function.Runner
	for _, toText := range []string{converted("string"), formatted("%d")} {
		runner, err := Function{}.Compile(functiontest.Object(t, withTransforms(toText+","+converted("int"))))
		if err != nil {
			t.Fatal(err)
		}
		runners = append(runners, runner)
	}
	rapid.Check(t, func(t *rapid.T) {
		number, request := rapid.Int64().Draw(t, "number"), &function.Request{}
		request.Observed.Composite.Object = function.Object{"spec": function.Object{"v": number}}
		response, err := rapid.SampledFrom(runners).Draw(t, "runner").Run(t.Context(), request)
		if err != nil || response.Desired.Resources["a"].Object["out"] != number {
			t.Fatalf("got %+v, %v", response, err)
		}
	})
}

func TestErrorsKeepSecrets(t *testing.T) {
	const request = `
context: {apiextensions.crossplane.io/environment: {token: hunter2}}
observed:
  composite: {resource: {spec: {password: hunter2}}}
  resources:
    secret: {resource: {kind: Secret, data: {k: hunter2}}}
    wrapper: {resource: {kind: Object, status: {manifest: {data: {k: hunter2}}}}}`
	for _, resource := range []string{
		`name: secret, base: {kind: Secret}, patches: [{type: ToCompositeFieldPath, fromFieldPath: data.k, transforms: [%s]}]`,
		`name: wrapper, base: {kind: Object}, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.manifest.data.k, transforms: [%s]}]`,
		`name: a, base: {kind: Secret}, patches: [{fromFieldPath: spec.password, transforms: [%s]}]`,
		`name: a, base: {kind: Part}, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: token, transforms: [%s]}]`,
	} {
		for _, transform := range []string{
			converted("int"), converted("bool"), converted("float64, format: quantity"), converted("array, format: json"), times("2"),
			`{type: map, map: {k: v}}`,
			`{type: string, string: {type: Convert, convert: FromBase64}}`,
			`{type: string, string: {type: Regexp, regexp: {match: "^x"}}}`,
		} {
			input := `{resources: [{` + fmt.Sprintf(resource, transform) + `}]}`
			message := functiontest.Messages(functiontest.Run(t, Function{}.Compile, input, request), function.SeverityFatal)
			if !strings.Contains(message, "a string (from ") || strings.Contains(message, "hunter2") {
				t.Errorf("%s\ngave %q", input, message)
			}
		}
	}
}
