package reference

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/config"
)

// A referrer is one reference field of one kind, with an index of what its objects point to.
type referrer struct {
	kind      external.Shape
	reference external.Reference
	index     *kube.Index
}

func newReferrer(kind external.Shape, reference external.Reference) referrer {
	return referrer{kind: kind, reference: reference, index: &kube.Index{Values: func(object *unstructured.Unstructured) []string {
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "forProvider")
		parameters, _ := field.(map[string]any)
		var keys []string
		holders, local := holdersOf(parameters, reference)
		for _, holder := range holders {
			for _, ref := range refsIn(holder.Fields, local) {
				keys = append(keys, nameKey(object, ref.Name))
			}
			if reference.SharedValue {
				continue
			}
			for _, value := range valuesIn(holder.Fields, local) {
				keys = append(keys, valueKey(object, value))
			}
		}
		return keys
	}}}
}

func nameKey(in *unstructured.Unstructured, name string) string {
	return "name " + in.GetNamespace() + " " + name
}

// A value written out counts as a reference too, between objects that use the same config.
func valueKey(in *unstructured.Unstructured, value string) string {
	return "value " + in.GetNamespace() + " " + config.Key(in) + " " + value
}

type node struct {
	kind   schema.GroupKind
	object *unstructured.Unstructured
}

// Dependents returns the managed resources that must be gone before this one's external resource is
// deleted. It leaves out those that are themselves waiting for this one, so that a cycle ends.
func (g *Graph) Dependents(ctx context.Context, client *kube.Client, kind external.Kind, object *unstructured.Unstructured) ([]kube.Ref, error) {
	direct, err := g.referringTo(ctx, client, node{kind.GroupKind(), object})
	if err != nil {
		return nil, err
	}
	var refs []kube.Ref
	for _, dependent := range direct {
		cycle, err := g.waitsFor(ctx, client, dependent, kube.RefOf(object), map[kube.Ref]bool{})
		if err != nil {
			return nil, err
		}
		if ref := kube.RefOf(dependent.object); !cycle && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs, nil
}

func (g *Graph) waitsFor(ctx context.Context, client *kube.Client, from node, goal kube.Ref, seen map[kube.Ref]bool) (bool, error) {
	ref := kube.RefOf(from.object)
	if ref == goal || seen[ref] || from.object.GetDeletionTimestamp() == nil {
		return ref == goal, nil
	}
	seen[ref] = true
	next, err := g.referringTo(ctx, client, from)
	for _, dependent := range next {
		if waits, err := g.waitsFor(ctx, client, dependent, goal, seen); waits || err != nil {
			return waits, err
		}
	}
	return false, err
}

func (g *Graph) referringTo(ctx context.Context, client *kube.Client, target node) ([]node, error) {
	var nodes []node
	namespaced := target.object.GetNamespace() != ""
	add := func(kind external.Shape, index *kube.Index, key string) error {
		objects, err := client.ListByIndex(ctx, kind.GroupVersionKind(namespaced), index, key)
		for _, object := range objects {
			nodes = append(nodes, node{kind.GroupKind(), object})
		}
		return err
	}
	referrers, takers := g.to(target.kind, namespaced)
	for _, r := range referrers {
		for _, key := range []string{nameKey(target.object, target.object.GetName()), valueKey(target.object, valueOf(target.object, r.reference))} {
			if err := add(r.kind, r.index, key); err != nil {
				return nil, err
			}
		}
	}
	for _, kind := range takers {
		if err := add(kind, bySource, sourceKey(kube.RefOf(target.object))); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}
