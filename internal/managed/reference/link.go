package reference

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
)

// A Node is a managed resource whose spec holds literal values, and whose status has been observed.
type Node struct {
	Kind   external.Kind
	Object *unstructured.Unstructured
	// Name and Needs tell which resources are known to depend on which. Several may have one name.
	Name  string
	Needs []string

	// original is the object before any value was taken out.
	original *unstructured.Unstructured
	targets  []*Node
}

// identifiers are the attributes that other resources hold.
var identifiers = []string{"id", "arn", "selfLink"}

var (
	holdsID = regexp.MustCompile(`Ids?$`)
	// namesObjects matches the references themselves, since an object's name can look like an id.
	namesObjects = regexp.MustCompile(`Refs?$`)
)

// Link is the reverse of Resolve: it replaces the values that nodes take from each other by references. A value
// stays if it is not certain where it is from, or if a reference would close a cycle.
func Link(nodes []*Node) {
	byID := map[string][]*Node{}
	for _, n := range nodes {
		n.original = n.Object.DeepCopy()
		for _, attribute := range identifiers {
			if id := n.attribute(attribute); id != "" && !slices.Contains(byID[id], n) {
				byID[id] = append(byID[id], n)
			}
		}
	}
	for _, n := range nodes {
		for _, reference := range n.Kind.References {
			n.refer(reference, nodes)
		}
	}
	for _, n := range nodes {
		if n.Kind.ValuesFrom {
			n.takeFrom(byID, n.parameters(), nil)
		}
	}
}

func (n *Node) parameters() map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(n.Object.Object, "spec", "forProvider")
	parameters, _ := value.(map[string]any)
	return parameters
}

func (n *Node) attribute(name string) string {
	return valueOf(n.original, external.Reference{From: "status.atProvider." + name})
}

func (n *Node) needs(other *Node) bool { return slices.Contains(n.Needs, other.Name) }

func (n *Node) leadsTo(other *Node, seen map[*Node]bool) bool {
	if n == other || seen[n] {
		return n == other
	}
	seen[n] = true
	return slices.ContainsFunc(n.targets, func(target *Node) bool { return target.leadsTo(other, seen) })
}

func keep(nodes []*Node, wanted func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !wanted(n) })
}

// choose returns the one candidate that is meant, or nil.
func (n *Node) choose(candidates []*Node) *Node {
	if len(candidates) > 1 {
		candidates = keep(candidates, n.needs)
	}
	if len(candidates) > 1 {
		// The settings of a resource often share its id, and they depend on it.
		candidates = keep(candidates, func(c *Node) bool { return !slices.ContainsFunc(candidates, c.needs) })
	}
	if len(candidates) != 1 || candidates[0].leadsTo(n, map[*Node]bool{}) {
		return nil
	}
	return candidates[0]
}

func (n *Node) refer(reference external.Reference, nodes []*Node) {
	holders, local := holdersOf(n.parameters(), reference)
	for _, holder := range holders {
		var targets []*Node
		for _, item := range itemsAt(holder.Fields, local.Field) {
			targets = append(targets, n.choose(keep(nodes, func(other *Node) bool {
				return other.Kind.GroupKind() == reference.To && (!reference.SharedValue || n.needs(other)) && item != "" && item == valueOf(other.original, reference)
			})))
		}
		if len(targets) == 0 || slices.Contains(targets, nil) {
			continue
		}
		var refs []any
		for _, target := range targets {
			refs = append(refs, map[string]any{"name": target.Object.GetName()})
		}
		if holder.Fields[local.RefField()] = refs; !reference.List {
			holder.Fields[local.RefField()] = refs[0]
		}
		delete(holder.Fields, local.Field)
		n.targets = append(n.targets, targets...)
	}
}

// takeFrom uses spec.valuesFrom for the fields that have no reference of their own.
func (n *Node) takeFrom(byID map[string][]*Node, object any, parent fieldpath.Path) {
	fields, _ := object.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		path := append(slices.Clip(parent), fieldpath.Segment{Key: name})
		if len(parent) == 0 && (name == "tags" || name == "labels" || slices.Contains(n.Kind.AlwaysRequired, name)) || namesObjects.MatchString(name) {
			continue
		}
		items, isList := fields[name].([]any)
		if !isList {
			items = []any{fields[name]}
		}
		var targets []*Node
		var sources []any
		for i, item := range items {
			at := path
			if isList {
				at = append(slices.Clip(path), fieldpath.Segment{Kind: fieldpath.Index, Index: i})
			}
			n.takeFrom(byID, item, at)
			value, _ := item.(string)
			target := n.choose(keep(byID[value], func(other *Node) bool {
				return other != n && !other.needs(n) && (n.needs(other) || n.Name == "" && (holdsID.MatchString(name) || value != other.attribute("id")) || value == other.attribute("arn"))
			}))
			if target != nil {
				attribute := identifiers[slices.IndexFunc(identifiers, func(name string) bool { return target.attribute(name) == value })]
				targets, sources = append(targets, target), append(sources, map[string]any{
					"toField": at.String(), "apiVersion": target.Object.GetAPIVersion(), "kind": target.Object.GetKind(), "name": target.Object.GetName(),
					"fieldPath": "status.atProvider." + attribute,
				})
			}
		}
		if len(targets) > 0 && len(targets) == len(items) {
			delete(fields, name)
			n.targets = append(n.targets, targets...)
			_ = unstructured.SetNestedSlice(n.Object.Object, append(itemsAt(n.Object.Object, valuesFrom), sources...), "spec", "valuesFrom") // The spec is an object.
		}
	}
}
