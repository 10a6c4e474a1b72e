package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
	"github.com/monoplane/monoplane/internal/function/kro/graph"
)

func TestMistakes(t *testing.T) {
	abbreviations := strings.NewReplacer("KIND", "apiVersion: v1, kind: K", "PLAIN", "template: {apiVersion: v1, kind: K, metadata: {name: a}}")
	for resources, want := range map[string]string{
		``:                               "needs resources or status",
		`{PLAIN}`:                        `resource 0: id "" must be letters`,
		`{id: my-db, PLAIN}`:             `id "my-db" must be letters`,
		`{id: schema, PLAIN}`:            "reserved word",
		`{id: a, PLAIN}, {id: a, PLAIN}`: `two resources have the id "a"`,
		`{id: a}`:                        "either template or externalRef",
		`{id: a, PLAIN, readywhen: []}`:  `resource "a": unknown field "readywhen"`,
		`{id: a, template: {kind: K}}`:   "needs an apiVersion and a kind",

		`{id: a, template: {KIND, x: "${a.y}"}}`: "a needs a",
		`{id: z, template: {KIND, x: "${a}"}}, {id: a, template: {KIND, x: "${b}"}}, {id: b, PLAIN, includeWhen: ["${a.y}"]}`: "first: a needs b needs a",
		`{id: vpc, PLAIN}, {id: a, template: {KIND, x: [{z: "${vcp.id}"}]}}`:                                                  `resource "a": x[0].z: ${vcp.id}: undeclared reference to 'vcp'`,
		`{id: a, template: {KIND, x: "${1 + 'a'}"}}`:                                                                          "no matching overload",

		`{id: a, PLAIN, includeWhen: ["true"]}`:                        `includeWhen[0]: "true" must be one ${…}`,
		`{id: a, PLAIN, includeWhen: ["${1}"]}`:                        "gives int, but bool is needed",
		`{id: a, PLAIN, readyWhen: ["${schema.spec.x}"]}`:              "may read only a",
		`{id: a, PLAIN, readyWhen: ["${each.x}"]}`:                     "undeclared reference to 'each'",
		`{id: a, PLAIN, forEach: [{i: "${[]}"}], readyWhen: ["${a}"]}`: "may read only each",

		`{id: a, PLAIN, forEach: [{i: "${1}"}]}`:                       "forEach[0]: ${1} gives int, but a list is needed",
		`{id: a, PLAIN, forEach: [{i: "${[]}", j: "${[]}"}]}`:          "give one name",
		`{id: a, PLAIN, forEach: [{i: "${[]}"}, {i: "${[]}"}]}`:        "used twice",
		`{id: a, PLAIN, forEach: [{i: "${[[]]}"}, {j: "${i}"}]}`:       "undeclared reference to 'i'",
		`{id: a, PLAIN, forEach: [{a: "${[]}"}]}`:                      "is a resource's id",
		`{id: a, template: {KIND}, forEach: [{i: "${[]}"}]}`:           "metadata.name is required",
		`{id: a, PLAIN, forEach: [` + strings.Repeat("{},", 11) + `]}`: "the limit is 10",

		`{id: a, externalRef: {KIND}}`:                                               "either name or selector",
		`{id: a, externalRef: {KIND, metadata: {name: a, selector: {}}}}`:            "either name or selector",
		`{id: a, externalRef: {KIND, metadata: {selector: {matchLabel: {}}}}}`:       "did you mean selector.matchLabels?",
		`{id: a, externalRef: {KIND, metadata: {name: "${1}"}}}`:                     "externalRef.metadata.name: ${1} gives int",
		`{id: a, externalRef: {KIND, metadata: {name: a}}, forEach: [{i: "${[]}"}]}`: "cannot go with externalRef",
	} {
		_, err := graph.Build(functiontest.Object(t, "resources: ["+abbreviations.Replace(resources)+"]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", resources, err, want)
		}
	}
}

func TestEachNodeFollowsThoseItReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var resources []any
		reads := map[string][]string{}
		for i := range rapid.IntRange(1, 8).Draw(t, "count") {
			id := fmt.Sprint("r", i)
			for earlier := range i {
				if rapid.Bool().Draw(t, "reads") {
					reads[id] = append(reads[id], fmt.Sprint("r", earlier))
				}
			}
			template := function.Object{"apiVersion": "v1", "kind": "K", "x": "${[" + strings.Join(reads[id], ",") + "]}"}
			resources = append(resources, function.Object{"id": id, "template": template})
		}
		g, err := graph.Build(function.Object{"resources": rapid.Permutation(resources).Draw(t, "order")})
		if err != nil || len(g.Nodes) != len(resources) {
			t.Fatalf("got %v, %v", g, err)
		}
		var seen []string
		for _, node := range g.Nodes {
			for _, id := range reads[node.ID] {
				if !slices.Contains(seen, id) {
					t.Fatalf("%s comes before %s", node.ID, id)
				}
			}
			seen = append(seen, node.ID)
		}
	})
}
