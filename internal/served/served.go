// Package served says which kinds a plane serves, with their schemas and the names of their objects.
//
// It reads discovery and OpenAPI, which everyone who is signed in may, and keeps no cache, so a new XRD counts at once.
package served

import (
	"context"
	"fmt"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/kube"
)

// mostNames bounds a list of names.
const mostNames = 10000

// A Kind is one version of a kind.
type Kind struct {
	schema.GroupVersionKind
	Plural                 string
	ShortNames, Categories []string
	Namespaced             bool
}

// KindsOf returns the versions that a CRD would serve.
func KindsOf(crd *extv1.CustomResourceDefinition) []Kind {
	var kinds []Kind
	for _, version := range crd.Spec.Versions {
		if names := crd.Spec.Names; version.Served {
			kinds = append(kinds, Kind{
				GroupVersionKind: schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: names.Kind},
				Plural:           names.Plural, ShortNames: names.ShortNames, Categories: names.Categories, Namespaced: crd.Spec.Scope == extv1.NamespaceScoped,
			})
		}
	}
	return kinds
}

// Singular is the kind in lower case.
func (k Kind) Singular() string { return strings.ToLower(k.Kind) }

// IsCalled reports whether a word names the kind or its category, as TYPE[.VERSION][.GROUP] does for kubectl.
func (k Kind) IsCalled(word string) bool {
	name, rest, qualified := strings.Cut(strings.ToLower(word), ".")
	if !qualified && slices.Contains(k.Categories, name) {
		return true
	}
	inGroup := !qualified || strings.HasPrefix(k.Group+".", rest+".") || rest == k.Version+"."+k.Group
	return inGroup && (name == k.Singular() || name == k.Plural || slices.Contains(k.ShortNames, name))
}

// A Client asks one plane. It is not safe for concurrent use.
type Client struct {
	discovery *discovery.DiscoveryClient
	metadata  metadata.Interface
	documents map[schema.GroupVersion]map[string]any
}

// New returns a client with the given credentials.
func New(config *rest.Config) (*Client, error) {
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	objects, err := metadata.NewForConfig(config)
	return &Client{discovery: kinds, metadata: objects, documents: map[schema.GroupVersion]map[string]any{}}, err
}

// Kinds returns every version of every kind that can be watched. A group that does not answer is left out.
func (c *Client) Kinds() ([]Kind, error) {
	_, lists, err := c.discovery.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("cannot ask the plane for its kinds: %w", err)
	}
	var kinds []Kind
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") && slices.Contains(resource.Verbs, "watch") {
				kinds = append(kinds, Kind{
					GroupVersionKind: schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind),
					Plural:           resource.Name, ShortNames: resource.ShortNames, Categories: resource.Categories, Namespaced: resource.Namespaced,
				})
			}
		}
	}
	return kinds, nil
}

// Schema returns a kind's OpenAPI schema, with no references left in it.
func (c *Client) Schema(ctx context.Context, kind schema.GroupVersionKind) (map[string]any, error) {
	document, known := c.documents[kind.GroupVersion()]
	if !known {
		var err error
		if document, err = kube.ReadOpenAPI(ctx, c.discovery.RESTClient(), kind.GroupVersion()); err != nil {
			return nil, fmt.Errorf("cannot read the schema of %s: %w", kind.GroupKind(), err)
		}
		c.documents[kind.GroupVersion()] = document
	}
	found := kube.SchemaIn(document, kind)
	if found == nil {
		return nil, fmt.Errorf("the plane has published no schema of %s yet: try again in a moment", kind.GroupKind())
	}
	return found, nil
}

// Names returns the names of a kind's objects. The namespace counts only for a kind that has one.
func (c *Client) Names(ctx context.Context, kind Kind, namespace string) ([]string, error) {
	if !kind.Namespaced {
		namespace = ""
	}
	list, err := c.metadata.Resource(kind.GroupVersion().WithResource(kind.Plural)).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: mostNames})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(list.Items))
	for i, item := range list.Items {
		names[i] = item.Name
	}
	return names, nil
}
