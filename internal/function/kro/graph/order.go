package graph

import (
	"fmt"
	"slices"
	"strings"
)

// order links the nodes, and sorts them so that each follows those it needs. Otherwise they stay as written.
func order(nodes []*Node) ([]*Node, error) {
	byID := make(map[string]*Node, len(nodes))
	for _, node := range nodes {
		if byID[node.ID] != nil {
			return nil, fmt.Errorf("two resources have the id %q", node.ID)
		}
		byID[node.ID] = node
	}
	for _, node := range nodes {
		if err := node.link(byID); err != nil {
			return nil, fmt.Errorf("resource %q: %w", node.ID, err)
		}
	}
	sorted, placed := make([]*Node, 0, len(nodes)), map[string]bool{}
	var place func(id string, waiting []string) error
	place = func(id string, waiting []string) error {
		if placed[id] {
			return nil
		}
		if start := slices.Index(waiting, id); start >= 0 {
			return fmt.Errorf("the references form a cycle, so nothing in it could be made first: %s needs %s",
				strings.Join(waiting[start:], " needs "), id)
		}
		for _, need := range byID[id].Needs {
			if err := place(need, append(waiting, id)); err != nil {
				return err
			}
		}
		sorted, placed[id] = append(sorted, byID[id]), true
		return nil
	}
	for _, node := range nodes {
		if err := place(node.ID, nil); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// link finds the nodes that a node names. Names that are no node's are left for the type checker.
func (n *Node) link(byID map[string]*Node) error {
	nodesAmong := func(names []string) []string {
		slices.Sort(names)
		return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return byID[name] == nil })
	}
	for _, condition := range n.IncludeWhen {
		n.Deciders = append(n.Deciders, condition.References()...)
	}
	n.Needs = slices.Concat(n.Deciders, n.Template.References())
	for i, dimension := range n.ForEach {
		if byID[dimension.Name] != nil {
			return fmt.Errorf("forEach[%d]: the name %q is a resource's id; choose another", i, dimension.Name)
		}
		n.Needs = append(n.Needs, dimension.List.References()...)
	}
	n.Needs, n.Deciders = nodesAmong(n.Needs), nodesAmong(n.Deciders)
	for i, condition := range n.ReadyWhen {
		for _, name := range condition.References() {
			if name != n.Self() && (byID[name] != nil || name == Composite) {
				return fmt.Errorf("readyWhen[%d]: %s reads %s, but may read only %s", i, condition, name, n.Self())
			}
		}
	}
	return nil
}
