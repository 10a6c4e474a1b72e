package manifest

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	errNotManifest = errors.New("this is not a manifest: it has no apiVersion and no kind")
	errTooDeep     = fmt.Errorf("maps and lists are nested more than %d deep", MaxDepth)

	marker   = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Parse reads the documents in one file's content. A List gives its items.
func Parse(file string, data []byte) Set {
	p := &parser{file: file}
	p.parse(data)
	return p.found
}

// ParseValues reads documents that need not be Kubernetes objects. The error joins all problems.
func ParseValues(file string, data []byte) ([]Value, error) {
	p := &parser{file: file, anyContent: true}
	p.parse(data)
	return p.values, p.found.Err()
}

func (p *parser) parse(data []byte) {
	if len(data) > MaxSize {
		p.problem(0, fmt.Errorf("it is larger than %d MiB: split it", MaxSize>>20))
		return
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || strings.ContainsRune(string(data), 0) {
		p.problem(0, errors.New("it is not UTF-8, nor UTF-16 with a byte order mark: save it as UTF-8"))
		return
	}
	p.budget = MaxSize
	for line, text := range split(lineEnds.Replace(string(data))) {
		p.source = source{first: line, text: text}
		if !p.parseJSON(line, text) {
			p.parseYAML(line, text)
		}
	}
}

// split yields each document and its first line. Parsing them apart keeps a mistake in one from hiding the rest.
func split(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var document strings.Builder
		first, number := 1, 0
		for line := range strings.Lines(text) {
			number++
			// Files that were joined keep their byte order marks.
			line = strings.TrimPrefix(line, "\ufeff")
			if strings.HasPrefix(line, "%YAML ") {
				line = "\n"
			}
			if marker.MatchString(line) {
				if !yield(first, document.String()) {
					return
				}
				document.Reset()
				first, line = number, strings.TrimLeft(line[len("---"):], " \t")
			}
			document.WriteString(line)
		}
		yield(first, document.String())
	}
}

type parser struct {
	file  string
	found Set
	// With anyContent, documents go to values, and found has only the problems.
	anyContent bool
	values     []Value
	source     source
	// budget is how many more bytes the file may come to, with its aliases written out.
	budget int
}

func (p *parser) problem(line int, err error) {
	p.found.Problems = append(p.found.Problems, Problem{Position: Position{File: p.file, Line: line}, Err: err})
}

// addDocument takes a decoded document. itemLines holds the line of each of its items, where they are known.
func (p *parser) addDocument(line int, value any, itemLines []int) {
	switch {
	case deeperThan(value, MaxDepth):
		p.problem(line, errTooDeep)
	case value == nil:
	case p.anyContent:
		p.values = append(p.values, Value{Position: Position{File: p.file, Line: line}, Content: value, source: p.source})
	default:
		p.addObject(line, value, itemLines)
	}
}

func (p *parser) addObject(line int, value any, itemLines []int) {
	content, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: content}
	if err := checkKind(object); err != nil {
		p.problem(line, err)
		return
	}
	// A kind of one's own may end in List too, but then its objects have names.
	itemKind, isList := strings.CutSuffix(object.GetKind(), "List")
	items, hasItems := content["items"].([]any)
	if !isList || object.GetName() != "" || !hasItems && content["items"] != nil {
		p.found.Documents = append(p.found.Documents, Document{Position: Position{File: p.file, Line: line}, Object: object, source: p.source})
		return
	}
	for i, item := range items {
		// The API server leaves out the kind of the items in a SecretList, say.
		if fields, ok := item.(map[string]any); ok && itemKind != "" && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["apiVersion"], fields["kind"] = object.GetAPIVersion(), itemKind
		}
		if i < len(itemLines) {
			line = itemLines[i]
		}
		p.addObject(line, item, nil)
	}
}

func checkKind(object *unstructured.Unstructured) error {
	version, err := schema.ParseGroupVersion(object.GetAPIVersion())
	switch {
	case object.Object["apiVersion"] == nil && object.Object["kind"] == nil:
		return errNotManifest
	case object.GetKind() == "":
		return errors.New("kind is missing, or is not text")
	case err != nil || version.Version == "":
		return errors.New("apiVersion is missing, or is not like v1 or example.org/v1")
	}
	return nil
}

func deeperThan(value any, depth int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, field := range value {
			if depth > 0 && deeperThan(field, depth-1) {
				return true
			}
		}
	case []any:
		for _, item := range value {
			if depth > 0 && deeperThan(item, depth-1) {
				return true
			}
		}
	default:
		return false
	}
	return depth == 0
}
