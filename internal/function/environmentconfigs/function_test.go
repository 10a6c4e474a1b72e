package environmentconfigs

import (
	"testing"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func withSource(source string) string { return `{spec: {environmentConfigs: [` + source + `]}}` }

func withSelector(fields string) string {
	return withSource(`{type: Selector, selector: {matchLabels: [{key: k, type: Value, value: v}], ` + fields + `}}`)
}

func found(data ...string) string {
	items := ""
	for _, values := range data {
		items += `{resource: {data: ` + values + `}},`
	}
	return `{requiredResources: {environment-config-0: {items: [` + items + `]}}}`
}

func TestRun(t *testing.T) {
	const typed = `{apiVersion: internal.crossplane.io/v1alpha1, kind: Environment, `
	for name, c := range map[string]struct{ input, request, want, fatal string }{
		"an optional reference may be missing": {
			input:   `{spec: {defaultData: {a: 1}, policy: {resolution: Optional}, environmentConfigs: [{ref: {name: x}}]}}`,
			request: found(), want: typed + `a: 1}`,
		},
		"defaults need no source": {input: `{spec: {defaultData: {a: 1}}}`, want: typed + `a: 1}`},
		"a config may be empty":   {input: withSource(`{ref: {name: x}}`), request: found("null"), want: typed + `}`},
		"half an answer is no answer": {
			input: withSource(`{ref: {name: x}}, {ref: {name: z}}`), request: found("{a: 1}"),
		},
		"later sources win across paths": {
			input: withSource(`{ref: {name: x}, toFieldPath: inner}, {ref: {name: z}}`),
			request: `requiredResources:
  environment-config-0: {items: [{resource: {data: {a: 1, b: 1}}}]}
  environment-config-1: {items: [{resource: {data: {inner: {b: 2}}}}]}`,
			want: typed + `inner: {a: 1, b: 2}}`,
		},
		"whole and fractional ranks sort together, and a missing one is 0": {
			input:   withSelector(`mode: Multiple, sortByFieldPath: data.rank, maxMatch: 2`),
			request: found("{rank: 2}", "{rank: 1.5}", "{a: 1}"), want: typed + `a: 1, rank: 1.5}`,
		},
		"a required reference is missing": {
			input: withSource(`{ref: {name: x}}`), request: found(), fatal: `EnvironmentConfig "x" does not exist`,
		},
		"single finds two": {
			input: withSelector(``), request: found("{}", "{}"), fatal: "exactly one EnvironmentConfig labelled k=v is needed, but there are 2",
		},
		"too few": {input: withSelector(`mode: Multiple, minMatch: 2`), request: found("{}"), fatal: "selector.minMatch is 2"},
		"ranks of mixed types": {
			input:   withSelector(`mode: Multiple, sortByFieldPath: data.rank`),
			request: found("{rank: 1}", "{rank: a}"), fatal: "a string in some objects and a number in others",
		},
		"a required label has no value": {
			input: withSource(`{type: Selector, selector: {matchLabels: [{key: k, valueFromFieldPath: spec.stage}]}}`),
			fatal: `label "k": in the composite resource, spec.stage is not set`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			response := functiontest.Run(t, Function{}.Compile, c.input, c.request)
			functiontest.Says(t, response, function.SeverityFatal, c.fatal)
			functiontest.Equal(t, response.Context[function.EnvironmentKey], c.want)
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	functiontest.Refuses(t, Function{}.Compile, map[string]string{
		`{spec: {policy: {resolution: Maybe}}}`:            `spec.policy.resolution "Maybe"`,
		`{spec: {policy: {resolve: IfNotPresent}}}`:        `spec.policy.resolve "IfNotPresent"`,
		withSource(`{ref: {name: x}}, {selector: {}}`):     "spec.environmentConfigs entry 1: ref.name is required",
		withSource(`{ref: {name: 3}}`):                     "entry 0: ref.name: got number, want string",
		withSource(`{type: Selector}`):                     "selector is required",
		withSource(`{type: Labels}`):                       `type "Labels" is not one of`,
		withSource(`{ref: {name: x}, toFieldPath: "[0]"}`): "toFieldPath must start with a key",
		withSelector(`mode: All`):                          `selector.mode "All"`,
		withSelector(`maxMatch: -1`):                       "cannot be negative",

		withSource(`{type: Selector, selector: {matchLabels: [{key: k, value: v}]}}`):    "label 0: valueFromFieldPath is required",
		withSource(`{type: Selector, selector: {matchLabels: [{key: k, type: Value}]}}`): "label 0: value is required",
	})
}
