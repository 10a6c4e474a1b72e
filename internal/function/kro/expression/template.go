package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// A Template is a YAML value whose strings may hold expressions. It is safe for concurrent use.
type Template struct {
	path fieldpath.Path
	form form
	// constant is a scalar with no expression in it.
	constant any
	// children are an object's fields, in order of name, or a list's elements.
	children []*Template
	// pieces make up a string with expressions in it.
	pieces []piece
}

type form int

const (
	formConstant form = iota
	formObject
	formList
	// formValue is a string that is one expression and nothing else. It may give any type.
	formValue
	formText
)

// A piece is text, or else an expression.
type piece struct {
	text       string
	expression *Expression
}

// Template compiles a value. Messages name its fields as if it stood at the path.
func (p *Parser) Template(content any, path fieldpath.Path) (*Template, error) {
	if len(path) > fieldpath.MaxDepth {
		return nil, fmt.Errorf("%s is nested more than %d levels deep", path[:1], fieldpath.MaxDepth)
	}
	t := &Template{path: path}
	add := func(segment fieldpath.Segment, content any) error {
		child, err := p.Template(content, append(slices.Clip(path), segment))
		t.children = append(t.children, child)
		return err
	}
	switch content := content.(type) {
	case function.Object:
		t.form = formObject
		for _, key := range slices.Sorted(maps.Keys(content)) {
			if err := add(fieldpath.Segment{Key: key}, content[key]); err != nil {
				return nil, err
			}
		}
	case []any:
		t.form = formList
		for i, element := range content {
			if err := add(fieldpath.Segment{Kind: fieldpath.Index, Index: i}, element); err != nil {
				return nil, err
			}
		}
	case string:
		return t, t.locate(p.text(t, content))
	default:
		t.constant = content
	}
	return t, nil
}

func (p *Parser) text(t *Template, text string) error {
	spans, err := scan(text)
	if !slices.ContainsFunc(spans, func(s span) bool { return s.code }) {
		t.constant = text
		return err
	}
	t.form, t.pieces = formText, make([]piece, len(spans))
	if len(spans) == 1 {
		t.form = formValue
	}
	for i, span := range spans {
		if !span.code {
			t.pieces[i].text = span.text
		} else if t.pieces[i].expression, err = p.expression(span.text); err != nil {
			return err
		}
	}
	return nil
}

// Expression compiles a string that must be one ${…} and nothing else.
func (p *Parser) Expression(text string) (*Expression, error) {
	spans, err := scan(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	if len(spans) != 1 || !spans[0].code {
		return nil, fmt.Errorf("%.80q must be one ${…} and nothing else", text)
	}
	return p.expression(spans[0].text)
}

func (t *Template) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.path, err)
}

func (t *Template) key() string { return t.path[len(t.path)-1].Key }

// References returns the variables that the template names, with repeats.
func (t *Template) References() []string {
	var names []string
	for _, child := range t.children {
		names = append(names, child.References()...)
	}
	for _, piece := range t.pieces {
		if piece.expression != nil {
			names = append(names, piece.expression.references...)
		}
	}
	return names
}

// Unclosed returns the fields with a ${ that is never closed, and so is kept as text.
func (t *Template) Unclosed() []fieldpath.Path {
	var paths []fieldpath.Path
	for _, child := range t.children {
		paths = append(paths, child.Unclosed()...)
	}
	last, _ := t.constant.(string)
	if len(t.pieces) > 0 {
		last = t.pieces[len(t.pieces)-1].text
	}
	if strings.Contains(last, opening) {
		paths = append(paths, t.path)
	}
	return paths
}

// A Rendering is what a template is filled in from.
type Rendering struct {
	Meter     *Meter
	Variables Variables
	// Partial leaves out each field that is pending, and a whole list if any element is. Otherwise that is an error.
	Partial bool
}

// Object fills in a template that is an object. The schema is that of the result, if known.
func (r Rendering) Object(t *Template, schema openapi.Schema) (function.Object, error) {
	content, _, err := r.render(t, schema)
	object, _ := content.(function.Object)
	return object, err
}

func (r Rendering) render(t *Template, schema openapi.Schema) (content any, present bool, err error) {
	if err := r.Meter.emit(sizeOf(t.constant, maxOutput)); err != nil {
		return nil, false, t.locate(err)
	}
	switch t.form {
	case formObject:
		return r.object(t, schema)
	case formList:
		return r.list(t, schema)
	case formValue:
		content, present, err = r.value(t.pieces[0].expression, schema)
		return content, present, t.locate(err)
	case formText:
		content, err = r.text(t.pieces)
		return content, true, t.locate(err)
	default:
		return t.constant, true, nil
	}
}

func (r Rendering) object(t *Template, schema openapi.Schema) (any, bool, error) {
	object := make(function.Object, len(t.children))
	for _, child := range t.children {
		field, _ := schema.Field(child.key())
		content, present, err := r.render(child, field)
		if err != nil && (!r.Partial || !IsPending(err)) {
			return nil, false, err
		}
		if present && err == nil {
			object[child.key()] = content
		}
	}
	return object, !r.Partial || len(object) > 0 || len(t.children) == 0, nil
}

func (r Rendering) list(t *Template, schema openapi.Schema) (any, bool, error) {
	r.Partial = false
	list := make([]any, 0, len(t.children))
	for _, child := range t.children {
		content, present, err := r.render(child, schema.Items())
		if err != nil {
			return nil, false, err
		}
		if present {
			list = append(list, content)
		}
	}
	return list, true, nil
}

func (r Rendering) value(e *Expression, schema openapi.Schema) (content any, present bool, err error) {
	value, err := e.evaluate(r.Meter, r.Variables)
	if err != nil || value == nil {
		return nil, false, err
	}
	if instant, ok := value.(types.Timestamp); ok && schema.Format() == "date" {
		value = types.String(instant.Format(time.DateOnly))
	}
	if err = r.Meter.emit(sizeOf(value, maxOutput)); err == nil {
		content, err = export(value)
	}
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", e, err)
	}
	return content, true, nil
}

func (r Rendering) text(pieces []piece) (string, error) {
	var text strings.Builder
	for _, piece := range pieces {
		if e := piece.expression; e != nil {
			value, err := e.evaluate(r.Meter, r.Variables)
			if err != nil {
				return "", err
			}
			if value == nil {
				return "", fmt.Errorf("%s: %w", e, &PendingError{"it has no value"})
			}
			part, ok := value.(types.String)
			if !ok {
				return "", e.notText(value.Type().TypeName())
			}
			piece.text = string(part)
		}
		if err := r.Meter.emit(len(piece.text)); err != nil {
			return "", err
		}
		text.WriteString(piece.text)
	}
	return text.String(), nil
}

func (e *Expression) notText(got string) error {
	return fmt.Errorf("%w; convert it with string()", e.wrongType(got, "a string"))
}
