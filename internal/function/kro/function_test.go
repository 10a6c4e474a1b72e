package kro_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/kro"
)

const (
	appKey, boxKey = "example.org/v1, Kind=App", "example.org/v1, Kind=Box"
	appSchema      = `{type: object, properties: {
  spec: {type: object, properties: {size: {type: integer}, cache: {type: boolean}, zones: {type: array, items: {type: string}}}},
  status: {type: object, properties: {ip: {type: string}, size: {type: integer}, nested: {type: object}}}}}`
	boxSchema = `{type: object, properties: {
  spec: {type: object, properties: {size: {type: integer}, peer: {type: string}}},
  status: {type: object, properties: {ip: {type: string}, up: {type: boolean}}}}}`
)

// expand spells out the kind that the tests compose.
var expand = strings.NewReplacer("BOX", "apiVersion: example.org/v1, kind: Box").Replace

func compile(t testing.TB, input string) function.Runner {
	t.Helper()
	runner, err := kro.Function{}.Compile(functiontest.Object(t, expand(input)))
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

// request is for the App team/shop. Observed maps resource names to objects.
func request(t testing.TB, spec, observed string) *function.Request {
	t.Helper()
	r := &function.Request{RequiredSchemas: map[string]function.Object{
		appKey: functiontest.Object(t, appSchema), boxKey: functiontest.Object(t, boxSchema), "/v1, Kind=Secret": nil,
	}}
	r.Observed.Composite.Object = functiontest.Object(t, `{apiVersion: example.org/v1, kind: App, metadata: {name: shop, namespace: team}, spec: {`+spec+`}}`)
	r.Observed.Resources = map[string]function.Resource{}
	for name, object := range functiontest.Object(t, "{"+observed+"}") {
		r.Observed.Resources[name] = function.Resource{Object: object.(function.Object)}
	}
	return r
}

// summary lists the desired resources, with + or - for readiness, and then the held ones in brackets.
func summary(response *function.Response) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(response.Desired.Resources)) {
		words = append(words, name+[]string{"", "+", "-"}[response.Desired.Resources[name].Ready])
	}
	for _, name := range slices.Sorted(maps.Keys(response.Held)) {
		words = append(words, "["+name+"]")
	}
	return strings.Join(words, " ")
}

const (
	chain = `resources:
- {id: web, template: {BOX, spec: {peer: "${db.status.ip}"}}}
- {id: db, template: {BOX, spec: {size: "${schema.spec.size}"}}, readyWhen: ["${db.status.up}"]}`
	optional = `resources:
- {id: cache, template: {BOX}, includeWhen: ["${schema.spec.cache}"]}
- {id: user, template: {BOX, spec: {peer: "${cache.status.ip}"}}}`
	decided = `resources:
- {id: db, template: {BOX}}
- {id: backup, template: {BOX}, includeWhen: ["${db.status.up}"]}`
	zoned = `resources:
- {id: nodes, forEach: [{zone: "${schema.spec.zones}"}], template: {BOX, metadata: {name: "${zone}"}}, readyWhen: ["${each.status.up}"]}
- {id: front, template: {BOX, spec: {peer: "${nodes.map(n, n.status.ip).join(',')}"}}}`

	nodeA = `nodes-a: {metadata: {labels: {kro.run/collection-index: "0"}}, status: {up: true, ip: one}}, `
	nodeB = `nodes-b: {metadata: {labels: {kro.run/collection-index: "1"}}, status: {up: true, ip: two}}, `
)

func TestWhatIsDesiredHeldAndRemoved(t *testing.T) {
	for _, c := range []struct{ name, input, spec, observed, want, reason string }{
		{"nothing exists", chain, "size: 1", "", "db- [web]", "waiting for db to exist"},
		{"not ready", chain, "size: 1", "db: {status: {ip: a}}", "db- [web]", "waiting for db to meet ${db.status.up}"},
		{"ready, without the field", chain, "size: 1", "db: {status: {up: true}}, web: {}", "db+ [web]", "spec.peer: ${db.status.ip}: ip is not set"},
		{"all there", chain, "size: 1", "db: {status: {up: true, ip: a}}", "db+ web", ""},
		{"a held resource can be read", chain, "", "db: {status: {up: true, ip: a}}", "web [db]", "size is not set"},
		{"what it reads has gone", chain, "size: 1", "web: {}", "db- [web]", "db to exist"},

		{"included", optional, "cache: true", "", "cache [user]", ""},
		{"excluded, with its users", optional, "cache: false", "cache: {status: {ip: a}}, user: {}", "", ""},
		{"condition unset", optional, "", "", "", ""},
		{"condition unset later", optional, "", "cache: {status: {ip: a}}, user: {}", "[cache] [user]", "includeWhen[0]"},
		{"decider missing", decided, "", "backup: {}", "db [backup]", "db to exist"},
		{"decider silent", decided, "", "db: {}", "db [backup]", "includeWhen[0]"},
		{"decider says no", decided, "", "db: {status: {up: false}}, backup: {}", "db", ""},

		{"members", zoned, "zones: [a, b]", nodeA, "nodes-a+ nodes-b- [front]", "nodes to exist"},
		{"all members", zoned, "zones: [a, b]", nodeA + nodeB, "front nodes-a+ nodes-b+", ""},
		{"a member dropped", zoned, "zones: [b]", nodeA + nodeB, "front nodes-b+", ""},
		{"no members", zoned, "zones: []", nodeA, "front", ""},
		{"list unset", zoned, "", "", "[front] [nodes]", "forEach[0]"},
		{"list unset later", zoned, "", nodeA + nodeB + "nodes-of-another-step: {}", "[front] [nodes-a] [nodes-b]", "zones is not set"},
	} {
		t.Run(c.name, func(t *testing.T) {
			response := functiontest.Answer(t, compile(t, c.input), request(t, c.spec, c.observed))
			if got := summary(response); got != c.want || len(response.Results) > 0 {
				t.Errorf("got %q with %v, want %q", got, response.Results, c.want)
			}
			for name, reason := range response.Held {
				if !strings.Contains(reason, c.reason) {
					t.Errorf("%s is held with %q, want %q", name, reason, c.reason)
				}
			}
		})
	}
}

func TestCollections(t *testing.T) {
	response := functiontest.Answer(t, compile(t, zoned), request(t, "zones: [b, a]", nodeA+nodeB))
	functiontest.Equal(t, response.Desired.Resources["front"].Object["spec"], `peer: two,one`)

	grid := `resources: [{id: g, forEach: [{zone: "${schema.spec.zones}"}, {i: "${lists.range(schema.spec.size)}"}],
  template: {BOX, metadata: {name: "${zone}${string(i)}"}}}]`
	response = functiontest.Answer(t, compile(t, grid), request(t, "zones: [a, b], size: 3", ""))
	functiontest.Equal(t, response.Desired.Resources["g-b1"].Object, expand(`{BOX, metadata: {name: b1, labels: {kro.run/collection-index: "4"}}}`))
	for spec, want := range map[string]string{
		"zones: [a, b], size: 500": "",
		"zones: [a, b], size: 501": `resource "g": forEach has more than the limit of 1000`,
		"zones: [a], size: 1001":   "has 1001 elements, and the limit is 1000",
		"zones: [a, a], size: 1":   "member 1: metadata.name is the same as that of member 0",
	} {
		functiontest.Says(t, functiontest.Answer(t, compile(t, grid), request(t, spec, "")), function.SeverityFatal, want)
	}
}

func TestStatusJoinsWhatEarlierStepsMade(t *testing.T) {
	r := request(t, "size: 2", "db: {status: {up: true}}")
	r.Desired.Composite.Object = functiontest.Object(t, "status: {earlier: 1}")
	r.Desired.Resources = map[string]function.Resource{"earlier": {}}
	response := functiontest.Answer(t, compile(t, chain+`
status:
  size: ${schema.spec.size}
  ip: ${db.status.ip}
  nested: {up: "${db.status.up}", none: {a: "${web.status.ip}"}, list: [a, "${web.status.ip}"]}`), r)
	functiontest.Equal(t, response.Desired.Composite.Object, `{apiVersion: example.org/v1, kind: App, status: {earlier: 1, size: 2, nested: {up: true}}}`)
	if got := summary(response); got != "db+ earlier [web]" {
		t.Errorf("got %s", got)
	}
}

func TestExternalReferences(t *testing.T) {
	runner := compile(t, `resources:
- {id: login, externalRef: {apiVersion: v1, kind: Secret, metadata: {name: "${schema.metadata.name}"}}}
- id: peers
  externalRef: {BOX, metadata: {selector: {matchLabels: {user: "${string(login.data.user)}"}, matchExpressions: [{key: old, operator: DoesNotExist}]}}}
- {id: web, template: {BOX, spec: {size: "${size(peers)}"}}}`)
	r := request(t, "", "web: {}")
	wanted := map[string]function.ResourceSelector{"login": {APIVersion: "v1", Kind: "Secret", Namespace: "team", MatchName: "shop"}}
	step := func(want string) *function.Response {
		t.Helper()
		response := functiontest.Answer(t, runner, r)
		if diff := cmp.Diff(wanted, response.Requirements.Resources); diff != "" || summary(response) != want {
			t.Fatalf("got %s, want %s\n%s", summary(response), want, diff)
		}
		return response
	}
	step("[web]")
	r.RequiredResources = map[string][]function.Object{"login": nil}
	step("[web]")
	r.RequiredResources["login"] = []function.Object{functiontest.Object(t, "data: {user: YWRh}")}
	wanted["peers"] = function.ResourceSelector{APIVersion: "example.org/v1", Kind: "Box", MatchLabels: map[string]string{"user": "ada"}}
	step("[web]")
	r.RequiredResources["peers"] = nil
	functiontest.Equal(t, step("web").Desired.Resources["web"].Object["spec"], "size: 0")
	r.RequiredResources["peers"] = []function.Object{
		functiontest.Object(t, "metadata: {labels: {user: ada}}"), functiontest.Object(t, "metadata: {labels: {user: ada, old: a}}"),
	}
	functiontest.Equal(t, step("web").Desired.Resources["web"].Object["spec"], "size: 1")

	unnamed := compile(t, `resources: [{id: a, externalRef: {BOX, metadata: {name: "${''}"}}}]`)
	functiontest.Says(t, functiontest.Answer(t, unnamed, r), function.SeverityFatal, "the name or selector is empty")
}

func TestSchemasAreAskedForAndFollowed(t *testing.T) {
	runner, r := compile(t, `resources: [{id: db, template: {BOX, spec: {peer: "${schema.spec.size}"}}}]`), request(t, "size: 1", "")
	known := r.RequiredSchemas
	r.RequiredSchemas = nil
	if response := functiontest.Answer(t, runner, r); response.Requirements.Schemas[boxKey].Kind != "Box" || summary(response) != "" {
		t.Errorf("got %+v before the schemas", response)
	}
	for _, c := range []struct {
		box  function.Object
		want string
	}{{nil, ""}, {known[boxKey], `resource "db": spec.peer: ${schema.spec.size} gives int, but string is needed`}, {function.Object{}, ""}} {
		r.RequiredSchemas = map[string]function.Object{appKey: known[appKey], boxKey: c.box}
		functiontest.Says(t, functiontest.Answer(t, runner, r), function.SeverityFatal, c.want)
	}
}

func TestFailures(t *testing.T) {
	const broken = `["${1 / 0 == 1}"]`
	r := request(t, "", "db: {}")
	functiontest.Says(t, functiontest.Answer(t, compile(t, `resources: [{id: db, template: {BOX}, includeWhen: `+broken+`}]`), r),
		function.SeverityFatal, `resource "db": includeWhen[0]: ${1 / 0 == 1}: division by zero`)
	response := functiontest.Answer(t, compile(t, `resources: [{id: db, template: {BOX}, readyWhen: `+broken+`}]`), r)
	functiontest.Says(t, response, function.SeverityWarning, `resource "db": readyWhen[0]`)
	if got := summary(response); got != "db-" {
		t.Errorf("got %s", got)
	}
}

func TestLint(t *testing.T) {
	schemas := func(kind function.SchemaSelector) function.Object {
		return request(t, "", "").RequiredSchemas[kind.APIVersion+", Kind="+kind.Kind]
	}
	for input, want := range map[string]string{
		chain: "[] <nil>",
		zoned: "[] <nil>",
		`resources: [{id: a, template: {BOX, spec: {sise: 1}}}]`:          `[resource "a": Box has no field spec.sise; did you mean spec.size?] <nil>`,
		`resources: [{id: a, template: {BOX, spec: {peer: "${schema"}}}]`: `[resource "a": spec.peer has a ${ that is never closed, and is kept as text] <nil>`,
		`status: {ips: "${schema.metadata.name}"}`:                        `[App has no field status.ips; did you mean status.ip?] <nil>`,
		`status: {ip: "${schema.spec.size}"}`:                             `[] status.ip: ${schema.spec.size} gives int, but string is needed`,
		`status: {ip: "${schema.status.ip}"}`:                             `[] status.ip: ${schema.status.ip}: undefined field 'status'`,
	} {
		warnings, err := compile(t, input).(function.Linter).Lint(function.SchemaSelector{APIVersion: "example.org/v1", Kind: "App"}, schemas)
		if got := fmt.Sprint(warnings, err); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
	}
}

// BenchmarkGraph has 20 resources, each of which reads the one before it.
func BenchmarkGraph(b *testing.B) {
	input, observed := "resources:\n- {id: r0, template: {BOX}}\n", "r0: {status: {ip: a}}"
	for i := 1; i < 20; i++ {
		input += fmt.Sprintf(`- {id: r%d, readyWhen: ["${r%[1]d.status.up}"], template: {BOX, metadata: {name: "${schema.metadata.name}-%[1]d"},
    spec: {size: "${schema.spec.size + %[1]d}", peer: "${r%d.status.ip}"}}}`+"\n", i, i-1)
		observed += fmt.Sprintf(", r%d: {status: {ip: a, up: true}}", i)
	}
	r := request(b, "size: 1", observed)
	run := func(b *testing.B, runner function.Runner) {
		if response, err := runner.Run(b.Context(), r); err != nil || len(response.Desired.Resources) != 20 {
			b.Fatal(response, err)
		}
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			run(b, compile(b, input))
		}
	})
	b.Run("later", func(b *testing.B) {
		runner := compile(b, input)
		for b.Loop() {
			run(b, runner)
		}
	})
}
