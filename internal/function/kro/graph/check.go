package graph

import (
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/kro/expression"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// Check returns the first type error, and warns of what would be refused or dropped only once it is set.
func (g *Graph) Check(schemas Schemas) (warnings []string, err error) {
	checker, err := g.check(schemas)
	if err != nil {
		return nil, err
	}
	warn := func(prefix string, template *expression.Template, problems []string) {
		for _, path := range template.Unclosed() {
			problems = append(problems, fmt.Sprintf("%s has a ${ that is never closed, and is kept as text", path))
		}
		for _, problem := range problems {
			warnings = append(warnings, prefix+problem)
		}
	}
	for _, node := range g.Nodes {
		warn(fmt.Sprintf("resource %q: ", node.ID), node.Template, schemas.Kinds[node.Kind].CheckObject(node.Kind.Kind, node.template))
	}
	composite := openapi.Schema{"type": "object", "properties": function.Object{"status": function.Object(schemas.Status)}}
	warn("", g.Status, composite.CheckObject(schemas.compositeKind, function.Object{"status": g.status}))
	return warnings, checker.Template(g.Status, schemas.Status)
}

// check types every expression, and returns a Checker with the graph's variables.
func (g *Graph) check(schemas Schemas) (*expression.Checker, error) {
	checker, err := expression.NewChecker()
	if err != nil {
		return nil, err
	}
	typeOf := func(node *Node) *expression.Type {
		return checker.TypeOf(node.Kind.APIVersion+" "+node.Kind.Kind, schemas.Kinds[node.Kind])
	}
	variables := map[string]*expression.Type{Composite: checker.TypeOf(Composite, schemas.Composite)}
	for _, node := range g.Nodes {
		if variables[node.ID] = typeOf(node); node.Collection {
			variables[node.ID] = expression.ListOf(variables[node.ID])
		}
	}
	checker = checker.With(variables)
	for _, node := range g.Nodes {
		if err := node.check(checker, typeOf(node), schemas.Kinds[node.Kind]); err != nil {
			return nil, fmt.Errorf("resource %q: %w", node.ID, err)
		}
	}
	return checker, checker.Template(g.Status, nil)
}

func (n *Node) check(checker *expression.Checker, own *expression.Type, schema openapi.Schema) error {
	if err := checkConditions(checker, "includeWhen", n.IncludeWhen); err != nil {
		return err
	}
	iterators := map[string]*expression.Type{}
	for i, dimension := range n.ForEach {
		var err error
		if iterators[dimension.Name], err = checker.Elements(dimension.List); err != nil {
			return fmt.Errorf("forEach[%d]: %w", i, err)
		}
	}
	if n.External {
		schema = referenceSchema
	}
	if err := checker.With(iterators).Template(n.Template, schema); err != nil {
		return err
	}
	if n.Collection {
		checker = checker.With(map[string]*expression.Type{Each: own})
	}
	return checkConditions(checker, "readyWhen", n.ReadyWhen)
}

func checkConditions(checker *expression.Checker, field string, conditions []*expression.Expression) error {
	for i, condition := range conditions {
		if err := checker.Condition(condition); err != nil {
			return fmt.Errorf("%s[%d]: %w", field, i, err)
		}
	}
	return nil
}
