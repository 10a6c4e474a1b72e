package patchandtransform

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

// withResource is an input whose one resource, "a", has these further fields.
func withResource(fields string) string {
	return `{resources: [{name: a, base: {kind: Part}, ` + fields + `}]}`
}

func withPatch(patch string) string { return withResource(`patches: [` + patch + `]`) }

func withTransforms(transforms string) string {
	return withPatch(`{fromFieldPath: spec.v, toFieldPath: out, transforms: [` + transforms + `]}`)
}

var invalidInputs = map[string]string{
	``:                                   "needs resources or environment.patches",
	`{resource: []}`:                     `unknown field "resource"`,
	`{kind: 3}`:                          "kind: got number, want string",
	`{resources: {}}`:                    "resources: got object, want array",
	`{resources: [null]}`:                "resource 0: name is required",
	`{resources: [{name: a, base: {}}]}`: `resource "a": base.kind is required`,

	`{resources: [{name: a}], patchSets: [{}]}`:                                                      `patch set 0: name is required`,
	`{resources: [{name: a}], patchSets: [{name: s, patches: [{type: PatchSet, patchSetName: s}]}]}`: `patch set "s": patch 0: type PatchSet is allowed only`,
	`{environment: {patches: [{type: CombineToEnvironment}]}}`:                                       `environment: patch 0: type "CombineToEnvironment" is not one of`,
	`{resources: [{name: a}], writeConnectionSecretToRef: {patches: [{fromFieldPath: spec.v}]}}`:     `toFieldPath "spec.v" is not one of name, namespace`,

	withPatch(`{fromFieldPath: a}, {type: FromComposite}`):       `resource "a": patch 1: type "FromComposite" is not one of`,
	withPatch(`{fromFieldPath: a, tofieldpath: b}`):              `patch 0: unknown field "tofieldpath"`,
	withPatch(`{fromFieldPath: a, policy: {mergeOptions: {}}}`):  `unknown field "policy.mergeOptions"`,
	withPatch(`{fromFieldPath: a, policy: {toFieldPath: Join}}`): `policy.toFieldPath "Join" is not one of`,
	withPatch(`{fromFieldPath: a, policy: {fromFieldPath: X}}`):  `policy.fromFieldPath "X" is not one of`,
	withPatch(`{toFieldPath: a}`):                                "fromFieldPath is required",
	withPatch(`{fromFieldPath: a, toFieldPath: b..c}`):           `toFieldPath: field path "b..c" has a stray .`,
	withPatch(`{type: PatchSet}`):                                "patchSetName is required",
	withPatch(`{type: PatchSet, patchSetName: s}`):               `patchSetName "s" is not in patchSets`,
	withPatch(`{type: CombineFromComposite}`):                    "combine is required",
	withPatch(`{type: CombineFromComposite, combine: {}}`):       "combine.strategy is required",

	withPatch(`{type: CombineFromComposite, combine: {strategy: string, string: {fmt: x}, variables: [{}]}}`):                 "combine.variables[0].fromFieldPath is required",
	withPatch(`{type: CombineFromComposite, combine: {strategy: string, string: {fmt: x}, variables: [{fromFieldPath: a}]}}`): "toFieldPath is required",

	withTransforms(`{type: upper}`):                                                   `patch 0: transform 0: type "upper" is not one of`,
	withTransforms(`{type: map, map: {}}`):                                            "map is required for type map",
	withTransforms(`{type: math, math: {multiply: 2}}`):                               "math.type is required",
	withTransforms(`{type: math, math: {type: ClampMin, clampMax: 2}}`):               "math.clampMin is required",
	withTransforms(`{type: math, math: {type: Multiply, multiply: 0.5}}`):             "math.multiply: got number 0.5, want whole number",
	withTransforms(`{type: match, match: {patterns: [{type: regexp, regexp: "("}]}}`): "match pattern 0: regexp: error parsing",
	withTransforms(`{type: match, match: {patterns: [{type: literal}]}}`):             "literal is required",
	withTransforms(`{type: match, match: {patterns: [{}], fallbackTo: Zero}}`):        `match.fallbackTo "Zero"`,
	withTransforms(`{type: string, string: {type: Convert, convert: ToMd5}}`):         `string.convert "ToMd5" is not one of`,
	withTransforms(`{type: string, string: {type: Regexp, regexp: {match: "["}}}`):    "string.regexp.match: error parsing",
	withTransforms(`{type: string, string: {type: TrimPrefix}}`):                      "string.trim is required",
	withTransforms(`{type: convert, convert: {toType: integer}}`):                     `convert.toType "integer"`,
	withTransforms(`{type: convert, convert: {toType: int, format: hex}}`):            `convert.format "hex"`,

	withTransforms(`{type: string, string: {type: Regexp, regexp: {match: "(a)", group: -1}}}`):   "run from 0 to 1",
	withTransforms(`{type: match, match: {patterns: [{}], fallbackTo: Input, fallbackValue: 1}}`): "cannot be set when",

	withResource(`readinessChecks: [{type: MatchString, fieldPath: a}]`): "readiness check 0: matchString is required",
	withResource(`readinessChecks: [{type: MatchCondition}]`):            "matchCondition, with type and status, is required",
	withResource(`readinessChecks: [{type: NonEmpty}]`):                  "fieldPath is required",
	withResource(`connectionDetails: [{name: k, value: v}]`):             `connection detail "k": type is required`,
	withResource(`connectionDetails: [{type: FromValue, value: v}]`):     "connection detail 0: name is required",
}

func TestCompileRefuses(t *testing.T) {
	functiontest.Refuses(t, Function{}.Compile, invalidInputs)
}

// FuzzInput checks that no input makes either mode panic, whether on compiling or on running.
func FuzzInput(f *testing.F) {
	for input := range invalidInputs {
		f.Add(input)
	}
	for _, c := range transformCases {
		f.Add(withTransforms(c.transforms))
	}
	f.Add(legacySpec)
	f.Fuzz(func(t *testing.T, text string) {
		var input function.Object
		if yaml.Unmarshal([]byte(text), &input) != nil {
			return
		}
		for _, compile := range []functiontest.Compiler{Function{}.Compile, CompileLegacy} {
			if runner, err := compile(input); err == nil {
				functiontest.Answer(t, runner, functiontest.Request(t, `observed:
  composite: {resource: {spec: {v: [1, {a: b}], size: 3, crossplane: {}}}}
  resources: {a: {resource: {kind: Part, spec: {v: x}}}}`))
			}
		}
	})
}
