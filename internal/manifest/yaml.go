package manifest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
)

var syntaxError = regexp.MustCompile(`(?s)^(?:error converting YAML to JSON: )?yaml: (?:line (\d+): )?(.*)`)

// parseYAML reads one document twice: as a tree, for its lines and limits, and then as kubectl does, for its values.
func (p *parser) parseYAML(first int, text string) {
	root, err := parseTree(text)
	if err != nil {
		p.syntaxProblem(first, text, err)
		return
	}
	if root == nil {
		return
	}
	lineOf := func(node *yaml.Node) int { return first + node.Line - 1 }
	check := treeCheck{budget: p.budget, sizes: map[*yaml.Node]int{}}
	size, err := check.measure(root, 0)
	if err != nil {
		p.problem(lineOf(check.last), err)
		return
	}
	p.budget -= size

	var value any
	if err := kubeyaml.Unmarshal([]byte(text), &value); err != nil {
		p.syntaxProblem(first, text, err)
		return
	}
	var itemLines []int
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if root.Content[i].Value == "items" {
			for _, item := range root.Content[i+1].Content {
				itemLines = append(itemLines, lineOf(item))
			}
		}
	}
	p.addDocument(lineOf(root), value, itemLines)
}

// parseTree returns nil for a document with nothing in it.
func parseTree(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Whatever follows the first value would otherwise be dropped in silence.
	if err := decoder.Decode(&yaml.Node{}); err == nil {
		return nil, errors.New("put --- on a line of its own between documents")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

// syntaxProblem turns a line in the document into a line in the file.
func (p *parser) syntaxProblem(first int, text string, err error) {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		p.problem(first, err)
		return
	}
	line, _ := strconv.Atoi(parts[1]) // Zero if the parser named none.
	p.problem(first+max(line, 1)-1, fmt.Errorf("this is not valid YAML: %s%s", parts[2], hint(text)))
}

// hint names what a pasted document often has wrong, and the parser's message does not reveal.
func hint(text string) string {
	switch text = "\n" + text; {
	case strings.Contains(text, "\n```"):
		return " (remove the Markdown fences around it)"
	case strings.Contains(text, "\u00a0"):
		return " (it has no-break spaces, which YAML does not count as spaces)"
	case strings.Contains(text, "\n\t"):
		return " (indent with spaces, not tabs)"
	}
	return ""
}

// A treeCheck finds repeated keys, and refuses a document that is too deep or that aliases would blow up.
type treeCheck struct {
	budget int
	// sizes holds the size of each anchored node that has been read to its end.
	sizes map[*yaml.Node]int
	// last is the node at which the check ended.
	last *yaml.Node
}

func (c *treeCheck) measure(node *yaml.Node, depth int) (int, error) {
	c.last = node
	if depth > MaxDepth {
		return 0, errTooDeep
	}
	size := len(node.Value) + 1
	if node.Kind == yaml.AliasNode {
		if size = c.sizes[node.Alias]; size == 0 {
			return 0, fmt.Errorf("the alias *%s is inside the value that it stands for", node.Value)
		}
	}
	keys := map[string]bool{}
	for i, child := range node.Content {
		more, err := c.measure(child, depth+1)
		if err != nil {
			return 0, err
		}
		if size += more; size > c.budget {
			return 0, fmt.Errorf("with its aliases written out, the file is larger than %d MiB", MaxSize>>20)
		}
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isKey && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			if keys[child.Value] {
				return 0, fmt.Errorf("the key %q is there twice: remove one, or put --- between documents", child.Value)
			}
			keys[child.Value] = true
		}
	}
	if node.Anchor != "" {
		c.sizes[node] = size
	}
	return size, nil
}
