// Package gather reads from the API server what composing a resource needs: its revision, its children, and
// whatever its functions ask for. It writes nothing, so a preview can use it as the controller does.
package gather

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// Functions finds functions, reading through a client so that a change to one wakes its users.
type Functions interface {
	Function(ctx context.Context, client *kube.Client, name string, input function.Object) (function.Function, error)
}

// An Activator asks for a kind that is not served, and names the provider that is going to serve it, if any.
type Activator func(kind schema.GroupKind) (provider string)

// Sources answers a pipeline from the API server.
type Sources struct {
	Client    *kube.Client
	Functions Functions
	// Activate may be nil, and then no kind is activated.
	Activate Activator
}

var _ compose.Sources = Sources{}

// Function implements compose.Sources.
func (s Sources) Function(ctx context.Context, name string, input function.Object) (function.Function, error) {
	return s.Functions.Function(ctx, s.Client, name, input)
}

// Resources implements compose.Sources. A kind that is not served is an error: the function might otherwise take
// it for an empty list, and drop what it composed from that list.
func (s Sources) Resources(ctx context.Context, selector function.ResourceSelector) ([]function.Object, error) {
	kind := schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind)
	var matches []*unstructured.Unstructured
	mapping, err := s.Client.Mapping(ctx, kind)
	switch {
	case kube.IsNotServed(err):
		err = fmt.Errorf("%w; %s", err, s.adviceFor(ctx, kind))
	case err != nil:
	case selector.MatchName == "":
		matches, err = s.Client.List(ctx, kind, selector.Namespace, selector.MatchLabels)
	case mapping.Namespaced && selector.Namespace == "":
		matches, err = s.Client.ListByIndex(ctx, kind, byName, selector.MatchName)
	default:
		var match *unstructured.Unstructured
		if match, err = s.Client.GetConfirmed(ctx, kube.Ref{Kind: kind, Namespace: selector.Namespace, Name: selector.MatchName}); match != nil {
			matches = append(matches, match)
		}
	}
	objects := make([]function.Object, len(matches))
	for i, match := range matches {
		objects[i] = match.Object
	}
	return objects, err
}

var byName = &kube.Index{Values: func(object *unstructured.Unstructured) []string { return []string{object.GetName()} }}

// Schema implements compose.Sources.
func (s Sources) Schema(ctx context.Context, selector function.SchemaSelector) (function.Object, error) {
	return s.Client.Schema(ctx, schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind))
}

// Credentials implements compose.Sources.
func (s Sources) Credentials(ctx context.Context, namespace, name string) (map[string][]byte, error) {
	ref := kube.SecretRef(namespace, name)
	secret, err := s.Client.GetConfirmed(ctx, ref)
	if err == nil && secret == nil {
		err = cause.Mark(cause.CredentialsMissing, ref.Object(), fmt.Errorf("%s does not exist; create it, or correct the step's secretRef", ref))
	}
	return kube.SecretData(secret), err
}

// Namespaced implements compose.Sources.
func (s Sources) Namespaced(ctx context.Context, child *unstructured.Unstructured) (bool, error) {
	kind := child.GroupVersionKind()
	mapping, err := s.Client.Mapping(ctx, kind)
	if kube.IsNotServed(err) {
		return false, fmt.Errorf("%w; %s", err, s.adviceFor(ctx, kind))
	}
	return mapping.Namespaced, err
}

// workloadGroups are those of the kinds that need nodes. The core group has some as well.
var workloadGroups = map[string]bool{
	"": true, "apps": true, "batch": true, "autoscaling": true, "policy": true, "extensions": true,
	"networking.k8s.io": true, "storage.k8s.io": true, "scheduling.k8s.io": true, "discovery.k8s.io": true,
}

// adviceFor says what to do about a kind that is not served, and does it if a provider has the kind.
func (s Sources) adviceFor(ctx context.Context, kind schema.GroupVersionKind) string {
	if served, err := s.Client.AnyVersion(ctx, kind); err == nil {
		return "use apiVersion " + served.GroupVersion().String()
	}
	if s.Activate != nil {
		if provider := s.Activate(kind.GroupKind()); provider != "" {
			return "it is being activated by " + provider
		}
	}
	if workloadGroups[kind.Group] {
		return "check the spelling; if it is a workload, a plane without a cluster has no nodes to run it on, so apply it to a cluster instead"
	}
	return "check the spelling, or install the XRD, CRD or provider that defines it"
}
