package terraform_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/monoplane/monoplane/internal/provider/terraform"
	"github.com/monoplane/monoplane/test/apiserver"
	"github.com/monoplane/monoplane/test/plugins"
)

const etcdLimit = 1536 << 10

// validate runs the API server's own validation, and returns the size as it is stored.
func validate(t *testing.T, definition *extv1.CustomResourceDefinition) (int, error) {
	extv1.SetObjectDefaults_CustomResourceDefinition(definition)
	var internal apiextensions.CustomResourceDefinition
	if err := extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(definition, &internal, nil); err != nil {
		return 0, err
	}
	if problems := validation.ValidateCustomResourceDefinition(t.Context(), &internal); len(problems) > 0 {
		return 0, fmt.Errorf("%s: %.600s", definition.Name, problems.ToAggregate().Error())
	}
	encoded, err := json.Marshal(definition)
	return len(encoded), err
}

func TestEveryTypeBecomesACRDThatTheAPIServerAccepts(t *testing.T) {
	for name, atLeast := range map[string]int{"aws": 1659, "google": 1242, "azurerm": 1132, "github": 60, "postgresql": 10} {
		t.Run(name, func(t *testing.T) {
			release := open(t, plugins.Find(t, name), nil)
			var (
				mu              sync.Mutex
				work            errgroup.Group
				largest         terraform.Kind
				most, resources int
				taken           = map[string]string{}
			)
			work.SetLimit(runtime.GOMAXPROCS(0))
			check := func(kind terraform.Kind, definitions []*extv1.CustomResourceDefinition) {
				for _, definition := range definitions {
					size, err := validate(t, definition)
					if err != nil || size > etcdLimit*3/4 {
						t.Errorf("%s takes %d bytes: %v", definition.Name, size, err)
					}
					mu.Lock()
					names := definition.Spec.Names
					for _, word := range []string{names.Kind, names.ListKind, names.Plural, names.Singular} {
						key := word + "." + definition.Spec.Group
						if other := taken[key]; other != "" && other != definition.Name+kind.Type.Name {
							t.Errorf("%s and %s both have the name %s", other, definition.Name, word)
						}
						taken[key] = definition.Name + kind.Type.Name
					}
					if size > most && kind.Type.Name != "" {
						largest, most = kind, size
					}
					mu.Unlock()
				}
			}
			check(terraform.Kind{}, release.ConfigCRDs())
			for _, kind := range release.Kinds() {
				if !kind.Type.Data {
					resources++
				}
				work.Go(func() error {
					definitions, err := release.CRDs(kind)
					check(kind, definitions)
					return err
				})
			}
			if err := work.Wait(); err != nil || resources < atLeast {
				t.Fatalf("%d resource types, want at least %d: %v", resources, atLeast, err)
			}
			t.Logf("%d kinds, of which %d resource types; the largest is %s, with %d bytes", len(release.Kinds()), resources, largest.Type.Name, most)

			r := newRig(t)
			r.install(apiserver.Must(release.CRDs(largest))(t))
			example := apiserver.Must(release.Example(largest))(t)
			example.SetNamespace(r.namespace)
			apiserver.Must(r.client.Apply(t.Context(), example))(t)
		})
	}
}

func TestVersionsConvertBothWays(t *testing.T) {
	r := newRig(t)
	r.serve(open(t, plugins.Find(t, "aws"), nil), "aws_eks_cluster")
	objects := r.ref("Cluster /c")
	lists := objects
	equal(t, objects.Kind.GroupVersion().String(), "eks.aws.upbound.io/v1beta2")
	lists.Kind.Version = "v1beta1"

	const (
		asObjects = `{"encryptionConfig":{"provider":{"keyArn":"k"},"resources":["secrets"]},"roleArnRef":{"name":"r"},"vpcConfig":{"subnetIdRefs":[{"name":"s"}]}}`
		asLists   = `{"encryptionConfig":[{"provider":[{"keyArn":"k"}],"resources":["secrets"]}],"roleArnRef":{"name":"r"},"vpcConfig":[{"subnetIdRefs":[{"name":"s"}]}]}`
	)
	r.check(r.try(lists, "spec: {forProvider: %s}", asLists))
	equal(t, r.field(objects, "spec.forProvider"), asObjects)
	r.patch(objects, "spec: {forProvider: {vpcConfig: {subnetIds: [filled]}}}")
	equal(t, r.field(lists, "spec.forProvider"), strings.Replace(asLists, `"s"}]`, `"s"}],"subnetIds":["filled"]`, 1))

	for spec, problem := range map[string]string{"{vpcConfig: [{}, {}]}": "vpcConfig", "{vpcConfig: [{}], noSuchField: 1}": "noSuchField"} {
		if err := r.try(lists, "spec: {forProvider: %s}", spec); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%s gave %v, want an error that names %s", spec, err, problem)
		}
	}
}
