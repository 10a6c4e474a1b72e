// Package expression is the language of a ResourceGraph: CEL, written as ${…} in YAML.
//
// A Parser turns YAML values into Templates. A Checker types their expressions against schemas. Evaluation needs no
// Checker, and spends from a Meter, which bounds time and memory. No error holds a value that an expression read.
package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types/ref"
)

// An Expression is one compiled ${…}. It is safe for concurrent use.
type Expression struct {
	source string
	// fresh returns a copy of the syntax tree, since checking and metering both modify theirs.
	fresh      func() *cel.Ast
	references []string
	program    cel.Program
	// calls names the function that each node of the program calls.
	calls map[int64]string
}

// Variables are the values that expressions may name.
type Variables map[string]ref.Val

// A Parser compiles each distinct expression once. The zero value is ready for use.
type Parser struct{ known map[string]*Expression }

func (p *Parser) expression(source string) (*Expression, error) {
	if known, found := p.known[source]; found {
		return known, nil
	}
	e := &Expression{source: source}
	if err := e.compile(); err != nil {
		return nil, fmt.Errorf("%s: %w", e, err)
	}
	if p.known == nil {
		p.known = map[string]*Expression{}
	}
	p.known[source] = e
	return e, nil
}

func (e *Expression) compile() error {
	l, err := loadLanguage()
	if err != nil {
		return err
	}
	parsed, issues := l.env.Parse(e.source)
	if issues.Err() != nil {
		return fmt.Errorf("%s%s", issues.Errors()[0].Message, position(issues.Errors()[0].Location))
	}
	stored, err := cel.AstToParsedExpr(parsed)
	if err != nil {
		return err
	}
	source := parsed.Source()
	e.fresh = func() *cel.Ast { return cel.ParsedExprToAstWithSource(stored, source) }
	tree := parsed.NativeRep()
	free := map[string]bool{}
	l.freeNames(ast.NavigateAST(tree), nil, free)
	e.references = slices.Sorted(maps.Keys(free))
	e.calls = meterTree(tree)
	e.program, err = l.env.PlanProgram(tree)
	return err
}

func position(at common.Location) string {
	switch {
	case at.Line() < 1:
		return ""
	case at.Line() == 1:
		return fmt.Sprintf(" (at character %d)", at.Column()+1)
	}
	return fmt.Sprintf(" (at line %d, character %d)", at.Line(), at.Column()+1)
}

// freeNames collects the names that no macro binds, and that are not the first half of a function's name.
func (l *language) freeNames(node ast.NavigableExpr, bound []string, free map[string]bool) {
	children := node.Children()
	switch node.Kind() {
	case ast.IdentKind:
		if !slices.Contains(bound, node.AsIdent()) {
			free[node.AsIdent()] = true
		}
	case ast.CallKind:
		if call := node.AsCall(); call.IsMemberFunction() && l.env.HasFunction(call.Target().AsIdent()+"."+call.FunctionName()) {
			children = children[1:]
		}
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		inside := append(slices.Clip(bound), loop.IterVar(), loop.IterVar2(), loop.AccuVar())
		for _, child := range children {
			if child.ID() == loop.IterRange().ID() || child.ID() == loop.AccuInit().ID() {
				l.freeNames(child, bound, free)
			} else {
				l.freeNames(child, inside, free)
			}
		}
		return
	default:
	}
	for _, child := range children {
		l.freeNames(child, bound, free)
	}
}

// References returns the variables that the expression names, sorted.
func (e *Expression) References() []string { return e.references }

// String spells the expression for a message, on one line and cut short.
func (e *Expression) String() string {
	const longest = 120
	text := []rune(strings.Join(strings.Fields(e.source), " "))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return opening + string(text) + "}"
}
