package approval

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	plan "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestWhatAPolicySelects(t *testing.T) {
	bucket := Kind{GroupKind: schema.GroupKind{Group: "s3.aws.upbound.io", Kind: "Bucket"}, Managed: true}
	settings := Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}}
	for _, c := range []struct {
		spec     string
		kind     Kind
		metadata string
		want     bool
	}{
		{"", bucket, "", true},
		{"", settings, "", false},
		{`kinds: [{group: "*", kind: "*"}]`, settings, "", false},
		{`kinds: [{group: "", kind: ConfigMap}]`, settings, "", true},
		{`kinds: [{group: "*.upbound.io", kind: "*"}]`, bucket, "", true},
		{`kinds: [{group: aws.upbound.io, kind: Bucket}]`, bucket, "", false},
		{"namespaces: [a]", bucket, "", false},
		{"namespaces: [a]", bucket, "labels: {crossplane.io/claim-namespace: a}", true},
		{"namespaces: [a]", bucket, "namespace: a, labels: {crossplane.io/claim-namespace: b}", true},
		{"selector: {matchLabels: {a: b}}", bucket, "labels: {a: c}", false},
		{"selector: {matchExpressions: [{key: a, operator: Nonsense}]}", bucket, "", true},
	} {
		policy, err := NewPolicy(parse(t, "spec: {"+c.spec+"}"))
		if got := policy.Selects(Subject{Kind: c.kind, Object: parse(t, "metadata: {"+c.metadata+"}")}); err != nil || got != c.want {
			t.Errorf("{%s} of %s {%s}: got %t and %v", c.spec, c.kind, c.metadata, got, err)
		}
	}
}

func TestPoliciesThatCannotBeReadAreNotNone(t *testing.T) {
	client, err := kube.New(&rest.Config{Host: "127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if visit, err := New(Options{}).Visit(t.Context(), client, parse(t, "kind: File")); err == nil {
		t.Fatalf("got the visit %+v", visit)
	}
}

func TestWhatIsPrecious(t *testing.T) {
	const finalized = "metadata: {finalizers: [example.org/a]}"
	for manifest, want := range map[string]bool{
		"{apiVersion: v1, kind: ConfigMap}":                                         false,
		"{apiVersion: v1, kind: Namespace}":                                         true,
		"{metadata: {finalizers: [monoplane.dev/ordering]}}":                        false,
		"{" + finalized + "}":                                                       true,
		"{" + finalized + ", spec: {deletionPolicy: Orphan}}":                       false,
		"{" + finalized + ", spec: {managementPolicies: []}}":                       true,
		"{" + finalized + ", spec: {managementPolicies: [Observe]}}":                false,
		"{" + finalized + ", spec: {managementPolicies: [Observe, Delete]}}":        true,
		"{" + finalized + ", apiVersion: protection.crossplane.io/v1, kind: Usage}": false,
	} {
		if got := Precious(parse(t, manifest)); got != want {
			t.Errorf("%s: got %t", manifest, got)
		}
	}
}

func TestCauses(t *testing.T) {
	g, xr := New(Options{}), parse(t, "{apiVersion: example.org/v1, kind: App, metadata: {name: a, uid: a}}")
	child := parse(t, "{kind: File, metadata: {name: b, labels: {crossplane.io/composite: a}}}")
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(xr, xr.GroupVersionKind())})
	for _, step := range []struct {
		what, own, version string
		settled            bool
		want               string
	}{
		{"the first look", "a", "1", true, unknown(xr).Name},
		{"an edit", "b", "1", false, ""},
		{"the edit going on", "b", "1", true, ""},
		{"an edit together with a new input", "c", "2", false, "input"},
		{"an edit while a removal waits", "d", "2", true, "input"},
		{"a later stage", "d", "2", true, "input"},
		{"an edit afterwards", "e", "2", true, ""},
	} {
		got := g.Attribute(xr, Reading{Own: step.own, Shared: map[string]Input{"key": {Name: "input", Version: step.version}}, Settled: step.settled})
		if got.Name != step.want || g.Inherited(child) != got {
			t.Errorf("%s: got %q, and for the child %q; want %q", step.what, got.Name, g.Inherited(child).Name, step.want)
		}
	}
}

func TestAnEditTakesNoBlameWhileAChildLags(t *testing.T) {
	g, xr := New(Options{}), parse(t, "{apiVersion: example.org/v1, kind: App, metadata: {name: a, uid: a}}")
	read := func(own, version string, lagging bool) string {
		return g.Attribute(xr, Reading{Own: own, Shared: map[string]Input{"key": {Name: "input", Version: version}}, Settled: true, Lagging: lagging}).Name
	}
	got := []string{read("a", "1", false), read("a", "2", false), read("b", "2", true), read("c", "2", false), read("d", "2", true)}
	if want := []string{unknown(xr).Name, "input", "input", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALabelChoosesNoApprover(t *testing.T) {
	of := func(namespace string) *unstructured.Unstructured {
		return parse(t, "metadata: {labels: {crossplane.io/claim-namespace: '"+namespace+"'}}")
	}
	for _, c := range []struct{ namespaces, first string }{{"a", "a"}, {"a, b", "a"}, {"", "a"}, {"", ""}} {
		policy, err := NewPolicy(parse(t, "spec: {actions: [delete], namespaces: ["+c.namespaces+"]}"))
		if err != nil {
			t.Fatal(err)
		}
		v := &Visit{policies: []Policy{policy}}
		r := Request{Action: api.Delete, Subject: Subject{Kind: Kind{Managed: true, Own: true}, Object: of(c.first), Tenant: c.first}}
		if r.Guards = v.Guards(r.Subject); r.home() != c.first {
			t.Errorf("%+v: it is for the approvers of %q", c, r.home())
		}
		r.Object, r.Tenant = of("b"), "b"
		for range 2 {
			if r.Guards = v.Guards(r.Subject); !v.Holds(r) || r.home() != "" {
				t.Errorf("%+v, once relabelled: held %t, for the approvers of %q", c, v.Holds(r), r.home())
			}
		}
		// A packaged kind has no record, so the relabelling itself is held.
		moving := Request{Subject: Subject{Kind: Kind{Managed: true}, Object: of("b")}, Former: of(c.first), Action: api.Update, OnlyLeaving: true}
		if !v.Holds(moving) || moving.home() != "" {
			t.Errorf("%+v, the relabelling: held %t, for the approvers of %q", c, v.Holds(moving), moving.home())
		}
	}
}

func TestAnUpdateToAPackagedKindMayBeAReplacement(t *testing.T) {
	for _, c := range []struct {
		actions   string
		own, want bool
	}{{"replace", false, true}, {"replace", true, false}, {"delete", false, false}} {
		policy, err := NewPolicy(parse(t, "spec: {actions: ["+c.actions+"]}"))
		r := Request{Action: api.Update, Subject: Subject{Kind: Kind{Managed: true, Own: c.own}, Object: parse(t, "kind: Disk")}}
		if got := policy.Holds(r); err != nil || got != c.want {
			t.Errorf("%+v: got %t and %v", c, got, err)
		}
	}
}

func TestALongListIsSplitAndLosesNothing(t *testing.T) {
	changes := make([]api.Change, 3000)
	for i := range changes {
		changes[i] = api.Change{Object: api.Object{UID: types.UID(fmt.Sprint(i))}, Action: api.Replace, Identity: strings.Repeat("<", 150)}
	}
	parts := split(changes)
	if len(parts) != 3 || !reflect.DeepEqual(slices.Concat(parts...), changes) {
		t.Fatalf("got %d parts, with %d changes", len(parts), len(slices.Concat(parts...)))
	}
	for _, part := range parts {
		if encoded, err := json.Marshal(part); err != nil || len(encoded) > longestList+len(part)+1 {
			t.Errorf("a part has %d bytes: %v", len(encoded), err)
		}
	}
}

func TestOneInputNeverReachesTheThresholdBitByBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		threshold, allowed := rapid.IntRange(1, 8).Draw(t, "threshold"), new(brake).tally(Input{Name: "input"})
		for _, batch := range rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 20))).Draw(t, "evaluations") {
			var changes []api.Change
			for _, n := range batch {
				changes = append(changes, api.Change{Object: api.Object{UID: types.UID(fmt.Sprint(n))}})
			}
			if allowed.admit(changes, nil, threshold, false); len(allowed.counted) >= threshold {
				t.Fatalf("%d are allowed", len(allowed.counted))
			}
		}
	})
}

func TestShownFieldsAreFewAndHoldNoSecret(t *testing.T) {
	got := shown([]plan.Field{
		{Path: "url", To: []any{map[string]any{"a": `user:pa"ss@host`}}}, {Path: "long", To: strings.Repeat("é", 2000)}, {Path: "size", To: 3}, {Path: "zone", From: "a", To: "b", Replaces: true},
	}, map[string]external.Secret{"password": {Value: `pa"ss`}}, 3)
	if len(got) != 4 || got[0].Path != "zone" || got[1] != (api.Field{Path: "url", Sensitive: true}) || !strings.HasSuffix(got[2].To, "é… (4000 bytes)") || got[3].Path != "(and 1 more)" {
		t.Errorf("got %+v", got)
	}
}
