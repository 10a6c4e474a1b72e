// Package sandbox runs Go templates, with Sprig's functions, that cannot harm the process they run in.
//
// Parse a text once and Execute it as often as needed. Go cannot stop a goroutine from outside, so a template stops
// itself: its parse tree is rewritten to pay a meter in every loop and call, and each function is priced before it runs.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/monoplane/monoplane/internal/function"
)

// rootName is the name under which a template can include the whole text, as in function-go-templating.
const rootName = "manifests"

// Options say how a text is read.
type Options struct {
	// Left and Right are the delimiters. Empty ones are {{ and }}.
	Left, Right string
	// Settings are the options of text/template, which must be valid.
	Settings []string
	// Lookups are further functions, which find something in their arguments. A template gets a copy of it.
	Lookups template.FuncMap
	// Locate names a line of the text in errors.
	Locate func(line int) string
}

// A Template is a parsed text. It is safe for concurrent use.
type Template struct {
	options Options
	parsed  *template.Template
	called  map[string]bool
	timeout time.Duration
	idle    sync.Pool
}

// Parse reads a text. An error says where in it the fault is.
func Parse(text string, options Options) (*Template, error) {
	if err := checkSource(text, options.Left); err != nil {
		return nil, fmt.Errorf("%s: %w", options.Locate(1), err)
	}
	// The parser only needs the names. Each instance binds the functions to its own meter.
	names := template.FuncMap{}
	for name := range library() {
		names[name] = unbound
	}
	for name := range options.Lookups {
		names[name] = unbound
	}
	parsed, err := template.New(rootName).Delims(options.Left, options.Right).Option(options.Settings...).Funcs(names).Parse(text)
	if err != nil {
		return nil, explainSyntax(err, options.Locate)
	}
	t := &Template{options: options, parsed: parsed, called: map[string]bool{}, timeout: maxTime}
	for _, defined := range parsed.Templates() {
		if depth := instrument(defined.Root, t.called); depth > maxNesting {
			return nil, fmt.Errorf("%s: %w", options.Locate(1), errNesting)
		}
	}
	return t, nil
}

func unbound() (string, error) { return "", errors.New("the function has no meter") }

func checkSource(text, left string) error {
	if left == "" {
		left = "{{"
	}
	if len(text) > maxSource || strings.Count(text, left) > maxActions || strings.Count(text, "$") > maxVariables {
		return errSource
	}
	return nil
}

// ChangesData reports whether Execute may modify the data that it is given.
func (t *Template) ChangesData() bool {
	return t.calls("set", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite")
}

// ReadsClock reports whether the output may change with time alone.
func (t *Template) ReadsClock() bool { return t.calls("now", "ago", "durationRound") }

func (t *Template) calls(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.called[name] })
}

// Execute returns the text for the data. An error that wraps ErrInterrupted may not happen again; any other will.
func (t *Template) Execute(ctx context.Context, data any) (text string, err error) {
	run, _ := t.idle.Get().(*instance)
	if run == nil {
		if run, err = t.newInstance(); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.Now().Add(t.timeout)
	clock := time.AfterFunc(t.timeout, func() { cancel(errTime) })
	defer clock.Stop()
	defer func() {
		if cause := recover(); cause != nil {
			text, err = "", fmt.Errorf("%s: the template cannot be run: %v", t.options.Locate(1), cause)
		}
		run.meter, run.innermost = meter{}, nil
		t.idle.Put(run)
	}()
	run.meter = meter{ctx: ctx, heavy: sync.OnceFunc(func() {
		// Waiting for other runs is no fault of this one.
		clock.Stop()
		left := time.Until(deadline)
		function.Heavy(ctx)
		clock.Reset(left)
	})}
	if text, err = run.render(rootName, data); err != nil {
		return "", explainFailure(run.innermost, t.options.Locate)
	}
	return text, nil
}

// An instance is a template whose functions pay one meter. It serves one Execute at a time.
type instance struct {
	meter
	templates *template.Template
	// innermost is the first error of a run. Each include around it would otherwise repeat it.
	innermost error
}

func (t *Template) newInstance() (*instance, error) {
	templates, err := t.parsed.Clone()
	if err != nil {
		return nil, err
	}
	run := &instance{templates: templates}
	functions := run.hooks()
	for name := range t.called {
		if lookup, found := t.options.Lookups[name]; found {
			functions[name] = run.bind(lookup, price{after: copyResult})
		} else if known, found := library()[name]; found {
			functions[name] = run.bind(known.implementation(run), known.price)
		}
	}
	templates.Funcs(functions)
	return run, nil
}

var errIncluded = errors.New("an included template failed")

// render is the function include.
func (run *instance) render(name string, data any) (string, error) {
	if run.templates.Lookup(name) == nil {
		return "", fmt.Errorf("template %.100q is not defined", name)
	}
	written := &output{meter: &run.meter}
	if err := run.templates.ExecuteTemplate(written, name, data); err != nil {
		if run.innermost == nil {
			run.innermost = err
		}
		return "", errIncluded
	}
	return written.text.String(), nil
}

type output struct {
	meter *meter
	text  strings.Builder
}

func (o *output) Write(text []byte) (int, error) {
	if o.text.Len()+len(text) > maxOutput {
		return 0, errOutput
	}
	if err := o.meter.grow(len(text)); err != nil {
		return 0, err
	}
	return o.text.Write(text)
}
