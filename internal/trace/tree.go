package trace

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// Bounds of one tree, and of one diagnosis.
const (
	MaxObjects = 5000
	MaxDepth   = 32
)

// DefaultConcurrency is how many objects are read at once.
const DefaultConcurrency = 5

// A Node is an object and what is below it. Its JSON is that of Crossplane's trace.
type Node struct {
	// Object has only a kind and a name if it could not be read.
	Object *unstructured.Unstructured `json:"object"`
	// Error says why it could not be read, or why it is not followed.
	Error    *apierrors.StatusError `json:"error,omitempty"`
	Children []*Node                `json:"children,omitempty"`
	// Omitted counts the children that are past the bounds.
	Omitted int `json:"omitted,omitempty"`

	parent *Node
	// unread says that Object is only a name so far.
	unread bool
}

// A Selection says how much of a package's revisions or dependencies is in a tree.
type Selection string

// The selections. Active is for revisions, and Unique for dependencies.
const (
	All    Selection = "all"
	None   Selection = "none"
	Active Selection = "active"
	Unique Selection = "unique"
)

// Options say what a tree holds. The zero value has active revisions, and each dependency once.
type Options struct {
	ConnectionSecrets, RuntimeConfigs bool
	Revisions, Dependencies           Selection
	Concurrency                       int
}

// Tree reads what is below an object. What cannot be read becomes a node with an error, and hides nothing beside it.
func Tree(ctx context.Context, source Source, root *unstructured.Unstructured, options Options) *Node {
	b := newBranches(source, options)
	top, room := &Node{Object: root}, MaxObjects-1
	for level, depth := []*Node{top}, 1; len(level) > 0; depth++ {
		var next []*Node
		for _, node := range level {
			if node.Error != nil {
				continue
			}
			children := b.below(ctx, node.Object)
			kept := min(len(children), room)
			if depth == MaxDepth {
				kept = 0
			}
			node.Children, node.Omitted, room = children[:kept], len(children)-kept, room-kept
			for _, child := range node.Children {
				child.parent = node
			}
			next = append(next, node.Children...)
		}
		b.read(ctx, next)
		for _, node := range next {
			if node.Error == nil && node.isOwnAncestor() {
				node.Error = asStatus(errors.New("it is also above itself, so it is not followed again"))
			}
		}
		level = next
	}
	return top
}

func (n *Node) isOwnAncestor() bool {
	for above := n.parent; above != nil; above = above.parent {
		if identityOf(above.Object) == identityOf(n.Object) {
			return true
		}
	}
	return false
}

// identityOf is a name that is the same under every version.
func identityOf(object *unstructured.Unstructured) cause.Object {
	return versionless(cause.NameOf(object))
}

func versionless(name cause.Object) cause.Object {
	name.APIVersion = name.GroupVersionKind().Group
	return name
}

// branches finds the children of objects.
type branches struct {
	source  Source
	options Options
	// shown holds the dependencies that are in the tree already.
	shown map[string]bool
}

func newBranches(source Source, options Options) *branches {
	return &branches{source: source, options: options, shown: map[string]bool{}}
}

// below returns an object's children, some of which are still to be read.
func (b *branches) below(ctx context.Context, object *unstructured.Unstructured) []*Node {
	if IsPackage(object) {
		return b.belowPackage(ctx, object)
	}
	var children []*Node
	for _, name := range composedBy(object) {
		children = append(children, &Node{Object: stub(name), unread: true})
	}
	if name := text(object, "spec", "writeConnectionSecretToRef", "name"); name != "" && b.options.ConnectionSecrets {
		namespace := cmp.Or(object.GetNamespace(), text(object, "spec", "writeConnectionSecretToRef", "namespace"))
		children = append(children, &Node{Object: stub(secretNamed(namespace, name)), unread: true})
	}
	return children
}

// composedBy names a claim's composite resource, or a composite resource's children.
func composedBy(object *unstructured.Unstructured) []cause.Object {
	refs := function.Field[[]any](object.Object, "spec", "crossplane", "resourceRefs")
	if refs == nil {
		refs = function.Field[[]any](object.Object, "spec", "resourceRefs")
	}
	var names []cause.Object
	add := func(item any, namespace string) {
		fields, _ := item.(map[string]any)
		at := func(field string) string { return function.Field[string](fields, field) }
		name := cause.Object{APIVersion: at("apiVersion"), Kind: at("kind"), Namespace: cmp.Or(at("namespace"), namespace), Name: at("name")}
		if name.APIVersion != "" && name.Kind != "" && name.Name != "" {
			names = append(names, name)
		}
	}
	for _, ref := range refs {
		add(ref, object.GetNamespace())
	}
	add(function.Field[map[string]any](object.Object, "spec", "resourceRef"), "")
	return names
}

func (b *branches) read(ctx context.Context, nodes []*Node) {
	var reading errgroup.Group
	reading.SetLimit(cmp.Or(b.options.Concurrency, DefaultConcurrency))
	for _, node := range nodes {
		if !node.unread {
			continue
		}
		reading.Go(func() error {
			object, err := b.source.Get(ctx, cause.NameOf(node.Object))
			if node.unread, node.Error = false, asStatus(err); err == nil {
				node.Object = object
			}
			return nil
		})
	}
	_ = reading.Wait() // Each node has its own error.
}

func stub(name cause.Object) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(name.APIVersion)
	object.SetKind(name.Kind)
	object.SetNamespace(name.Namespace)
	object.SetName(name.Name)
	return object
}

func asStatus(err error) *apierrors.StatusError {
	if status, is := errors.AsType[*apierrors.StatusError](err); is || err == nil {
		return status
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Message: err.Error(), Reason: metav1.StatusReason(cause.Of(err).Reason)}}
}
