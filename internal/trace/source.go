// Package trace reads what is below an object, and finds out why it is stuck. It writes nothing, prints nothing, and
// sees only what its caller's credentials allow.
//
// Connect to a plane, Find the object, and pass it to Tree or Why. Both return plain data; package show prints it.
package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
)

// A Source reads a plane. It is safe for concurrent use, and gives no Secret's values.
type Source interface {
	// Get ignores the namespace of a cluster-scoped kind.
	Get(ctx context.Context, name cause.Object) (*unstructured.Unstructured, error)
	// List takes a label selector. An empty namespace means all.
	List(ctx context.Context, kind schema.GroupVersionKind, namespace, selector string) ([]*unstructured.Unstructured, error)
	// Kinds returns all that TYPE[.VERSION][.GROUP] may mean, the likeliest first.
	Kinds(spelling string) ([]Kind, error)
}

// A Kind is one that is served.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
}

// ParseArguments reads TYPE, TYPE NAME or TYPE/NAME.
func ParseArguments(args []string) (spelling, name string, err error) {
	spelling, name, joined := strings.Cut(args[0], "/")
	switch {
	case spelling == "" || joined && (name == "" || strings.Contains(name, "/")):
		return "", "", fmt.Errorf("%q is not KIND or KIND/NAME; a namespace goes in --namespace", args[0])
	case len(args) > 1 && joined:
		return "", "", fmt.Errorf("%q has a name already, so leave out %q", args[0], args[1])
	case len(args) > 1:
		name = args[1]
	}
	return spelling, name, nil
}

// Find returns the object of that name or, for no name, all of the kind. Where several groups have the kind, as with
// the two scopes of a managed resource, it takes the first that has any.
func Find(ctx context.Context, source Source, spelling, namespace, name string) ([]*unstructured.Unstructured, error) {
	kinds, err := source.Kinds(spelling)
	if err != nil {
		return nil, err
	}
	if len(kinds) == 0 {
		return nil, fmt.Errorf("the plane serves no kind %q: check the spelling, or install the XRD or provider that defines it", spelling)
	}
	var failure error
	for _, kind := range kinds {
		found, err := findOfKind(ctx, source, kind.GroupVersionKind, namespace, name)
		if len(found) > 0 {
			return found, nil
		}
		// Being refused a cluster-scoped twin says less than not finding the object in one's own namespace.
		if failure == nil && err != nil && !apierrors.IsNotFound(err) && (kind.Namespaced || !slices.ContainsFunc(kinds, isNamespaced)) {
			failure = err
		}
	}
	if failure != nil {
		return nil, failure
	}
	what := strings.TrimSpace(kinds[0].Kind + " " + name)
	if slices.ContainsFunc(kinds, isNamespaced) {
		return nil, NotFoundError(what + " in namespace " + namespace + ": check the name, or pass --namespace")
	}
	return nil, NotFoundError(what)
}

// A NotFoundError says that the kind is served, and has no such object.
type NotFoundError string

func (e NotFoundError) Error() string { return "found no " + string(e) }

func isNamespaced(kind Kind) bool { return kind.Namespaced }

func findOfKind(ctx context.Context, source Source, kind schema.GroupVersionKind, namespace, name string) ([]*unstructured.Unstructured, error) {
	if name == "" {
		return source.List(ctx, kind, namespace, "")
	}
	object, err := source.Get(ctx, cause.Named(kind, namespace, name))
	if err != nil {
		return nil, err
	}
	return []*unstructured.Unstructured{object}, nil
}

func text(object *unstructured.Unstructured, path ...string) string {
	return function.Field[string](object.Object, path...)
}

func secretNamed(namespace, name string) cause.Object {
	return cause.Named(secretKind, namespace, name)
}

var (
	secretKind = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	// secretResource is what every spelling of that kind leads to.
	secretResource = schema.GroupResource{Resource: "secrets"}
)
