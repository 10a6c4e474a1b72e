package expression

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function/openapi"
	"github.com/monoplane/monoplane/internal/nearest"
)

// A Checker finds type errors in expressions. It is not safe for concurrent use.
type Checker struct {
	language  *language
	provider  *provider
	variables map[string]*Type
	// env and checked are for the variables as they stand, and are made when first needed.
	env     *cel.Env
	checked map[*Expression]*Type
}

// NewChecker returns a Checker with no variables.
func NewChecker() (*Checker, error) {
	l, err := loadLanguage()
	if err != nil {
		return nil, err
	}
	p := &provider{Provider: l.env.CELTypeProvider(), objects: map[string]openapi.Schema{}, hints: map[string]string{}}
	return &Checker{language: l, provider: p, variables: map[string]*Type{}}, nil
}

// TypeOf returns the type of the values that a schema describes, which is dynamic for a nil one.
// Schemas of the same name must be the same.
func (c *Checker) TypeOf(name string, schema openapi.Schema) *Type {
	// The brackets keep CEL from taking a variable's name for a type's.
	return c.provider.typeOf("<"+name+">", schema)
}

// With returns a Checker that has more variables.
func (c *Checker) With(variables map[string]*Type) *Checker {
	if len(variables) == 0 {
		return c
	}
	all := maps.Clone(c.variables)
	maps.Copy(all, variables)
	return &Checker{language: c.language, provider: c.provider, variables: all}
}

func (c *Checker) check(e *Expression) (*Type, error) {
	if c.env == nil {
		options := []cel.EnvOption{cel.CustomTypeProvider(c.provider)}
		for name, declared := range c.variables {
			options = append(options, cel.Variable(name, declared))
		}
		env, err := c.language.env.Extend(options...)
		if err != nil {
			return nil, err
		}
		c.env, c.checked = env, map[*Expression]*Type{}
	}
	if known, found := c.checked[e]; found {
		return known, nil
	}
	tree := e.fresh()
	loosenKeys(tree.NativeRep())
	checked, issues := c.env.Check(tree)
	if issues.Err() != nil {
		return nil, fmt.Errorf("%s: %s", e, c.reword(issues.Errors()[0].Message))
	}
	c.checked[e] = checked.OutputType()
	return checked.OutputType(), nil
}

// loosenKeys makes computed map keys dynamic. With {x: x} a type could double at each step, and checking never end.
func loosenKeys(tree *ast.AST) {
	r := newRewriter(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		for _, entry := range node.AsMap().Entries() {
			if key := entry.AsMapEntry().Key(); key.Kind() != ast.LiteralKind {
				r.wrap(key, "dyn")
			}
		}
	}))
}

var (
	undefinedField = regexp.MustCompile(`^undefined field '(.*)'$`)
	undeclaredName = regexp.MustCompile(`^undeclared reference to '([^']*)'`)
)

func (c *Checker) reword(message string) string {
	if match := undefinedField.FindStringSubmatch(message); match != nil {
		return message + c.provider.hints[match[1]]
	}
	if match := undeclaredName.FindStringSubmatch(message); match != nil {
		hint := nearest.Hint(match[1], slices.Collect(maps.Keys(c.variables)))
		if hint == "" {
			hint = nearest.Hint(match[1], slices.Collect(maps.Keys(c.env.Functions())))
		}
		return match[0] + hint
	}
	return message
}

// Condition checks that an expression gives a bool.
func (c *Checker) Condition(e *Expression) error {
	given, err := c.check(e)
	if err == nil && !c.provider.fits(given, openapi.Schema{"type": "boolean"}) {
		err = e.wrongType(given.String(), "bool")
	}
	return err
}

// Elements checks that an expression gives a list, and returns the type of its elements.
func (c *Checker) Elements(e *Expression) (*Type, error) {
	given, err := c.check(e)
	if err != nil {
		return nil, err
	}
	switch given = required(given); given.Kind() {
	case types.ListKind:
		return given.Parameters()[0], nil
	case types.DynKind:
		return given, nil
	default:
		return nil, e.wrongType(given.String(), "a list")
	}
}

// Template checks each expression in a template, and that each value is of the type that the schema gives its field.
func (c *Checker) Template(t *Template, schema openapi.Schema) error {
	given, err := c.typeOfNode(t)
	if err == nil && !c.provider.fits(given, schema) {
		if t.form == formValue {
			err = t.pieces[0].expression.wrongType(given.String(), describe(schema))
		} else {
			err = fmt.Errorf("it is %s, but %s is needed", t.describe(), describe(schema))
		}
	}
	if err != nil {
		return t.locate(err)
	}
	for _, child := range t.children {
		inner := schema.Items()
		if t.form == formObject {
			inner, _ = schema.Field(child.key())
		}
		if err := c.Template(child, inner); err != nil {
			return err
		}
	}
	return nil
}

// typeOfNode leaves out the types of a template's children.
func (c *Checker) typeOfNode(t *Template) (*Type, error) {
	switch t.form {
	case formObject:
		return cel.MapType(cel.StringType, cel.DynType), nil
	case formList:
		return cel.ListType(cel.DynType), nil
	case formValue:
		return c.check(t.pieces[0].expression)
	case formText:
		return cel.StringType, c.pieces(t.pieces)
	default:
		given, _ := Value(t.constant, nil).Type().(*Type)
		return given, nil
	}
}

func (c *Checker) pieces(pieces []piece) error {
	for _, piece := range pieces {
		if piece.expression == nil {
			continue
		}
		given, err := c.check(piece.expression)
		if err != nil {
			return err
		}
		if kind := required(given).Kind(); kind != types.StringKind && kind != types.DynKind {
			return piece.expression.notText(given.String())
		}
	}
	return nil
}

func (t *Template) describe() string {
	examples := map[form]any{formConstant: t.constant, formObject: map[string]any{}, formList: []any{}, formText: ""}
	return fieldpath.TypeOf(examples[t.form])
}
