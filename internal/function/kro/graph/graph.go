// Package graph builds and checks a ResourceGraph, and runs nothing.
//
// Build reads an input, puts its resources in order and finds every mistake that takes no schema to see.
// Check finds the rest, given the schemas of the graph's Kinds.
package graph

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/expression"
)

// The variables that a graph does not declare itself.
const (
	// Composite is the composite resource, without its status.
	Composite = "schema"
	// Each is the member of a collection whose readiness is in question.
	Each = "each"
)

const (
	maxNodes      = 2000
	maxDimensions = 10
)

// A Graph is never modified, and is safe for concurrent use.
type Graph struct {
	// Nodes each come after those that they need.
	Nodes []*Node
	// Kinds are the nodes' kinds, each once.
	Kinds  []function.SchemaSelector
	Status *expression.Template

	status function.Object
}

// A Node is one entry of resources.
type Node struct {
	ID   string
	Kind function.SchemaSelector
	// External says that the node reads what exists, and composes nothing. Its Template is then the reference's metadata.
	External bool
	// Collection says that expressions see the node as a list.
	Collection  bool
	Template    *expression.Template
	IncludeWhen []*expression.Expression
	ReadyWhen   []*expression.Expression
	ForEach     []Dimension
	// Needs are the nodes that it names, and Deciders those of them that IncludeWhen names.
	Needs, Deciders []string

	template function.Object
}

// A Dimension is a variable that takes each value of a list.
type Dimension struct {
	Name string
	List *expression.Expression
}

type inputSpec struct {
	function.InputHeader
	Status    function.Object   `json:"status"`
	Resources []function.Object `json:"resources"`
}

type nodeSpec struct {
	ID          string              `json:"id"`
	Template    function.Object     `json:"template"`
	ExternalRef *externalSpec       `json:"externalRef"`
	IncludeWhen []string            `json:"includeWhen"`
	ReadyWhen   []string            `json:"readyWhen"`
	ForEach     []map[string]string `json:"forEach"`
}

type externalSpec struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   function.Object `json:"metadata"`
}

// Build reads a step's input.
func Build(input function.Object) (*Graph, error) {
	var spec inputSpec
	if err := function.Decode(input, &spec); err != nil {
		return nil, err
	}
	if len(spec.Resources)+len(spec.Status) == 0 {
		return nil, errors.New("the input needs resources or status")
	}
	if len(spec.Resources) > maxNodes {
		return nil, fmt.Errorf("the input has %d resources, and the limit is %d", len(spec.Resources), maxNodes)
	}
	g, parser := &Graph{status: spec.Status}, &expression.Parser{}
	for i, raw := range spec.Resources {
		node, err := buildNode(parser, raw)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", function.ElementName("resource", i, function.Object{"name": raw["id"]}), err)
		}
		g.Nodes = append(g.Nodes, node)
		if !slices.Contains(g.Kinds, node.Kind) {
			g.Kinds = append(g.Kinds, node.Kind)
		}
	}
	var err error
	if g.Status, err = parser.Template(spec.Status, fieldpath.Path{{Key: "status"}}); err != nil {
		return nil, err
	}
	if g.Nodes, err = order(g.Nodes); err != nil {
		return nil, err
	}
	if _, err := g.check(Schemas{}); err != nil {
		return nil, err
	}
	return g, nil
}

func buildNode(parser *expression.Parser, raw function.Object) (*Node, error) {
	var spec nodeSpec
	if err := function.Decode(raw, &spec); err != nil {
		return nil, err
	}
	node := &Node{ID: spec.ID}
	err := checkName("id", spec.ID)
	switch {
	case err != nil:
	case (spec.Template == nil) == (spec.ExternalRef == nil):
		err = errors.New("give either template or externalRef")
	case spec.Template != nil:
		err = node.readTemplate(parser, &spec)
	default:
		err = node.readExternal(parser, &spec)
	}
	if err != nil {
		return nil, err
	}
	if node.IncludeWhen, err = conditions(parser, "includeWhen", spec.IncludeWhen); err != nil {
		return nil, err
	}
	node.ReadyWhen, err = conditions(parser, "readyWhen", spec.ReadyWhen)
	return node, err
}

func (n *Node) readTemplate(parser *expression.Parser, spec *nodeSpec) (err error) {
	n.Kind, n.template, n.Collection = function.KindOf(spec.Template), spec.Template, len(spec.ForEach) > 0
	if err := checkKind("template", n.Kind); err != nil {
		return err
	}
	if len(spec.ForEach) > maxDimensions {
		return fmt.Errorf("forEach has %d entries, and the limit is %d", len(spec.ForEach), maxDimensions)
	}
	for i, entry := range spec.ForEach {
		if err := n.readDimension(parser, entry); err != nil {
			return fmt.Errorf("forEach[%d]: %w", i, err)
		}
	}
	_, computed := spec.Template["metadata"].(string)
	if n.Collection && !computed && function.Field[string](spec.Template, "metadata", "name") == "" {
		return errors.New("with forEach, template.metadata.name is required: it tells the members apart")
	}
	n.Template, err = parser.Template(spec.Template, nil)
	return err
}

func (n *Node) readDimension(parser *expression.Parser, entry map[string]string) error {
	if len(entry) != 1 {
		return errors.New("give one name with its list, such as zone: ${schema.spec.zones}")
	}
	for name, text := range entry {
		if err := checkName("the name", name); err != nil {
			return err
		}
		if slices.ContainsFunc(n.ForEach, func(d Dimension) bool { return d.Name == name }) {
			return fmt.Errorf("the name %q is used twice", name)
		}
		list, err := parser.Expression(text)
		if err != nil {
			return err
		}
		n.ForEach = append(n.ForEach, Dimension{name, list})
	}
	return nil
}

func (n *Node) readExternal(parser *expression.Parser, spec *nodeSpec) (err error) {
	reference := spec.ExternalRef
	n.Kind = function.SchemaSelector{APIVersion: reference.APIVersion, Kind: reference.Kind}
	n.External, n.Collection = true, reference.Metadata["selector"] != nil
	if err := checkKind("externalRef", n.Kind); err != nil {
		return err
	}
	if problems := referenceSchema.CheckObject("externalRef.metadata", reference.Metadata); len(problems) > 0 {
		return errors.New(problems[0])
	}
	switch {
	case len(spec.ForEach) > 0:
		return errors.New("forEach cannot go with externalRef; to read several objects, use externalRef.metadata.selector")
	case n.Collection == (function.Field[string](reference.Metadata, "name") != ""):
		return errors.New("externalRef.metadata needs either name or selector")
	}
	n.Template, err = parser.Template(reference.Metadata, fieldpath.Path{{Key: "externalRef"}, {Key: "metadata"}})
	return err
}

func conditions(parser *expression.Parser, field string, texts []string) ([]*expression.Expression, error) {
	all := make([]*expression.Expression, len(texts))
	for i, text := range texts {
		var err error
		if all[i], err = parser.Expression(text); err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", field, i, err)
		}
	}
	return all, nil
}

func checkKind(field string, kind function.SchemaSelector) error {
	if kind.APIVersion == "" || kind.Kind == "" || strings.Contains(kind.APIVersion+kind.Kind, "${") {
		return fmt.Errorf("%s needs an apiVersion and a kind, with no expression in them", field)
	}
	return nil
}

var (
	namePattern = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*$`)
	reserved    = strings.Fields(Composite + " " + Each + ` true false null in as break const continue else for function if
		import let loop package namespace return var void while`)
)

func checkName(field, name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%s %q must be letters and digits that start in lower case, such as primaryDatabase", field, name)
	}
	if slices.Contains(reserved, name) {
		return fmt.Errorf("%s %q is a reserved word; choose another", field, name)
	}
	return nil
}

// Self returns the variable by which ReadyWhen names the object in question.
func (n *Node) Self() string {
	if n.Collection {
		return Each
	}
	return n.ID
}
