// Package gotemplating is the built-in function-go-templating: a Go template that prints the resources to compose.
//
// Function compiles a step's input. Package sandbox runs the template within limits, package yamltext reads what it
// printed, and this package turns those documents into a response.
package gotemplating

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating/sandbox"
)

// Function is function-go-templating.
type Function struct{}

type input struct {
	function.InputHeader
	Source string `json:"source"`
	Inline struct {
		Template  string   `json:"template"`
		Templates []string `json:"templates"`
	} `json:"inline"`
	Environment struct {
		Key string `json:"key"`
	} `json:"environment"`
	FileSystem struct {
		DirPath string `json:"dirPath"`
	} `json:"fileSystem"`
	Delims struct {
		Left  *string `json:"left"`
		Right *string `json:"right"`
	} `json:"delims"`
	Options []string `json:"options"`
	TTL     string   `json:"ttl"`
}

const (
	sourceInline      = "Inline"
	sourceEnvironment = "Environment"
	sourceFileSystem  = "FileSystem"
)

// NeedsImage reports whether an input reads its templates from the function's image, so that only the package can run it.
func NeedsImage(input function.Object) bool {
	return function.Field[string](input, "source") == sourceFileSystem
}

type runner struct {
	// input is what a template sees as .input.
	input    function.Object
	template func(*function.Request) (*sandbox.Template, error)
	ttl      time.Duration
	// ignored has a warning for each field of the input that has no effect.
	ignored []string
}

// Compile parses the templates of an input.
func (Function) Compile(object function.Object) (function.Runner, error) {
	var in input
	if err := function.Decode(object, &in); err != nil {
		return nil, err
	}
	ttl, err := function.ParseTTL("ttl", in.TTL)
	if err != nil {
		return nil, err
	}
	r := &runner{input: function.CopyObject(object), ttl: ttl}
	options, err := r.readOptions(in)
	if err != nil {
		return nil, err
	}
	switch in.Source {
	case sourceInline:
		err = r.useInline(in, options)
	case sourceEnvironment:
		if in.Environment.Key == "" {
			return nil, errors.New("environment.key is required")
		}
		r.template = (&environmentSource{key: in.Environment.Key, options: options}).template
	case sourceFileSystem:
		err = errors.New("source FileSystem reads templates from the function's image, and the built-in function has none: " +
			"install the function's package, or use source Inline")
	default:
		err = function.NotOneOf("source", in.Source, sourceInline, sourceEnvironment, sourceFileSystem)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

var knownOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func (r *runner) readOptions(in input) (sandbox.Options, error) {
	options := sandbox.Options{Settings: in.Options, Lookups: lookups}
	for i, option := range in.Options {
		if !slices.Contains(knownOptions, option) {
			return options, function.NotOneOf(fmt.Sprintf("options[%d]", i), option, knownOptions...)
		}
	}
	if left, right := in.Delims.Left, in.Delims.Right; left != nil && right != nil {
		options.Left, options.Right = *left, *right
	} else if left != nil || right != nil {
		r.ignored = append(r.ignored, "delims has no effect unless it has both left and right")
	}
	return options, nil
}

const documentSeparator = "\n---\n"

func (r *runner) useInline(in input, options sandbox.Options) error {
	text, list := in.Inline.Template, in.Inline.Templates
	switch {
	case text != "":
		options.Locate = func(line int) string { return fmt.Sprintf("inline.template, line %d", line) }
		if len(list) > 0 {
			r.ignored = append(r.ignored, "inline.templates has no effect, because inline.template is set")
		}
	case len(list) > 0:
		// They are one text, since a variable or a block may span them.
		text = strings.Join(list, documentSeparator)
		options.Locate = func(line int) string { return locateInList(list, line) }
	default:
		return errors.New("inline.template or inline.templates is required")
	}
	parsed, err := sandbox.Parse(text, options)
	r.template = func(*function.Request) (*sandbox.Template, error) { return parsed, nil }
	return err
}

func locateInList(list []string, line int) string {
	i := 0
	for ; i < len(list)-1; i++ {
		lines := strings.Count(list[i], "\n") + strings.Count(documentSeparator, "\n")
		if line <= lines {
			break
		}
		line -= lines
	}
	return fmt.Sprintf("inline.templates[%d], line %d", i, line)
}
