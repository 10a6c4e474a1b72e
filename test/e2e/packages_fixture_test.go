package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/registry"
)

// A shop is a registry and a plane. In the manifests that it is given, ID stands for a name that no other test has,
// and HOST for the registry.
type shop struct {
	*testPlane
	registry *registry.Registry
	id       string
}

func newShop(t *testing.T, p *testPlane) shop {
	return shop{testPlane: p, registry: registry.Start(t), id: p.namespace(t)}
}

func (s shop) fill(text string) string {
	return strings.NewReplacer("ID", s.id, "HOST", s.registry.Host).Replace(text)
}

// publish pushes a package as ID/name, with a spec for its metadata and then its objects.
func (s shop) publish(t *testing.T, kind, name, spec string, objects ...string) string {
	t.Helper()
	meta := fmt.Sprintf("# %s\n{apiVersion: meta.pkg.crossplane.io/v1, kind: %s, metadata: {name: ID}, spec: {%s}}", name, kind, spec)
	return s.registry.Push(t, s.id+"/"+name, s.fill(strings.Join(append([]string{meta}, objects...), "\n---\n")))
}

func (s shop) add(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	return s.apply(t, s.id, s.fill(manifest))[0]
}

// install applies a package named ID-name.
func (s shop) install(t *testing.T, kind, name, reference string, spec ...string) *unstructured.Unstructured {
	t.Helper()
	return s.add(t, fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: %s, metadata: {name: ID-%s}, spec: {%s}}",
		kind, name, strings.Join(append(spec, "package: '"+reference+"'"), ", ")))
}

func (s shop) ref(apiVersion, kind, name string) *unstructured.Unstructured {
	return objectRef(s.fill(apiVersion), kind, s.id, s.fill(name))
}

func (s shop) crd(plural string) *unstructured.Unstructured {
	return s.ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+".ID.example.org")
}

func (s shop) xrd(plural string) *unstructured.Unstructured {
	return s.ref("apiextensions.crossplane.io/v1", "CompositeResourceDefinition", plural+".ID.example.org")
}

func (s shop) secret(t *testing.T, name, key string, value []byte) {
	t.Helper()
	s.apply(t, "monoplane-system", fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {%s: %s}}",
		s.fill(name), key, base64.StdEncoding.EncodeToString(value)))
}

// settled waits until a package's status is about its spec, and its active revision has established its objects.
func (c *testClient) settled(t *testing.T, installed *unstructured.Unstructured) (revision *unstructured.Unstructured) {
	t.Helper()
	current := c.waitFor(t, installed, func(current *unstructured.Unstructured) error {
		if fieldOf(current, "status", "currentIdentifier") != fieldOf(current, "spec", "package") || conditionOf(current, "Installed").Status != "True" ||
			current.GetKind() == "Configuration" && conditionOf(current, "Healthy").Status != "True" {
			return errors.New("it has not settled")
		}
		return nil
	})
	return c.waitCondition(t, revisionIn(current, "activeRevision"), "RevisionHealthy", "True")
}

func revisionIn(installed *unstructured.Unstructured, field string) *unstructured.Unstructured {
	return objectRef("pkg.crossplane.io/v1", installed.GetKind()+"Revision", "", fieldOf(installed, "status", field))
}

func (c *testClient) waitController(t *testing.T, object *unstructured.Unstructured, want string) *unstructured.Unstructured {
	t.Helper()
	return c.waitFor(t, object, func(current *unstructured.Unstructured) error {
		got := ""
		if controller := metav1.GetControllerOf(current); controller != nil {
			got = controller.Name
		}
		if got != want {
			return fmt.Errorf("its controller is %q, want %q", got, want)
		}
		return nil
	})
}

const packagedSchema = "schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {text: {type: string}}}}}}"

func packagedXRD(kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: %[2]ss.ID.example.org},
  spec: {group: ID.example.org, names: {kind: %[1]s, plural: %[2]ss}, versions: [{name: v1, served: true, referenceable: true, %[3]s}]}}`,
		kind, strings.ToLower(kind), packagedSchema)
}

// packagedComposition makes a ConfigMap named like the kind, which says a word.
func packagedComposition(kind, word string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: ID-%[2]s},
  spec: {compositeTypeRef: {apiVersion: ID.example.org/v1, kind: %[1]s}, mode: Pipeline, pipeline: [{step: make, functionRef: {name: function-patch-and-transform},
    input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [{name: a, readinessChecks: [{type: None}],
      base: {apiVersion: v1, kind: ConfigMap, metadata: {name: %[2]s}, data: {word: %[3]s}}}]}}]}}`, kind, strings.ToLower(kind), word)
}

func packagedCRD(kind, category string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]ss.ID.example.org},
  spec: {group: ID.example.org, scope: Cluster, names: {kind: %[1]s, plural: %[2]ss, categories: [%[4]s]}, versions: [{name: v1, served: true, storage: true, %[3]s}]}}`,
		kind, strings.ToLower(kind), packagedSchema, category)
}

func instanceOf(kind string) string {
	return "{apiVersion: ID.example.org/v1, kind: " + kind + ", metadata: {name: one}, spec: {text: hello}}"
}
