package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Client is the Source that asks an API server.
type Client struct {
	objects dynamic.Interface
	names   metadata.Interface
	served  *restmapper.DeferredDiscoveryRESTMapper
	spelled meta.RESTMapper
	// watcher is set during Watch.
	watcher *watcher
}

// Connect returns a client with the config's credentials. It makes no request yet.
func Connect(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(kinds)
	c := &Client{served: restmapper.NewDeferredDiscoveryRESTMapper(cached)}
	c.spelled = restmapper.NewShortcutExpander(c.served, cached, nil)
	if c.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	c.names, err = metadata.NewForConfig(config)
	return c, err
}

// Rediscover forgets which kinds are served.
func (c *Client) Rediscover() { c.served.Reset() }

// Kinds implements Source.
func (c *Client) Kinds(spelling string) ([]Kind, error) {
	versioned, plain := schema.ParseResourceArg(strings.ToLower(spelling))
	var matches []schema.GroupVersionKind
	var err error
	if versioned != nil {
		matches, _ = c.spelled.KindsFor(*versioned) // What looks like a version may be the start of the group.
	}
	if len(matches) == 0 {
		if matches, err = c.spelled.KindsFor(plain.WithVersion("")); err != nil && !meta.IsNoMatchError(err) {
			return nil, err
		}
	}
	var kinds []Kind
	for _, match := range matches {
		mapping, err := c.served.RESTMapping(match.GroupKind(), match.Version)
		if err == nil && !slices.ContainsFunc(kinds, func(k Kind) bool { return k.GroupKind() == match.GroupKind() }) {
			kinds = append(kinds, Kind{match, mapping.Resource.Resource, mapping.Scope.Name() == meta.RESTScopeNameNamespace})
		}
	}
	return kinds, nil
}

// A shelf is the objects of one kind in one namespace, or in all.
type shelf struct {
	resource  schema.GroupVersionResource
	namespace string
}

// locate takes another version for one that is no longer served.
func (c *Client) locate(kind schema.GroupVersionKind, namespace, name string) (shelf, error) {
	mapping, err := c.served.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		mapping, err = c.served.RESTMapping(kind.GroupKind())
	}
	if meta.IsNoMatchError(err) {
		c.watcher.noteUnserved()
		return shelf{}, &kube.NotServedError{Kind: kind}
	} else if err != nil {
		return shelf{}, err
	}
	place := shelf{resource: mapping.Resource}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		if place.namespace = namespace; namespace == "" && name != "" {
			return shelf{}, fmt.Errorf("%s %s is named without its namespace", kind.Kind, name)
		}
	}
	c.watcher.note(place, name)
	return place, nil
}

// Get implements Source.
func (c *Client) Get(ctx context.Context, name cause.Object) (*unstructured.Unstructured, error) {
	place, err := c.locate(name.GroupVersionKind(), name.Namespace, name.Name)
	if err != nil {
		return nil, err
	}
	if place.resource.GroupResource() != secretResource {
		return c.objects.Resource(place.resource).Namespace(place.namespace).Get(ctx, name.Name, metav1.GetOptions{})
	}
	secret, err := c.names.Resource(place.resource).Namespace(place.namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return bareSecret(secret), nil
}

// List implements Source.
func (c *Client) List(ctx context.Context, kind schema.GroupVersionKind, namespace, selector string) ([]*unstructured.Unstructured, error) {
	place, err := c.locate(kind, namespace, "")
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	options := metav1.ListOptions{LabelSelector: selector}
	if place.resource.GroupResource() == secretResource {
		secrets, err := c.names.Resource(place.resource).Namespace(place.namespace).List(ctx, options)
		for i := 0; err == nil && i < len(secrets.Items); i++ {
			objects = append(objects, bareSecret(&secrets.Items[i]))
		}
		return objects, err
	}
	list, err := c.objects.Resource(place.resource).Namespace(place.namespace).List(ctx, options)
	for i := 0; err == nil && i < len(list.Items); i++ {
		objects = append(objects, &list.Items[i])
	}
	return objects, err
}

// bareSecret leaves out other people's annotations too, since kubectl keeps a copy of the values in one.
func bareSecret(secret *metav1.PartialObjectMetadata) *unstructured.Unstructured {
	bare := stub(secretNamed(secret.Namespace, secret.Name))
	bare.SetUID(secret.UID)
	bare.SetLabels(secret.Labels)
	bare.SetFinalizers(secret.Finalizers)
	bare.SetDeletionTimestamp(secret.DeletionTimestamp)
	for _, key := range []string{crossplane.AnnotationResourceName, protection.AnnotationDeletionAttempt} {
		if value, set := secret.Annotations[key]; set {
			_ = unstructured.SetNestedField(bare.Object, value, "metadata", "annotations", key) // The metadata is an object.
		}
	}
	return bare
}
