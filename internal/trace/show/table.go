// Package show prints trees and diagnoses. Whatever comes from an object stays text: it can neither steer a terminal
// nor add to a graph.
package show

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	planshow "github.com/monoplane/monoplane/internal/plan/show"
	"github.com/monoplane/monoplane/internal/trace"
)

// messageTail is how much of a message a narrow table has. The end is kept, since the cause is there.
const messageTail = 64

// Table prints trees of one kind, with Crossplane's columns.
func Table(out io.Writer, trees []*trace.Node, wide bool) error {
	t := table{out: tabwriter.NewWriter(out, 6, 4, 3, ' ', 0), wide: wide, packages: len(trees) > 0 && isPackaged(trees[0])}
	if t.packages {
		t.row("NAME", "PACKAGE", "VERSION", "INSTALLED", "HEALTHY", "STATE", "STATUS")
	} else {
		t.row("NAME", "RESOURCE", "SYNCED", "READY", "STATUS")
	}
	for _, tree := range trees {
		t.branch(tree, "", "")
	}
	return t.out.Flush()
}

type table struct {
	out            *tabwriter.Writer
	wide, packages bool
}

func (t table) row(name, wideOnly string, rest ...string) {
	cells := []string{name}
	if t.wide {
		cells = append(cells, wideOnly)
	}
	cells = append(cells, rest...)
	for i, cell := range cells {
		cells[i] = oneLine(cell)
	}
	fmt.Fprintln(t.out, strings.Join(cells, "\t"))
}

func oneLine(text string) string {
	return planshow.Printable(strings.NewReplacer("\t", " ", "\n", " ").Replace(text))
}

func (t table) branch(node *trace.Node, twig, indent string) {
	name := twig + node.Object.GetKind() + "/" + node.Object.GetName()
	if namespace := node.Object.GetNamespace(); namespace != "" {
		name += " (" + namespace + ")"
	}
	cell := func(conditionType string) string { return cmp.Or(statusOf(node, conditionType), "-") }
	if t.packages {
		repository, version := trace.ImageOf(node.Object)
		t.row(name, repository, version, cell(pkg.TypeInstalled), cell(pkg.TypeHealthy), cmp.Or(stateOf(node), "-"), t.status(node, pkg.TypeInstalled, pkg.TypeHealthy))
	} else {
		t.row(name, node.Object.GetAnnotations()[crossplane.AnnotationResourceName], cell(crossplane.TypeSynced), cell(crossplane.TypeReady),
			t.status(node, crossplane.TypeSynced, crossplane.TypeReady))
	}
	for i, child := range node.Children {
		if i == len(node.Children)-1 && node.Omitted == 0 {
			t.branch(child, indent+"└─ ", indent+"   ")
		} else {
			t.branch(child, indent+"├─ ", indent+"│  ")
		}
	}
	if node.Omitted > 0 {
		t.row(indent+"└─ "+omitted(node), "", "")
	}
}

func omitted(node *trace.Node) string { return fmt.Sprintf("%d more, not shown", node.Omitted) }

// status gives the first of two conditions if it is the one that fails, and otherwise the second.
func (t table) status(node *trace.Node, first, second string) string {
	shown := conditionOf(node, first)
	if other := conditionOf(node, second); shown.IsTrue() && other.Status != "" || shown.Status == "" {
		shown = other
	}
	switch {
	case node.Error != nil && apierrors.IsForbidden(node.Error) && !t.wide:
		return "Error: you may not read it"
	case node.Error != nil:
		shown.Reason, shown.Message = "Error", node.Error.Error()
	case node.Object.GetDeletionTimestamp() != nil:
		shown.Reason = crossplane.ReasonDeleting
	}
	if letters := []rune(shown.Message); !t.wide && len(letters) > messageTail {
		shown.Message = "..." + string(letters[len(letters)-messageTail:])
	}
	if shown.Message == "" {
		return shown.Reason
	}
	return shown.Reason + ": " + shown.Message
}

// conditionOf makes one Healthy of the two conditions that a revision has.
func conditionOf(node *trace.Node, conditionType string) crossplane.Condition {
	if conditionType != pkg.TypeHealthy || !trace.IsRevision(node.Object) {
		return crossplane.ConditionOf(node.Object.Object, conditionType)
	}
	healthy, running := conditionOf(node, pkg.TypeRevisionHealthy), conditionOf(node, pkg.TypeRuntimeHealthy)
	if healthy.IsTrue() && running.IsFalse() && stateOf(node) == "Active" {
		return running
	}
	return healthy
}

func statusOf(node *trace.Node, conditionType string) string {
	return string(conditionOf(node, conditionType).Status)
}

func stateOf(node *trace.Node) string {
	return function.Field[string](node.Object.Object, "spec", "desiredState")
}

func isPackaged(node *trace.Node) bool {
	return trace.IsPackage(node.Object) || trace.IsRevision(node.Object)
}
