// Package cluster is the connection to a Kubernetes cluster that the providers kubernetes and helm share.
// [Connect] makes one from a ProviderConfig.
package cluster

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	kubernetesapi "github.com/monoplane/monoplane/api/kubernetes"
	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
)

// ErrNotServed says that the cluster itself denies having a kind.
var ErrNotServed = errors.New("the cluster does not serve this kind")

// SecretKind is the kind whose content is never shown.
var SecretKind = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}

// A Cluster is safe for concurrent use.
type Cluster struct {
	Config *rest.Config

	objects dynamic.Interface
	// naming reads what the cluster is known by. The plane's own cluster has one name, whichever account reaches it.
	naming    dynamic.Interface
	discovery rest.Interface
	// resources holds a metav1.APIResource for each schema.GroupVersionKind that has been found.
	resources sync.Map
}

// Connect makes no request. Own is the control plane's API server, which the source InjectedIdentity leads to.
func Connect(config external.Config, own *rest.Config) (*Cluster, error) {
	settings, err := restConfig(config, own)
	if err != nil {
		return nil, err
	}
	// The life cycle sets the pace.
	settings.QPS, settings.WarningHandlerWithContext = -1, rest.NoWarnings{}
	objects, err := dynamic.NewForConfig(settings)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(settings)
	if err != nil {
		return nil, err
	}
	naming := objects
	if config.Account != nil && len(config.Credentials) == 0 {
		if naming, err = dynamic.NewForConfig(own); err != nil {
			return nil, err
		}
	}
	return &Cluster{Config: settings, objects: objects, naming: naming, discovery: kinds.RESTClient()}, nil
}

// Server names the cluster by its namespace kube-system, or by its address if the user may not read that.
func (c *Cluster) Server(ctx context.Context) (string, error) {
	system, err := c.naming.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}).Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		return "Kubernetes at " + c.Config.Host, nil
	} else if err != nil {
		return "", err
	}
	return "Kubernetes cluster " + string(system.GetUID()), nil
}

// Close has nothing to do, since client-go shares its connections and closes idle ones.
func (*Cluster) Close() {}

// Resource returns a client for a kind. The namespace is ignored for a cluster-scoped one.
func (c *Cluster) Resource(ctx context.Context, kind schema.GroupVersionKind, namespace string) (client dynamic.ResourceInterface, namespaced bool, err error) {
	found, err := c.find(ctx, kind)
	if err != nil {
		return nil, false, fmt.Errorf("%s %s: %w", kind.GroupVersion(), kind.Kind, err)
	}
	if !found.Namespaced {
		namespace = ""
	}
	return c.objects.Resource(kind.GroupVersion().WithResource(found.Name)).Namespace(namespace), found.Namespaced, nil
}

// Served returns the kind in a version that the cluster serves today: its own if it can, and also if there is none.
func (c *Cluster) Served(ctx context.Context, kind schema.GroupVersionKind) (schema.GroupVersionKind, error) {
	c.resources.Delete(kind)
	if _, err := c.find(ctx, kind); !errors.Is(err, ErrNotServed) || kind.Group == "" {
		return kind, nil // The caller meets the same error.
	}
	var group metav1.APIGroup
	if err := c.discovery.Get().AbsPath("/apis", kind.Group).Do(ctx).Into(&group); err != nil && !apierrors.IsNotFound(err) {
		return kind, err
	}
	for _, version := range group.Versions {
		other := kind.GroupKind().WithVersion(version.Version)
		if _, err := c.find(ctx, other); !errors.Is(err, ErrNotServed) {
			return other, err
		}
	}
	return kind, nil
}

func (c *Cluster) find(ctx context.Context, kind schema.GroupVersionKind) (metav1.APIResource, error) {
	if known, found := c.resources.Load(kind); found {
		return known.(metav1.APIResource), nil
	}
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	var list metav1.APIResourceList
	if err := c.discovery.Get().AbsPath(root, kind.Group, kind.Version).Do(ctx).Into(&list); err != nil && !apierrors.IsNotFound(err) {
		return metav1.APIResource{}, err
	}
	for _, resource := range list.APIResources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			c.resources.Store(kind, resource)
			return resource, nil
		}
	}
	return metav1.APIResource{}, ErrNotServed
}

// detail reads one connection detail, and returns the object that it is in. Both are nil while the value is not there.
func (c *Cluster) detail(ctx context.Context, detail kubernetesapi.ConnectionDetail, namespace string) ([]byte, *unstructured.Unstructured, error) {
	path, err := fieldpath.Parse(detail.FieldPath)
	if err != nil {
		return nil, nil, err
	}
	kind := schema.FromAPIVersionAndKind(detail.APIVersion, detail.Kind)
	client, _, err := c.Resource(ctx, kind, cmp.Or(detail.Namespace, namespace))
	if err != nil {
		return nil, nil, err
	}
	object, err := client.Get(ctx, detail.Name, metav1.GetOptions{})
	var value any
	if err == nil {
		value, err = path.Get(object.Object)
	}
	text, isText := value.(string)
	data := []byte(text)
	switch {
	case apierrors.IsNotFound(err) || errors.Is(err, fieldpath.ErrNotFound):
		return nil, nil, nil
	case err != nil:
	case !isText:
		data, err = json.Marshal(value)
	case kind == SecretKind && path[0].Key == "data":
		data, err = base64.StdEncoding.DecodeString(text)
	}
	return data, object, err
}

// Details reads connection details. If check is not nil, it may refuse the object that one is in. A detail that cannot be
// had is named in missing, and is no error, so that it does not keep the resource from being changed.
func (c *Cluster) Details(ctx context.Context, details []kubernetesapi.ConnectionDetail, namespace string,
	check func(i int, in *unstructured.Unstructured) error,
) (values map[string][]byte, missing string) {
	values = map[string][]byte{}
	for i, detail := range details {
		value, object, err := c.detail(ctx, detail, namespace)
		if err == nil && object == nil {
			err = fmt.Errorf("waiting for %s of %s %s", detail.FieldPath, detail.Kind, detail.Name)
		} else if err == nil && check != nil {
			err = check(i, object)
		}
		if err != nil {
			return nil, fmt.Sprintf("spec.connectionDetails[%d]: %s", i, err)
		}
		values[detail.ToConnectionSecretKey] = value
	}
	return values, ""
}
