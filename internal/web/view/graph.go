package view

import (
	"cmp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/trace"
)

// Bounds of what is drawn. The way to a cause is drawn all the same.
const (
	mostChildren = 40
	mostNodes    = 400
)

// A Node is a box of the graph.
type Node struct {
	cause.Object
	// State is empty for an object that was not read.
	State trace.State `json:"state,omitempty"`
	// Note is a reason, or says why the object was not read.
	Note         string `json:"note,omitempty"`
	ResourceName string `json:"resourceName,omitempty"`
	Readable     bool   `json:"readable"`
	// Needed is set if the parent refers to the object, and is not made of it.
	Needed bool `json:"needed,omitempty"`
	// Cause counts from 1 for the root cause. OnPath is set on all that lead to one.
	Cause    int     `json:"cause,omitempty"`
	OnPath   bool    `json:"onPath,omitempty"`
	Children []*Node `json:"children,omitempty"`
	Omitted  int     `json:"omitted,omitempty"`

	object *unstructured.Unstructured
}

// graph is an inspection's tree with its causes marked, and with those added that lie outside it.
type graph struct {
	root   *Node
	byName map[kube.Ref]*Node
}

func newGraph(seen *inspection) graph {
	g := graph{byName: map[kube.Ref]*Node{}}
	g.root = g.convert(seen.tree)
	g.root.State = seen.diagnosis.State
	for i, finding := range first(seen.diagnosis.Causes, mostChildren) {
		at := g.root
		for _, name := range append(slices.Clip(finding.Path), finding.About) {
			at = g.reach(at, name, seen.read)
			if at.OnPath = true; at.Readable && at.State == trace.Healthy {
				at.State, at.Note = seen.diagnosis.State, string(finding.Reason)
			}
		}
		at.Cause, at.Note = cmp.Or(at.Cause, i+1), cmp.Or(at.Note, string(finding.Reason))
	}
	return g
}

func (g graph) convert(from *trace.Node) *Node {
	node := g.add(cause.NameOf(from.Object), answer{object: from.Object})
	if from.Error != nil {
		node.describe(answer{err: from.Error})
	}
	node.Omitted = from.Omitted
	for _, child := range from.Children {
		node.Children = append(node.Children, g.convert(child))
	}
	return node
}

func (g graph) add(name cause.Object, known answer) *Node {
	node := &Node{Object: name}
	node.describe(known)
	if key := keyOf(name); g.byName[key] == nil {
		g.byName[key] = node
	}
	return node
}

func (g graph) reach(from *Node, name cause.Object, read *reader) *Node {
	if node := g.byName[keyOf(name)]; node != nil {
		return node
	}
	known, _ := read.recall(name)
	node := g.add(name, known)
	node.Needed, from.Children = true, append(from.Children, node)
	return node
}

func (n *Node) describe(known answer) {
	*n = Node{Object: n.Object}
	switch {
	case apierrors.IsForbidden(known.err):
		n.Note = "You may not read it"
	case apierrors.IsNotFound(known.err):
		n.Note = "Does not exist"
	case known.err != nil:
		n.Note = known.err.Error()
	case known.object != nil:
		var findings []trace.Finding
		if n.State, findings = trace.Glance(known.object); len(findings) > 0 {
			n.Note = string(findings[0].Reason)
		}
		n.object, n.Readable, n.ResourceName = known.object, true, known.object.GetAnnotations()[crossplane.AnnotationResourceName]
	}
}

// each visits a node and all below it.
func (n *Node) each(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.each(visit)
	}
}

// drawn returns a copy within the bounds, which keeps the nodes that are not healthy before those that are.
func (n *Node) drawn(room *int) *Node {
	shown := *n
	shown.Children = nil
	urgent := 0
	for _, child := range n.Children {
		if child.State != trace.Healthy {
			urgent++
		}
	}
	var kept []*Node
	limit := min(mostChildren, max(*room, 0))
	for _, child := range n.Children {
		reserved := urgent
		if child.State != trace.Healthy {
			urgent, reserved = urgent-1, 0
		}
		if child.OnPath || len(kept)+reserved < limit {
			kept = append(kept, child)
		}
	}
	*room -= len(kept)
	shown.Omitted += len(n.Children) - len(kept)
	for _, child := range kept {
		shown.Children = append(shown.Children, child.drawn(room))
	}
	return &shown
}
