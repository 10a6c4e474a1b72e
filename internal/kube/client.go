// Package kube is how controllers reach the API server: one cache of unstructured objects, filled by watch.
//
// Reads come from the cache, which starts watching a kind when it is first read, and which is never older than
// the client's own writes. Objects that a read or a write returns are shared: copy one before changing it.
//
// Reads can be tracked. A Tracker remembers what was read through it, misses, lists and kinds not yet served
// included, and calls back when any of that changes. So a controller declares no watches: it reads what it needs.
package kube

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
)

// Kinds that most controllers read.
var (
	SecretKind    = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	NamespaceKind = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	CRDKind       = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
)

// A Ref names an object.
type Ref struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
}

// RefOf returns the name of an object.
func RefOf(object *unstructured.Unstructured) Ref {
	return Ref{Kind: object.GroupVersionKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// SecretRef names a Secret.
func SecretRef(namespace, name string) Ref {
	return Ref{Kind: SecretKind, Namespace: namespace, Name: name}
}

// String names the object as messages do: "Bucket team-a/logs".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind.Kind + " " + r.Name
	}
	return r.Kind.Kind + " " + r.Namespace + "/" + r.Name
}

// Empty returns an object that has only this kind and name.
func (r Ref) Empty() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(r.Kind)
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	return object
}

// Decode converts an object to its Go type.
func Decode[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", RefOf(object), err)
	}
	return typed, nil
}

// A Client reads and writes objects of any kind. It is safe for concurrent use.
type Client struct {
	*connection
	tracker *Tracker
	manager string
	share   *Share
}

// connection is what all copies of a Client share.
type connection struct {
	lifetime  context.Context
	close     context.CancelFunc
	rest      rest.Interface
	discovery *builtInKinds
	events    record.EventBroadcaster
	topics    topics
	lines     lines
	// draft is set if the stores are filled from another client, not by watches.
	draft *Draft

	mu     sync.RWMutex
	stores map[schema.GroupVersionKind]*store
}

// New returns a client. It makes no request until it is used, and watches until it is closed.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	restClient, err := rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), httpClient)
	if err != nil {
		return nil, err
	}
	core, err := corev1client.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	lifetime, cancel := context.WithCancel(context.Background())
	events := record.NewBroadcaster(record.WithContext(lifetime))
	events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: core.Events("")})
	return &Client{manager: "monoplane", connection: &connection{
		lifetime: lifetime, close: cancel, rest: restClient, events: events,
		discovery: &builtInKinds{rest: restClient},
		topics:    topics{followers: map[topic]map[*Tracker]struct{}{}},
		lines:     lines{byShare: map[Share]*line{}},
		stores:    map[schema.GroupVersionKind]*store{},
	}}, nil
}

// Close ends every watch.
func (c *Client) Close() { c.close() }

// As returns a client that writes under another field manager.
func (c *Client) As(manager string) *Client {
	return &Client{connection: c.connection, tracker: c.tracker, manager: manager, share: c.share}
}

// Untracked returns a client whose reads wake nobody.
func (c *Client) Untracked() *Client {
	return &Client{connection: c.connection, manager: c.manager, share: c.share}
}
