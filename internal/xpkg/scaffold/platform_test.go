package scaffold

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"pgregory.net/rapid"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/xrd"
)

func TestPlurals(t *testing.T) {
	for kind, want := range map[string]string{
		"App": "apps", "Gateway": "gateways", "NetworkPolicy": "networkpolicies", "XIngress": "xingresses", "VPC": "vpcs", "PostgreSQLInstance": "postgresqlinstances",
	} {
		if got := namesOf(kind).Plural; got != want {
			t.Errorf("%s gives %s, want %s", kind, got, want)
		}
	}
}

func TestPackageNames(t *testing.T) {
	for dir, want := range map[string]string{"a/My Platform_2": "my-platform-2", "/": "platform", "é": "platform", ".": "scaffold"} {
		if got := packageName(dir); got != want {
			t.Errorf("%s gives %s, want %s", dir, got, want)
		}
	}
}

func anyObject(depth int) *rapid.Generator[map[string]any] {
	values := []*rapid.Generator[any]{
		rapid.SampledFrom([]any{nil, true, int64(3), 1.5, "", "no", "{{ a }}", "two\n\nlines\n", "it's: #1"}),
	}
	if depth > 0 {
		inner := anyObject(depth - 1).AsAny()
		values = append(values, inner, rapid.SliceOfN(rapid.OneOf(values[0], inner), 0, 3).AsAny())
	}
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "y", "type", "metadata", "Name", "a.io/b", "1"}), rapid.OneOf(values...), 0, 4)
}

func TestAnyExampleFitsTheXRDThatIsMadeOfIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "platform")
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		spec := anyObject(3).Draw(t, "spec")
		given := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.org/v1", "kind": "No", "spec": spec}}
		scope := rapid.SampledFrom([]v1.Scope{v1.ScopeNamespaced, v1.ScopeCluster, v1.ScopeLegacyCluster}).Draw(t, "scope")
		must(os.RemoveAll(dir))
		_, err := Platform{Dir: dir, Example: &manifest.Document{Object: given}, Scope: scope}.Create()
		must(err)

		written, err := manifest.Read([]string{filepath.Join(dir, "apis", "definition.yaml"), filepath.Join(dir, "examples"), dir}, nil)
		must(err)
		must(written.Err())
		x, err := xrd.Decode(written.Documents[0].Object)
		must(err)
		crds, err := xrd.CRDs(x)
		must(err)
		openAPI, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crds[len(crds)-1].Spec.Versions[0].Schema.OpenAPIV3Schema)
		must(err)
		shape, err := xrd.NewShape(openAPI)
		must(err)
		must(structural.ValidateStructural(nil, shape.Structural()).ToAggregate())

		example := written.Documents[1].Object.Object
		shape.Conform(example)
		must(validate.AgainstSchema(shape.Structural().ToKubeOpenAPI(), example, strfmt.Default))
		unstructured.RemoveNestedField(example, "spec", "compositeDeletePolicy")
		if diff := cmp.Diff(spec, example["spec"]); diff != "" {
			t.Fatalf("the plane would store another spec:\n%s", diff)
		}
	})
}
