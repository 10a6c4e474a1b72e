package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// source is the text that a document was read from, and its first line in the file.
type source struct {
	first int
	text  string
}

// Locate returns the place of a field, spelled as Kubernetes spells it in errors: spec.ports[0].name, or
// metadata.labels[app.io/name]. For a field that is not there, it is the place of the nearest one above it.
func (d Document) Locate(field string) Position { return d.source.locate(d.Position, field) }

// Locate is as for a Document.
func (v Value) Locate(field string) Position { return v.source.locate(v.Position, field) }

func (s source) locate(at Position, field string) Position {
	node, err := parseTree(s.text)
	if err != nil || node == nil {
		return at
	}
	if start := at.Line - s.first + 1; node.Line != start {
		node = itemAt(node, start)
	}
	for node != nil && field != "" {
		var label *yaml.Node
		if label, node, field = descend(node, strings.TrimPrefix(field, ".")); label != nil {
			at.Line = s.first + label.Line - 1
		}
	}
	return at
}

// itemAt returns the item of a List that starts on a line, or nil.
func itemAt(list *yaml.Node, line int) *yaml.Node {
	if _, items, _ := descend(list, "items"); items != nil {
		for _, item := range items.Content {
			if item.Line == line {
				return item
			}
		}
	}
	return nil
}

// descend takes the first step of a path. Keys may hold dots, so the longest one that fits is taken.
func descend(node *yaml.Node, path string) (label, value *yaml.Node, rest string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind == yaml.SequenceNode {
		text, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		index, err := strconv.Atoi(strings.Replace(text, "*", "0", 1))
		if err != nil || index < 0 || index >= len(node.Content) {
			return nil, nil, ""
		}
		return node.Content[index], node.Content[index], rest
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		for _, spelling := range []string{key.Value, "[" + key.Value + "]"} {
			after, fits := strings.CutPrefix(path, spelling)
			if fits && spelling != "" && (after == "" || after[0] == '.' || after[0] == '[') && (label == nil || len(after) < len(rest)) {
				label, value, rest = key, node.Content[i+1], after
			}
		}
	}
	return label, value, rest
}
