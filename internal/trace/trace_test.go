package trace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/cause"
)

// A world is a Source in memory. Objects named hidden may not be read.
type world []*unstructured.Unstructured

func worldOf(t *testing.T, manifests ...string) (w world) {
	t.Helper()
	for _, manifest := range manifests {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
			t.Fatal(err)
		}
		w = append(w, object)
	}
	return w
}

func (w world) Get(_ context.Context, name cause.Object) (*unstructured.Unstructured, error) {
	if name.Name == "hidden" {
		return nil, apierrors.NewForbidden(schema.GroupResource{}, name.Name, errors.New("no"))
	}
	for _, object := range w {
		if object.GetName() == name.Name && cause.NameOf(object) == name {
			return object, nil
		}
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name.Name)
}

func (w world) List(_ context.Context, kind schema.GroupVersionKind, _, _ string) ([]*unstructured.Unstructured, error) {
	return slices.DeleteFunc(slices.Clone(w), func(object *unstructured.Unstructured) bool { return !isA(object, kind) }), nil
}

func (w world) Kinds(spelling string) (kinds []Kind, _ error) {
	spelling, _, _ = strings.Cut(spelling, ".")
	for _, object := range w {
		if strings.EqualFold(object.GetKind(), spelling) {
			kinds = append(kinds, Kind{GroupVersionKind: object.GroupVersionKind(), Plural: strings.ToLower(spelling) + "s"})
		}
	}
	return kinds, nil
}

func composite(name string, children ...string) *unstructured.Unstructured {
	object, refs := stub(cause.Object{APIVersion: "g/v1", Kind: "X", Name: name}), []any{}
	for _, child := range children {
		refs = append(refs, map[string]any{"apiVersion": "g/v1", "kind": "X", "name": child})
	}
	object.Object["spec"] = map[string]any{"resourceRefs": refs}
	object.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": "False"}}}
	return object
}

func measure(node *Node) (size, depth, omitted int) {
	for _, child := range node.Children {
		s, d, o := measure(child)
		size, depth, omitted = size+s, max(depth, d), omitted+o
	}
	return size + 1, depth + 1, omitted + node.Omitted
}

func TestAnyGraphEndsWithinTheBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "b", "c", "d", "e", "hidden", "absent"}
		var w world
		for _, name := range names[:5] {
			w = append(w, composite(name, rapid.SliceOfN(rapid.SampledFrom(names), 0, 4).Draw(t, name)...))
		}
		tree := Tree(context.Background(), w, w[0], Options{})
		if size, depth, _ := measure(tree); size > MaxObjects || depth > 6 || len(tree.Children) != len(composedBy(w[0])) {
			t.Fatalf("%d objects in %d levels, %d of them children", size, depth, len(tree.Children))
		}
		if diagnosis := Why(context.Background(), w, w[0]); diagnosis.State != Waiting || diagnosis.Truncated {
			t.Fatalf("%+v", diagnosis)
		}
	})
}

func TestHugeTreesAreCutAndSaySo(t *testing.T) {
	var chain world
	for i := range 2 * MaxDepth {
		chain = append(chain, composite(fmt.Sprint(i), fmt.Sprint(i+1)))
	}
	wide := world{composite("top", slices.Repeat([]string{"leaf"}, MaxObjects+9)...), composite("leaf")}
	for want, w := range map[[3]int]world{{MaxDepth, MaxDepth, 1}: chain, {MaxObjects, 2, 10}: wide} {
		if size, depth, omitted := measure(Tree(t.Context(), w, w[0], Options{})); [3]int{size, depth, omitted} != want {
			t.Errorf("want size, depth and omitted %v, have %d, %d and %d", want, size, depth, omitted)
		}
		if diagnosis := Why(t.Context(), w, w[0]); !diagnosis.Truncated || diagnosis.State != Waiting {
			t.Errorf("want a search that is cut short, have %+v", diagnosis)
		}
	}
}

func TestWhyLooksUpWhatNoConditionNames(t *testing.T) {
	const (
		failing = "status: {conditions: [{type: Synced, status: 'False', reason: ReconcileError, message: oops}]}"
		config  = "{apiVersion: acme.example.org/v1, kind: ProviderConfig, metadata: {name: main}, spec: {credentials: {source: Secret, secretRef: {namespace: a, name: keys}}}}"
		secret  = "{apiVersion: v1, kind: Secret, metadata: {namespace: a, name: keys}}"
		crashed = "{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: acme}, status: {currentRevision: acme-1, conditions: [{type: Healthy, status: 'False', message: exited}]}}"
		itsOne  = `{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision, metadata: {name: acme-1, labels: {pkg.crossplane.io/package: acme}},
  status: {objectRefs: [{name: subnets.net.acme.example.org}], conditions: [{type: RevisionHealthy, status: 'True'}, {type: RuntimeHealthy, status: 'False'}]}}`
		unserved = "{apiVersion: g/v1, kind: X, metadata: {name: top}, status: {conditions: [{type: Synced, status: 'False'}, {type: monoplane.dev/Blocked, status: 'True', reason: KindNotServed, message: g/v1 Y}]}}"
	)
	resource := func(kind, configName, parameters, status string) string {
		return fmt.Sprintf("{apiVersion: net.acme.example.org/v1, kind: %s, metadata: {name: one}, spec: {providerConfigRef: {name: %s}, forProvider: {%s}}, %s}", kind, configName, parameters, status)
	}
	for want, manifests := range map[string][]string{
		"ProviderError Subnet one: Correct spec.forProvider": {resource("Subnet", "main", "", failing), config, secret},
		"ProviderError Subnet one":                           {resource("Subnet", "hidden", "", failing), config},
		"CredentialsMissing Secret a/keys":                   {resource("Subnet", "main", "", failing), config},
		"CredentialsMissing Secret a/keys: Add":              {config},
		"SecretMissing Secret a/b; c: Correct the reference": {resource("Subnet", "main", "keySecretRef: {namespace: a, name: 'b; c'}", failing), config, secret},
		"ProviderConfigMissing ProviderConfig other":         {resource("Subnet", "main", "vpcIdRef: {name: one}", failing), resource("VPC", "other", "", failing), config},
		"ReferenceCycle Subnet one":                          {resource("Subnet", "main", "vpcIdRef: {name: one}", failing), resource("VPC", "main", "subnetRef: {name: one}", failing)},
		"ReferenceMissing VPC two":                           {resource("Subnet", "main", "vpcIdRef: {name: two}", failing), resource("VPC", "main", "", failing)},
		"NotReconciled Subnet one":                           {resource("Subnet", "main", "", "status: {}")},
		"PackageUnhealthy Provider acme: See why its program does not run: monoplane logs provider/acme": {resource("Subnet", "main", "", "status: {}"), crashed, itsOne},
		"Paused Subnet one: List what may be done":                                                       {resource("Subnet", "main", "", "status: {conditions: [{type: Synced, status: 'False', reason: ReconcilePaused}]}")},
		"KindInactive ManagedResourceDefinition ys.g: Activate":                                          {unserved, "{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceDefinition, metadata: {name: ys.g}, spec: {group: g, names: {kind: 'Y'}}}"},
		"DefinitionInvalid CompositeResourceDefinition ys.g": {unserved, `{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: ys.g},
  spec: {group: g, names: {kind: 'Y'}}, status: {conditions: [{type: Established, status: 'False'}]}}`},
		"DefinitionInvalid Composition c": {"{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: c}}",
			"{apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, metadata: {name: c-1}, status: {conditions: [{type: ValidPipeline, status: 'False'}]}}"},
	} {
		w := worldOf(t, manifests...)
		causes := Why(t.Context(), w, w[0]).Causes
		if len(causes) != 1 || !strings.HasPrefix(fmt.Sprintf("%s %s: %s", causes[0].Reason, causes[0].About, causes[0].Next), want) {
			t.Errorf("want %s, have %+v", want, causes)
		}
	}
}

func TestDependenciesAreShownOnceOrEverywhere(t *testing.T) {
	installed := func(name string) string {
		return "{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: " + name + "}, spec: {runtimeConfigRef: {name: default}}}"
	}
	w := worldOf(t, installed("a"), installed("b"), installed("c"), `{apiVersion: pkg.crossplane.io/v1beta1, kind: Lock, metadata: {name: lock}, packages: [
  {kind: Provider, name: a-1, installedAs: a, source: r/a, dependencies: [{package: r/b}, {package: r/c}]},
  {kind: Provider, name: b-1, installedAs: b, source: r/b, dependencies: [{package: r/c}]}, {kind: Provider, name: c-1, installedAs: c, source: r/c}]}`)
	for want, options := range map[int]Options{3: {}, 4: {Dependencies: All}, 1: {Dependencies: None}, 6: {RuntimeConfigs: true}} {
		if size, _, _ := measure(Tree(t.Context(), w, w[0], options)); size != want {
			t.Errorf("%+v: want %d objects, have %d", options, want, size)
		}
	}
}

func TestParseArguments(t *testing.T) {
	for args, want := range map[string]string{"a": "a ", "a/b": "a b", "a.v1.g b": "a.v1.g b", "a/b c": "", "a/b/c": "", "/b": "", "a/": ""} {
		kind, name, err := ParseArguments(strings.Fields(args))
		if (err != nil) != (want == "") || err == nil && kind+" "+name != want {
			t.Errorf("%s: want %q, have %q, %q and %v", args, want, kind, name, err)
		}
	}
}
