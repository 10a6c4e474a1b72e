package gotemplating_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/gotemplating"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

var compile = gotemplating.Function{}.Compile

// The secrets are hunter2-pass, swordfish, opensesame and 5432.
const request = `
observed:
  composite:
    resource: {apiVersion: example.org/v1, kind: App, metadata: {name: shop}, spec: {size: 3, tags: {team: a}}}
  resources:
    db:
      resource:
        kind: Database
        status: {conditions: [{type: Ready, status: "True", reason: Up, lastTransitionTime: "2031-04-05T06:07:08Z"}]}
      connectionDetails: {password: aHVudGVyMi1wYXNz, port: NTQzMg==}
desired:
  composite: {resource: {status: {nested: {kept: 1}}}, connectionDetails: {user: eHl6}}
  resources: {earlier: {resource: {kind: Thing}}}
context: {shared: {kept: 1}}
credentials: {cloud: {credentialData: {data: {token: c3dvcmRmaXNo}}}}
requiredResources: {found: {items: [{resource: {kind: Secret, data: {key: b3BlbnNlc2FtZQ==}}}]}}
`

const meta = "\n---\napiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\n"

func inline(template string) string {
	return fmt.Sprintf("{source: Inline, inline: {template: %q}}", template)
}

// thing starts a document for a resource.
func thing(name string) string {
	return "\n---\nkind: Thing\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation `" + name + "` }}\n"
}

func run(t *testing.T, template string) *function.Response {
	t.Helper()
	return functiontest.Run(t, compile, inline(template), request)
}

func mustCompile(t testing.TB, input string) function.Runner {
	t.Helper()
	runner, err := compile(functiontest.Object(t, input))
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func TestBadInputs(t *testing.T) {
	functiontest.Refuses(t, compile, map[string]string{
		``:                                  "source is required",
		`{source: Git}`:                     `source "Git" is not one of`,
		`{source: Inline}`:                  "inline.template or inline.templates is required",
		`{source: Environment}`:             "environment.key is required",
		`{source: Inline, inlin: {}}`:       `unknown field "inlin"`,
		`{source: Inline, ttl: soon}`:       `ttl "soon" is not a duration`,
		`{source: Inline, options: [fast]}`: `options[0] "fast" is not one of`,
		inline("a\nb\n{{ nope }}"):          `inline.template, line 3: function "nope" not defined`,
		`{source: FileSystem, fileSystem: {dirPath: /templates}}`:                "the function's image",
		`{source: Inline, inline: {templates: ["a\nb\n", "c", "d\n{{ end }}"]}}`: "inline.templates[2], line 2: unexpected {{end}}",
		`{source: Inline, inline: {templates: ["a", "{{ 1 }\nb", "c"]}}`:         "inline.templates[1], line 1: ",
		`{source: Inline, inline: {templates: ["a\n{{ nope }}", "{{ 1 }}\nb"]}}`: "inline.templates[0], line 2: ",
	})
}

func TestNeedsImage(t *testing.T) {
	for input, want := range map[string]bool{"": false, "source: Inline": false, "source: Environment": false, "source: FileSystem": true} {
		if got := gotemplating.NeedsImage(functiontest.Object(t, input)); got != want {
			t.Errorf("%q: got %t", input, got)
		}
	}
}

func TestFatalOutputs(t *testing.T) {
	const requirement = meta + "kind: ExtraResources\nrequirements: {a: {kind: Thing}}"
	for template, want := range map[string]string{
		thing("web") + "    example.org/replicas: 3":                        `resource "web": annotation "example.org/replicas" is a number, not a string`,
		thing("web") + "    gotemplating.fn.crossplane.io/ready: True":      `resource "web": annotation "gotemplating.fn.crossplane.io/ready" is a boolean`,
		thing("a") + thing("web") + "spec: a: b":                            `resource "web", document 2 of the output: line 5: mapping values are not allowed`,
		thing("3"):                                                          "document 1 of the output (Thing): annotation",
		"apiVersion: v1":                                                    "document 1 of the output: kind is required",
		"{kind: Thing, metadata: {annotations: []}}":                        "metadata.annotations is an array, not an object",
		"{apiVersion: example.org/v2, kind: App}":                           "composition-resource-name is required",
		"{apiVersion: example.org/v1, kind: App, status: up}":               "status is a string, not an object",
		meta + "kind: Context":                                              "data is required",
		meta + "kind: ClaimConditions\nconditions: [{status: True}]":        "conditions[0]: status: got bool, want string",
		meta + "kind: ExtraResources\nrequirements: {a: {matchName: 1234}}": `requirement "a": matchName: got number, want string`,
		requirement + requirement:                                           `requirement "a" is also in an earlier document`,
		"\n{{ range 1000 }}{{ repeat 1000000000 `a` }}{{ end }}":            "inline.template, line 2, at <repeat 1000000000 `a`>: a value is larger than the limit of 16 MiB",
		`{{ $r := dict }}{{ $_ := set (set (set $r "observed" $r) "composite" $r) "resource" $r }}{{ $_ := getCompositeResource $r }}`: "contains itself",
	} {
		functiontest.Says(t, run(t, template), function.SeverityFatal, want)
	}
}

func TestWarnings(t *testing.T) {
	const details = meta + "kind: CompositeConnectionDetails\n"
	for input, want := range map[string]string{
		inline(thing("a") + thing("b") + thing("a")):                     `resource name "a" is on documents [1 3]`,
		inline(thing("earlier")):                                         "",
		inline(details + "data: {a: not base64}"):                        `connection detail "a" is not base64`,
		inline(details + "data: {a: 12}"):                                `connection detail "a" is a number`,
		inline(details + "data: {a: {{ .absent }}, b: null}"):            "",
		`{source: Inline, inline: {template: " ", templates: [a]}}`:      "inline.templates has no effect",
		`{source: Inline, inline: {template: " "}, delims: {left: "<"}}`: "delims has no effect",
	} {
		response := functiontest.Run(t, compile, input, request)
		functiontest.Says(t, response, function.SeverityFatal, "")
		functiontest.Says(t, response, function.SeverityWarning, want)
	}
}

func TestLookups(t *testing.T) {
	response := run(t, thing("a")+`
port: {{ (getComposedConnectionDetails . "db").port | b64dec }}
none: {{ getComposedConnectionDetails . "other" | toJson }}
condition: {{ getResourceCondition "Ready" .observed.resources.db | toJson }}
day: {{ (getResourceCondition "Ready" .observed.resources.db).LastTransitionTime.Format "Jan 2" }}
{{- $_ := set (getCompositeResource .).spec "size" 4 }}
copied: {{ .observed.composite.resource.spec.size }}
source: {{ .input.source }}`)
	functiontest.Equal(t, response.Desired.Resources["a"].Object, `{kind: Thing, metadata: {annotations: {}}, port: 5432, none: null, day: Apr 5,
  condition: {type: Ready, status: "True", reason: Up, lastTransitionTime: "2031-04-05T06:07:08Z"}, copied: 3, source: Inline}`)
}

// functiontest.Run fails if the request or the input changes.
func TestTheRequestIsNeverModified(t *testing.T) {
	for _, call := range []string{
		`set $tags "team" "b"`, `unset $tags "team"`, `merge $tags .context`, `mustMerge $tags .context`,
		`mergeOverwrite .context.shared $tags`, `mustMergeOverwrite .input $tags`,
	} {
		template := `{{ $tags := .observed.composite.resource.spec.tags }}{{ $before := toJson . }}{{ $_ := ` + call + ` }}` +
			`{{ if eq $before (toJson .) }}{{ fail "the template does not see its change" }}{{ end }}`
		functiontest.Says(t, run(t, template), function.SeverityFatal, "")
	}
	response := run(t, "{apiVersion: example.org/v1, kind: App, status: {nested: {added: 2}}}"+thing("a")+
		meta+"kind: CompositeConnectionDetails\ndata: {host: aA==}"+
		meta+"kind: Context\ndata: {shared: {first: 2}}"+meta+"kind: Context\ndata: {shared: {second: 3}}")
	functiontest.Equal(t, response.Context["shared"], "{kept: 1, first: 2, second: 3}")
	functiontest.Equal(t, response.Desired.Composite.Object, "status: {nested: {kept: 1, added: 2}}")
}

func TestWholeNumbersAreIntegers(t *testing.T) {
	runner := mustCompile(t, inline(thing("a")+"type: {{ typeOf (first .context.list) }}"))
	response := functiontest.Answer(t, runner, &function.Request{Context: function.Object{"list": []any{2e7}}})
	functiontest.Equal(t, response.Desired.Resources["a"].Object["type"], "int64")
}

func TestSecretsStayOutOfResults(t *testing.T) {
	const password = `(.observed.resources.db.connectionDetails.password | b64dec)`
	for template, want := range map[string]string{
		`{{ fail (print "x" ` + password + ` "y") }}`:                                 ": x[hidden]y",
		`{{ fail (print (repeat 1800 ".") (repeat 50 ` + password + `)) }}`:           "[hidden]...",
		`{{ fail (toJson .) }}`:                                                       `"token":"[hidden]"`,
		`{{ fail (print (getCredentialData . "cloud")) }}`:                            "token:[[hidden]]",
		`{{ fail "port 5432, not 54321" }}`:                                           ": port [hidden], not 54321",
		`{{ urlParse (print "pg://u:" (trunc 7 ` + password + `) "/x") }}`:            "unable to parse url",
		`{{ semverCompare ` + password + ` "1" }}`:                                    "improper constraint",
		`{{ fail (b64dec (first (getExtraResources . "found")).resource.data.key) }}`: ": [hidden]",
		thing("a") + `key: *{{ ` + password + ` }}`:                                   "names no anchor",
		`kind: {{ ` + password + ` }}`:                                                "([hidden])",
	} {
		response := run(t, template)
		functiontest.Says(t, response, function.SeverityFatal, want)
		for _, secret := range []string{"hunter2", "aHVudGVy", "swordfish", "c3dvcmRm", "opensesame", "b3BlbnNl", "115 119"} {
			if message := functiontest.Messages(response, function.SeverityFatal); strings.Contains(message, secret) {
				t.Errorf("%s shows %s: %s", template, secret, message)
			}
		}
	}
}

func TestTTL(t *testing.T) {
	for _, c := range []struct {
		template, input, annotation string
		want                        time.Duration
	}{
		{want: 0},
		{template: "{{ $_ := now }}", want: time.Minute},
		{template: "{{ $_ := now }}", input: "5m", want: 5 * time.Minute},
		{input: "5m", annotation: "10s", want: 10 * time.Second},
		{input: "5m", annotation: "soon", want: 5 * time.Minute},
		{annotation: "1ns", want: time.Second},
	} {
		response := functiontest.Run(t, compile, fmt.Sprintf(`{source: Inline, inline: {template: "%s "}, ttl: %q}`, c.template, c.input),
			fmt.Sprintf("observed: {composite: {resource: {metadata: {annotations: {gotemplating.fn.crossplane.io/ttl: %q}}}}}", c.annotation))
		if response.TTL != c.want {
			t.Errorf("%+v: got %s", c, response.TTL)
		}
	}
}

func withEnvironment(environment function.Object) *function.Request {
	return &function.Request{Context: function.Object{function.EnvironmentKey: environment}}
}

func TestEnvironmentFaults(t *testing.T) {
	runner := mustCompile(t, "{source: Environment, environment: {key: body}}")
	for want, environment := range map[string]function.Object{
		`the environment has no key "body"`:             nil,
		`key "body" of the environment is not a string`: {"body": true},
		`environment key "body", line 2: `:              {"body": "\n{{ end }}"},
	} {
		functiontest.Says(t, functiontest.Answer(t, runner, withEnvironment(environment)), function.SeverityFatal, want)
	}
}

func TestConcurrentRunsKeepApart(t *testing.T) {
	runner := mustCompile(t, "{source: Environment, environment: {key: body}}")
	var group sync.WaitGroup
	for worker := range int64(8) {
		group.Go(func() {
			// More texts than the cache holds, each used by every worker.
			for text := range int64(200) {
				body := fmt.Sprintf(`{{ define "sum" }}{{ range 20 }}{{ end }}{{ add %d .worker }}{{ end }}`, text) +
					thing("a") + `sum: {{ include "sum" (index .context "` + function.EnvironmentKey + `") }}`
				response, err := runner.Run(t.Context(), withEnvironment(function.Object{"body": body, "worker": worker}))
				if err != nil || response.Desired.Resources["a"].Object["sum"] != text+worker {
					t.Errorf("worker %d, text %d: %v, %v", worker, text, response, err)
				}
			}
		})
	}
	group.Wait()
}

func TestAnInterruptionIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mustCompile(t, inline(thing("a"))).Run(ctx, &function.Request{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzCompileAndRun(f *testing.F) {
	for _, seed := range []string{
		thing("a") + "spec: {{ toYaml .observed | nindent 2 }}",
		`{{ define "a" }}{{ range $k, $v := . }}{{ include "a" $v }}{{ end }}{{ end }}{{ template "a" .context }}`,
		`{{ $x := merge .context (dict "a" .) }}{{ printf "%5v" (deepCopy $x) | regexFind "a+" | fromYaml }}`,
		meta + "kind: Context\ndata: {shared: {{ until 3 | toJson }} }",
	} {
		f.Add(seed)
	}
	given := functiontest.Request(f, request)
	before := function.Copy(protojson.EncodeRequest(given, nil))
	f.Fuzz(func(t *testing.T, template string) {
		runner, err := compile(function.Object{"source": "Inline", "inline": function.Object{"template": template}})
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if response, err := runner.Run(ctx, given); err == nil && strings.Contains(functiontest.Messages(response, function.SeverityFatal), "cannot be run") {
			t.Errorf("the template engine panicked: %v", response.Results)
		}
		if diff := cmp.Diff(before, function.Copy(protojson.EncodeRequest(given, nil))); diff != "" {
			t.Errorf("the request was modified:\n%s", diff)
		}
	})
}

var twentyResources = inline(`{{ $xr := getCompositeResource . }}{{ range $i := until 20 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels: {{ toYaml $xr.spec.tags | nindent 4 }}
  annotations:
    {{ setResourceNameAnnotation (printf "part-%d" $i) }}
data:
  owner: {{ $xr.metadata.name | upper | quote }}
  size: {{ $xr.spec.size | default 1 | quote }}
  ready: {{ (getResourceCondition "Ready" $.observed.resources.db).Status | quote }}
{{ end }}`)

func BenchmarkCompile(b *testing.B) {
	input := functiontest.Object(b, twentyResources)
	for b.Loop() {
		if _, err := compile(input); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkTwentyResources(b *testing.B) {
	runner, given := mustCompile(b, twentyResources), functiontest.Request(b, request)
	b.ReportAllocs()
	for b.Loop() {
		if response, err := runner.Run(b.Context(), given); err != nil || len(response.Desired.Resources) != 21 {
			b.Fatal(response, err)
		}
	}
}
