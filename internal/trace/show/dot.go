package show

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/trace"
)

// Dot prints trees as one graph for Graphviz.
func Dot(out io.Writer, trees []*trace.Node) error {
	var graph strings.Builder
	count := 0
	var add func(node *trace.Node) int
	add = func(node *trace.Node) int {
		count++
		id := count
		fmt.Fprintf(&graph, "\tn%d[label=\"%s\",penwidth=\"2\"];\n", id, labelOf(node))
		for _, child := range node.Children {
			below := add(child)
			fmt.Fprintf(&graph, "\tn%d--n%d;\n", id, below)
		}
		return id
	}
	for _, tree := range trees {
		add(tree)
	}
	_, err := fmt.Fprintf(out, "graph {\n%s}\n", graph.String())
	return err
}

// inLabel also escapes the ampersand, since Graphviz reads entities in every label.
var inLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func labelOf(node *trace.Node) string {
	var label strings.Builder
	line := func(name, value string) { label.WriteString(name + ": " + inLabel.Replace(oneLine(value)) + `\n`) }
	optional := func(name, value string) {
		if value != "" {
			line(name, value)
		}
	}
	object := node.Object
	if isPackaged(node) {
		line("Name", object.GetName())
		line("ApiVersion", object.GetAPIVersion())
		line("Package", cmp.Or(function.Field[string](object.Object, "spec", "package"), function.Field[string](object.Object, "spec", "image")))
		optional("Installed", statusOf(node, pkg.TypeInstalled))
		line("Healthy", statusOf(node, pkg.TypeHealthy))
		optional("State", stateOf(node))
	} else {
		line("Name", object.GetKind()+"/"+object.GetName())
		line("ApiVersion", object.GetAPIVersion())
		optional("Namespace", object.GetNamespace())
		line("Ready", statusOf(node, crossplane.TypeReady))
		line("Synced", statusOf(node, crossplane.TypeSynced))
	}
	if node.Error != nil {
		line("Error", node.Error.Error())
	}
	if node.Omitted > 0 {
		line("Children", omitted(node))
	}
	return label.String()
}
