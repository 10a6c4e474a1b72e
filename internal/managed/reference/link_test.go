package reference

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/external"
)

var linkedShape = external.Shape{Group: "example.org", Version: "v1", Kind: "Thing"}

var linkedKind = external.Kind{Shape: linkedShape, ValuesFrom: true, References: []external.Reference{
	{Field: "peer", To: linkedShape.GroupKind()},
	{Field: "rule.peers", List: true, To: linkedShape.GroupKind()},
	{Field: "range", To: linkedShape.GroupKind(), From: "spec.forProvider.cidr", SharedValue: true},
}}

func yamlFields(text string) (fields map[string]any) {
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &fields); err != nil {
		panic(err)
	}
	return fields
}

func linkedNode(name, id, parameters string, needs ...string) *Node {
	return &Node{Kind: linkedKind, Name: name, Needs: needs, Object: &unstructured.Unstructured{Object: yamlFields(fmt.Sprintf(
		`apiVersion: example.org/v1, kind: Thing, metadata: {name: %s, annotations: {crossplane.io/external-name: %s}},
		spec: {forProvider: {%s}}, status: {atProvider: {id: %[2]s, arn: "arn:%[1]s"}}`, name, id, parameters))}}
}

func TestLink(t *testing.T) {
	const from = "apiVersion: example.org/v1, kind: Thing, name: a, fieldPath: status.atProvider."
	for _, c := range []struct {
		name, parameters string
		needs            []string
		// want is empty if nothing changes.
		want string
	}{
		{"a reference", "peer: id-a", nil, "forProvider: {peerRef: {name: a}}"},
		{"a list in a list", "rule: [{peers: [id-b, id-a]}]", nil, "forProvider: {rule: [{peersRefs: [{name: b}, {name: a}]}]}"},
		{"a list with a stranger", "rule: [{peers: [id-a, other]}]", []string{"a"}, ""},
		{"itself", "peer: id-self", nil, ""},
		{"a value that others may have", "range: 10/8", nil, ""},
		{"that value, with a dependency", "range: 10/8", []string{"a"}, "forProvider: {rangeRef: {name: a}}"},
		{"an id that two have", "peer: twin", nil, ""},
		{"the one that the other is part of", "peer: twin", []string{"whole", "part"}, "forProvider: {peerRef: {name: whole}}"},
		{"an ARN", `key: {all: ["arn:a"]}`, nil, `forProvider: {key: {}}, valuesFrom: [{toField: "key.all[0]", ` + from + "arn}]"},
		{"an id by chance", "title: id-a", nil, ""},
		{"an id, with a dependency", "owner: id-a, tags: {Name: id-a}", []string{"a"}, "forProvider: {tags: {Name: id-a}}, valuesFrom: [{toField: owner, " + from + "id}]"},
	} {
		node := linkedNode("self", "id-self", c.parameters, c.needs...)
		Link([]*Node{node, linkedNode("a", "id-a", "cidr: 10/8"), linkedNode("b", "id-b", ""), linkedNode("whole", "twin", ""), linkedNode("part", "twin", "", "whole")})
		if c.want == "" {
			c.want = "forProvider: {" + c.parameters + "}"
		}
		if diff := cmp.Diff(yamlFields(c.want), node.Object.Object["spec"]); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestLinkMakesNoCycleAndLosesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const count = 6
		var nodes []*Node
		for i := range count {
			other := rapid.IntRange(0, count-1)
			nodes = append(nodes, linkedNode(fmt.Sprint("n", i), fmt.Sprint("id-", i), fmt.Sprintf(`peer: id-%d, key: "arn:n%d"`, other.Draw(t, "peer"), other.Draw(t, "key"))))
		}
		Link(nodes)
		var ready []string
		for range count {
			for _, n := range nodes {
				waits := slices.Concat(itemsAt(n.parameters(), "peerRef"), itemsAt(n.Object.Object, valuesFrom))
				if len(waits)+len(itemsAt(n.parameters(), "peer"))+len(itemsAt(n.parameters(), "key")) != 2 {
					t.Fatalf("a value is lost or doubled: %v", n.Object)
				}
				if !slices.Contains(ready, n.Name) && !slices.ContainsFunc(waits, func(ref any) bool { return !slices.Contains(ready, ref.(map[string]any)["name"].(string)) }) {
					ready = append(ready, n.Name)
				}
			}
		}
		if len(ready) != count {
			t.Fatalf("only %q can ever resolve", ready)
		}
	})
}
