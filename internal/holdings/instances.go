package holdings

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	terraform "github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// Users returns the instances that keep a package's objects from being removed. ProviderConfigs do not, as they
// stand for nothing outside; the records of their use do.
func Users(ctx context.Context, client *kube.Client, objects []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	instances, err := Instances(ctx, client, objects)
	return slices.DeleteFunc(instances, func(instance *unstructured.Unstructured) bool { return IsConfig(instance.GetKind()) }), err
}

// Instances returns objects of the kinds that a package's objects define, claims before their composite resources.
// A kind has none only if the API server itself says so.
func Instances(ctx context.Context, client *kube.Client, objects []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	seen := map[string]bool{}
	for _, object := range objects {
		crds, err := crdsOf(ctx, client, object)
		if err != nil {
			return nil, err
		}
		for _, crd := range crds {
			if seen[crd.GetName()] {
				continue
			}
			seen[crd.GetName()] = true
			instances, err := instancesOf(ctx, client, listedKind(crd))
			if err != nil {
				return nil, err
			}
			all = append(all, instances...)
		}
	}
	return all, nil
}

func instancesOf(ctx context.Context, client *kube.Client, kind schema.GroupVersionKind) ([]*unstructured.Unstructured, error) {
	// Asking first spares a watch on each of a provider's many unused kinds. The cache then tells when instances go.
	instances, err := client.ListLive(ctx, kind, "", 1)
	if len(instances) > 0 {
		instances, err = client.ListConfirmed(ctx, kind)
	}
	if err != nil && !kube.IsNotServed(err) {
		return nil, fmt.Errorf("cannot tell whether any %s exists: %w", kind.Kind, err)
	}
	return instances, nil
}

func crdsOf(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var names []string
	switch {
	case Is(object, kube.CRDKind):
		return []*unstructured.Unstructured{object}, nil
	case Is(object, terraform.TerraformProviderGroupVersionKind):
		source, _, _ := unstructured.NestedString(object.Object, "spec", "source")
		return client.List(ctx, kube.CRDKind, "", map[string]string{terraform.LabelProviderType: strings.ToLower(path.Base(source))})
	case Is(object, mrdKind):
		names = []string{object.GetName()}
	case Is(object, xrdKind):
		x, err := xrd.Decode(object)
		if err != nil {
			return nil, err
		}
		names = xrd.CRDNames(x)
	}
	var crds []*unstructured.Unstructured
	for _, name := range slices.Backward(names) {
		crd, err := client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})
		if err != nil {
			return nil, err
		}
		// A definition whose name is taken does not answer for the instances of the other.
		if crd != nil && metav1.IsControlledBy(crd, object) {
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// InUse reports whether anything rests on one of a package's objects: an instance of a kind that it defines, or a
// composite resource that has chosen it as its Composition.
func InUse(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) (bool, error) {
	if !Is(object, apiextensions.CompositionGroupVersionKind) {
		instances, err := Instances(ctx, client, []*unstructured.Unstructured{object})
		return len(instances) > 0, err
	}
	composition, err := kube.Decode[apiextensions.Composition](object)
	if err != nil {
		return false, err
	}
	composites, err := instancesOf(ctx, client, composition.Spec.CompositeTypeRef.GroupVersionKind())
	return slices.ContainsFunc(composites, func(composite *unstructured.Unstructured) bool {
		legacy, _, _ := unstructured.NestedString(composite.Object, "spec", "compositionRef", "name")
		modern, _, _ := unstructured.NestedString(composite.Object, "spec", "crossplane", "compositionRef", "name")
		return legacy == object.GetName() || modern == object.GetName()
	}), err
}
