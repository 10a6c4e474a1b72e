package compose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
)

const configMap = `{apiVersion: v1, kind: ConfigMap}`

func named(kind, name string, metadata ...string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {name: %s, %s}}`, kind, name, strings.Join(metadata, ", "))
}

func dependingOn(names string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {%s: %q}}}`, AnnotationDependsOn, names)
}

func TestDecide(t *testing.T) {
	old := func(resourceName string) Observed {
		return existing(t, resourceName, named("ConfigMap", "old-"+resourceName))
	}
	database := existing(t, "a", named("Database", "db", "finalizers: [external]"))
	for name, test := range map[string]struct {
		desired  map[string]string
		held     []string
		observed []Observed
		want     string
		reason   string
	}{
		"new, kept and dropped": {
			desired: map[string]string{"a": configMap, "b": configMap}, observed: []Observed{old("b"), old("c")},
			want: "a:apply b:apply c:remove",
		},
		"withheld is not removed":                                  {held: []string{"a"}, observed: []Observed{old("a")}, want: "a:hold", reason: "an input is missing"},
		"withheld is not updated":                                  {desired: map[string]string{"a": configMap}, held: []string{"a"}, observed: []Observed{old("a")}, want: "a:hold"},
		"withheld is not made":                                     {held: []string{"a"}, want: "a:hold"},
		"an earlier step's version of a withheld resource is made": {desired: map[string]string{"a": configMap}, held: []string{"a"}, want: "a:apply"},
		"a refused resource keeps what was dropped": {
			desired: map[string]string{"a": `{apiVersion: v1, kind: Unserved}`, "b": configMap}, observed: []Observed{old("c")},
			want: "a:refuse b:apply c:hold", reason: "not served",
		},
		"no kind": {desired: map[string]string{"a": `{apiVersion: v1}`}, want: "a:refuse", reason: "needs an apiVersion and a kind"},
		"a number as an annotation": {
			desired: map[string]string{"a": named("ConfigMap", "x", "annotations: {size: 3}")},
			want:    "a:refuse", reason: "metadata.annotations[size] must be a string",
		},
		"a slash in a name":     {desired: map[string]string{"a": named("ConfigMap", "x/../y")}, want: "a:refuse", reason: "metadata.name"},
		"a cluster-scoped kind": {desired: map[string]string{"a": named("ClusterThing", "x")}, want: "a:refuse", reason: "cluster-scoped"},
		"two names for one object": {
			desired:  map[string]string{"a": named("ConfigMap", "x"), "b": named("ConfigMap", "x")},
			observed: []Observed{existing(t, "b", named("ConfigMap", "x"))}, want: "a:refuse b:apply", reason: `same object as resource "b"`,
		},
		"a renamed resource keeps its object": {
			desired: map[string]string{"new": named("Database", "db")}, observed: []Observed{database}, want: "new:apply",
		},
		"a plain object changes its kind": {desired: map[string]string{"a": named("Secret", "x")}, observed: []Observed{old("a")}, want: "a:remove"},
		"a database does not": {
			desired: map[string]string{"a": named("Cache", "x")}, observed: []Observed{database}, want: "a:refuse", reason: "monoplane.dev/replace=allow",
		},
		"unless allowed": {
			desired:  map[string]string{"a": named("Cache", "x", "annotations: {monoplane.dev/replace: allow}")},
			observed: []Observed{database}, want: "a:remove",
		},
		"a child without its annotation is known by name": {
			desired: map[string]string{"a": named("ConfigMap", "x")}, observed: []Observed{existing(t, "", named("ConfigMap", "x"))}, want: "a:apply",
		},
		"or else is neither removed nor doubled": {
			desired: map[string]string{"a": configMap}, observed: []Observed{existing(t, "", named("ConfigMap", "x"))},
			want: "a:refuse x:refuse", reason: "has no resource name",
		},
		"a dependent waits":       {desired: map[string]string{"a": configMap, "b": dependingOn("a")}, want: "a:apply b:hold", reason: "waiting for a"},
		"until the other's ready": {desired: map[string]string{"a": configMap, "b": dependingOn(" a, ")}, observed: []Observed{old("a")}, want: "a:apply b:apply"},
		"an existing one goes on": {desired: map[string]string{"a": configMap, "b": dependingOn("a")}, observed: []Observed{old("b")}, want: "a:apply b:apply"},
		"an unknown dependency":   {desired: map[string]string{"b": dependingOn("z")}, want: "b:refuse", reason: `names "z"`},
		"a cycle":                 {desired: map[string]string{"a": dependingOn("b"), "b": dependingOn("a")}, want: "a:refuse b:refuse", reason: "a → b → a"},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := mustCompose(t, shop, desiring(t, test.desired, test.held...), test.observed...)
			if got := actionsOf(outcome); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			var reasons string
			for _, child := range outcome.Children {
				reasons += child.Reason + "\n"
			}
			wantParts(t, reasons, test.reason)
		})
	}
}

func TestChildIsNamedLabelledAndOwned(t *testing.T) {
	nested := `{apiVersion: example.org/v1, kind: App, metadata: {name: inner, namespace: team, uid: u-1, annotations: {note: private},
		labels: {other: label, crossplane.io/composite: root, crossplane.io/claim-name: mine, crossplane.io/claim-namespace: team}}}`
	copied := `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: elsewhere, uid: x, resourceVersion: "7", labels: {keep: me, empty: null}}}`
	got := mustCompose(t, nested, desiring(t, map[string]string{"a": copied})).Children[0].Desired
	// The suffix is the start of the SHA-256 of "u-1a".
	want := parse(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: root-befee9f8a203, generateName: root-, namespace: team,
		labels: {keep: me, crossplane.io/composite: root, crossplane.io/claim-name: mine, crossplane.io/claim-namespace: team},
		annotations: {crossplane.io/composition-resource-name: a},
		ownerReferences: [{apiVersion: example.org/v1, kind: App, name: inner, uid: u-1, controller: true, blockOwnerDeletion: true}]}}`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNamesSurviveARestoreButNotACopy(t *testing.T) {
	nameFor := func(name, uid, seed string) string {
		composite := fmt.Sprintf(`{apiVersion: example.org/v1, kind: App, metadata: {name: %s, namespace: team, uid: %s,
			labels: {crossplane.io/composite: root}, annotations: {%s: %q}}}`, name, uid, AnnotationNameSeed, seed)
		return mustCompose(t, composite, desiring(t, map[string]string{"a": configMap})).Children[0].Desired.GetName()
	}
	seed := NameSeed(parse(t, shop))
	original := nameFor("shop", "u-1", "")
	if restored := nameFor("shop", "u-2", seed); restored != original {
		t.Errorf("restored, the child is %s, and was %s", restored, original)
	}
	if copied := nameFor("copy", "u-3", seed); copied == original {
		t.Errorf("a copy's child is also %s", copied)
	}
}

func TestANestedCompositeThatIsMadeAgainArrivesAtTheSameNames(t *testing.T) {
	nameFor := func(name, uid string) string {
		composite := fmt.Sprintf(`{apiVersion: example.org/v1, kind: App, metadata: {name: %s, namespace: team, uid: %s,
			labels: {crossplane.io/composite: root}, annotations: {crossplane.io/composition-resource-name: inner}}}`, name, uid)
		return mustCompose(t, composite, desiring(t, map[string]string{"a": configMap})).Children[0].Desired.GetName()
	}
	original := nameFor("left", "u-1")
	if again := nameFor("left", "u-2"); again != original {
		t.Errorf("the child is %s, and was %s", again, original)
	}
	if sibling := nameFor("right", "u-3"); sibling == original {
		t.Errorf("a sibling's child is also %s", sibling)
	}
}

func TestGeneratedNamesFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.StringMatching(`[a-z]([a-z.]{0,90}[a-z])?-`).Draw(t, "prefix")
		name := generatedName(prefix, "seed", rapid.String().Draw(t, "resource"))
		if len(name) > 63 || strings.Contains(name, ".-") {
			t.Fatalf("%q is not a valid name", name)
		}
	})
}

func TestClusterCompositePlacesChildren(t *testing.T) {
	cluster := `{apiVersion: example.org/v1, kind: App, metadata: {name: shop, uid: u-1}}`
	outcome := mustCompose(t, cluster, desiring(t, map[string]string{
		"a": named("ClusterThing", "x", "namespace: ignored"), "b": named("ConfigMap", "x", "namespace: there"), "c": configMap,
	}))
	if a, b := outcome.Children[0].Desired.GetNamespace(), outcome.Children[1].Desired.GetNamespace(); a != "" || b != "there" {
		t.Errorf("the namespaces are %q and %q", a, b)
	}
	wantParts(t, outcome.Children[2].Reason, "set its metadata.namespace")
}

func TestTooManyChildren(t *testing.T) {
	resources := map[string]string{}
	for i := range MaxChildren + 1 {
		resources[fmt.Sprint(i)] = configMap
	}
	pipeline, sources := pipelineOf(t, desiring(t, resources))
	_, err := Run(t.Context(), pipeline, Input{Composite: parse(t, shop)}, sources)
	wantParts(t, fmt.Sprint(err), "the limit is 2000")
}

// Whatever the graph, children are made after their dependencies and deleted before them, and both come to an end.
func TestOrderHoldsBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		resources := map[string]string{}
		for i := range rapid.IntRange(1, 7).Draw(t, "count") {
			earlier := slices.Sorted(maps.Keys(resources))
			needs := slices.DeleteFunc(earlier, func(string) bool { return rapid.Bool().Draw(t, "skip") })
			resources[fmt.Sprint("r", i)] = dependingOn(strings.Join(needs, ","))
		}
		made := map[string]*unstructured.Unstructured{}
		for round := 0; len(made) < len(resources); round++ {
			var observed []Observed
			for _, object := range made {
				observed = append(observed, Observed{Object: object})
			}
			before := maps.Clone(made)
			for _, child := range mustCompose(t, shop, desiring(t, resources), observed...).Children {
				if child.Action != Apply {
					continue
				}
				made[child.Name] = child.Desired
				for _, name := range dependsOn(child.Desired) {
					if before[name] == nil || !slices.Contains(before[name].GetFinalizers(), FinalizerOrdering) {
						t.Fatalf("%s is made while %s is missing or unprotected", child.Name, name)
					}
				}
			}
			if round > len(resources) {
				t.Fatalf("only %d of %d are made", len(made), len(resources))
			}
		}
		for len(made) > 0 {
			blockers, before := Blockers(slices.Collect(maps.Values(made))), len(made)
			maps.DeleteFunc(made, func(name string, _ *unstructured.Unstructured) bool { return len(blockers[name]) == 0 })
			for name, object := range made {
				if slices.ContainsFunc(dependsOn(object), func(dependency string) bool { return made[dependency] == nil }) {
					t.Fatalf("%s outlives a dependency", name)
				}
			}
			if len(made) == before {
				t.Fatalf("deletion is stuck")
			}
		}
	})
}

func TestAStoredCycleDoesNotBlockDeletion(t *testing.T) {
	a, b := existing(t, "a", dependingOn("b")), existing(t, "b", dependingOn("a,b"))
	if blockers := Blockers([]*unstructured.Unstructured{a.Object, b.Object}); len(blockers) > 0 {
		t.Errorf("blocked: %v", slices.Collect(maps.Keys(blockers)))
	}
}
