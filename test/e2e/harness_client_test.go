package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"
)

// A testClient is one user's way into a plane. Its methods fail the test; those named try return the error instead.
// They take any object that has a kind and a name: one that another method returned, or one from objectRef.
type testClient struct {
	kubeconfig, home string
	config           *rest.Config
	typed            kubernetes.Interface
	dynamic          dynamic.Interface
	mapper           *restmapper.DeferredDiscoveryRESTMapper
	// seen has the last mapping of each kind, which the mapper forgets once the kind has gone.
	seen sync.Map
}

func newTestClient(kubeconfig, home string) (*testClient, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	c := &testClient{kubeconfig: kubeconfig, home: home, config: config}
	if c.typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.typed.Discovery()))
	c.dynamic, err = dynamic.NewForConfig(config)
	return c, err
}

// clientFor returns a client for the text of a kubeconfig.
func clientFor(t testing.TB, kubeconfig string) *testClient {
	t.Helper()
	home := t.TempDir()
	path := filepath.Join(home, "kubeconfig")
	noError(t, os.WriteFile(path, []byte(kubeconfig), 0o600))
	client, err := newTestClient(path, home)
	noError(t, err)
	return client
}

// objectRef names an object. The namespace is ignored for a cluster-scoped kind.
func objectRef(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// parseObjects reads YAML documents.
func parseObjects(t testing.TB, text string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		noError(t, err)
		object := &unstructured.Unstructured{}
		if err := utilyaml.UnmarshalStrict(document, &object.Object); err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// resource returns the dynamic client for an object's kind and namespace, waiting for the kind to be served.
func (c *testClient) resource(t testing.TB, object *unstructured.Unstructured) dynamic.ResourceInterface {
	t.Helper()
	kind := object.GroupVersionKind()
	var mapping *meta.RESTMapping
	eventually(t, func() (err error) {
		if mapping, err = c.mapper.RESTMapping(kind.GroupKind(), kind.Version); err != nil {
			c.mapper.Reset()
		}
		return err
	})
	c.seen.Store(kind, mapping)
	return c.resourceAt(mapping, object)
}

// lastResource is resource for a kind that may have gone since it was last used.
func (c *testClient) lastResource(t testing.TB, object *unstructured.Unstructured) dynamic.ResourceInterface {
	t.Helper()
	if mapping, found := c.seen.Load(object.GroupVersionKind()); found {
		return c.resourceAt(mapping.(*meta.RESTMapping), object)
	}
	return c.resource(t, object)
}

func (c *testClient) resourceAt(mapping *meta.RESTMapping, object *unstructured.Unstructured) dynamic.ResourceInterface {
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return c.dynamic.Resource(mapping.Resource)
	}
	return c.dynamic.Resource(mapping.Resource).Namespace(object.GetNamespace())
}

// namespace creates a fresh namespace, and returns its name.
func (c *testClient) namespace(t testing.TB) string {
	t.Helper()
	created, err := c.typed.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	noError(t, err)
	return created.Name
}

// apply applies YAML documents in order, server-side, and returns them as stored.
// Namespaced objects that name no namespace go into the given one.
func (c *testClient) apply(t testing.TB, namespace, text string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := c.tryApply(t, namespace, text)
	noError(t, err)
	return objects
}

func (c *testClient) tryApply(t testing.TB, namespace, text string) ([]*unstructured.Unstructured, error) {
	t.Helper()
	var stored []*unstructured.Unstructured
	for _, object := range parseObjects(t, text) {
		object.SetNamespace(cmp.Or(object.GetNamespace(), namespace, metav1.NamespaceDefault))
		body, err := object.MarshalJSON()
		noError(t, err)
		force := true
		applied, err := c.resource(t, object).Patch(t.Context(), object.GetName(), types.ApplyPatchType, body,
			metav1.PatchOptions{FieldManager: "test", Force: &force, FieldValidation: metav1.FieldValidationStrict})
		if err != nil {
			return stored, fmt.Errorf("applying %s: %w", nameOf(object), err)
		}
		stored = append(stored, applied)
	}
	return stored, nil
}

// get returns an object as it is now.
func (c *testClient) get(t testing.TB, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	current, err := c.tryGet(t, object)
	noError(t, err)
	return current
}

func (c *testClient) tryGet(t testing.TB, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	t.Helper()
	return c.resource(t, object).Get(t.Context(), object.GetName(), metav1.GetOptions{})
}

// list returns the objects of a kind that match a label selector. An empty namespace or selector means all.
func (c *testClient) list(t testing.TB, apiVersion, kind, namespace, selector string) []*unstructured.Unstructured {
	t.Helper()
	list, err := c.resource(t, objectRef(apiVersion, kind, namespace, "")).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	noError(t, err)
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects
}

// patch applies a merge patch, written in YAML or JSON, to an object or to a subresource such as "status".
func (c *testClient) patch(t testing.TB, object *unstructured.Unstructured, patch string, subresource ...string) *unstructured.Unstructured {
	t.Helper()
	patched, err := c.tryPatch(t, object, patch, subresource...)
	noError(t, err)
	return patched
}

func (c *testClient) tryPatch(t testing.TB, object *unstructured.Unstructured, patch string, subresource ...string) (*unstructured.Unstructured, error) {
	t.Helper()
	body, err := yaml.YAMLToJSON([]byte(patch))
	noError(t, err)
	return c.resource(t, object).Patch(t.Context(), object.GetName(), types.MergePatchType, body, metav1.PatchOptions{}, subresource...)
}

// delete asks for an object's deletion, and does not wait for it.
func (c *testClient) delete(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	noError(t, c.tryDelete(t, object, metav1.DeletePropagationBackground))
}

func (c *testClient) tryDelete(t testing.TB, object *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	t.Helper()
	return c.resource(t, object).Delete(t.Context(), object.GetName(), metav1.DeleteOptions{PropagationPolicy: &propagation})
}

// kubectl runs the stock kubectl, and returns its standard output.
func (c *testClient) kubectl(t testing.TB, args ...string) string {
	t.Helper()
	output, err := c.tryKubectl(t, "", args...)
	noError(t, err)
	return output
}

func (c *testClient) tryKubectl(t testing.TB, stdin string, args ...string) (string, error) {
	t.Helper()
	return runProgram(append(isolatedEnv(c.home), "KUBECONFIG="+c.kubeconfig), stdin, program(t, "kubectl"), args...)
}

func nameOf(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/")
}
