package main

import (
	"context"
	"embed"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

//go:embed manifests
var manifests embed.FS

type (
	object = unstructured.Unstructured
	fields = map[string]any
)

// A client reaches a control plane over TLS, as any user does.
type client struct {
	config  *rest.Config
	rest    rest.Interface
	dynamic dynamic.Interface
	// open lasts until close, which ends the client's watches.
	open  context.Context
	close context.CancelFunc
}

func connect(ctx context.Context, kubeconfig string) (*client, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	restClient, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, err
	}
	c := &client{config: config, rest: restClient, dynamic: dynamic.New(restClient)}
	c.open, c.close = context.WithCancel(ctx)
	return c, nil
}

func (c *client) resource(apiVersion, plural string) dynamic.NamespaceableResourceInterface {
	return c.dynamic.Resource(schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion().WithResource(plural))
}

// apply applies a file of the folder manifests.
func (c *client) apply(ctx context.Context, plural, file string) error {
	var o object
	text, err := manifests.ReadFile("manifests/" + file)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(text, &o.Object); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	_, err = c.resource(o.GetAPIVersion(), plural).Apply(ctx, o.GetName(), &o, metav1.ApplyOptions{FieldManager: "bench", Force: true})
	return err
}

func (c *client) newNamespace(ctx context.Context) (string, error) {
	name := "bench-" + rand.String(5)
	return name, create(ctx, c.resource("v1", "namespaces"), newObject("v1", "Namespace", name, nil))
}

func newObject(apiVersion, kind, name string, content fields) *object {
	o := &object{Object: content}
	o.SetAPIVersion(apiVersion)
	o.SetKind(kind)
	o.SetName(name)
	return o
}

func create(ctx context.Context, resource dynamic.ResourceInterface, o *object) error {
	_, err := resource.Create(ctx, o, metav1.CreateOptions{})
	return err
}

func patch(ctx context.Context, resource dynamic.ResourceInterface, name, body string, subresource ...string) error {
	_, err := resource.Patch(ctx, name, types.MergePatchType, []byte(body), metav1.PatchOptions{}, subresource...)
	return err
}
