// Package yamltext reads the YAML and JSON that a template has made, within limits.
//
// Documents reads a template's output as Kubernetes would, and Value reads the argument of fromYaml.
// Such text may hold secrets, so no error quotes it.
package yamltext

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits of one document, after its aliases are expanded. docs/functions/go-templating.md states them.
const (
	maxValues = 500_000
	maxBytes  = 16 << 20
	maxDepth  = 200
	// maxKeys is for Value, whose library compares every two keys of an object.
	maxKeys = 10_000
)

var (
	errSize  = fmt.Errorf("the data is past the limit of %d values or %d MiB", maxValues, maxBytes>>20)
	errDepth = fmt.Errorf("the data is nested deeper than the limit of %d levels", maxDepth)
	errKeys  = fmt.Errorf("the objects in the data are past the limit of %d keys", maxKeys)
)

// CheckCount refuses text that would take too much memory to parse. It counts the marks that can begin a value.
func CheckCount(text string) error {
	marks := 0
	for _, mark := range []string{",", ":", "[", "{", "?", "- ", "-\t", "-\n", "-\r"} {
		marks += strings.Count(text, mark)
	}
	if marks > maxValues {
		return errSize
	}
	return nil
}

// Value parses the first document of a text as YAML 1.2, in which yes and no are strings.
func Value(text string) (value any, err error) {
	if err := CheckCount(text); err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, withoutQuotes(err)
	}
	if err := (&expansion{uniqueKeys: true}).add(&root, 0); err != nil {
		return nil, err
	}
	if err := root.Decode(&value); err != nil {
		return nil, withoutQuotes(err)
	}
	return value, nil
}

// An expansion is the size that parsed YAML has once each alias is replaced by what it stands for.
type expansion struct {
	uniqueKeys           bool
	values, bytes, pairs int
}

func (e *expansion) count(bytes, depth int) error {
	e.values++
	if e.bytes += bytes; e.values > maxValues || e.bytes > maxBytes {
		return errSize
	}
	if depth > maxDepth {
		return errDepth
	}
	return nil
}

func (e *expansion) add(node *yaml.Node, depth int) error {
	if node.Alias != nil {
		node = node.Alias
	}
	if err := e.count(len(node.Value), depth); err != nil {
		return err
	}
	if e.uniqueKeys && node.Kind == yaml.MappingNode {
		if err := e.checkKeys(node); err != nil {
			return err
		}
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) checkKeys(mapping *yaml.Node) error {
	keys := len(mapping.Content) / 2
	if e.pairs += keys * keys; e.pairs > maxKeys*maxKeys {
		return errKeys
	}
	seen := make(map[string]bool, keys)
	for i := range keys {
		key := mapping.Content[2*i]
		if seen[key.Value] {
			return fmt.Errorf("line %d: the object already has this key", key.Line)
		}
		seen[key.Value] = true
	}
	return nil
}

// fixedWording matches the errors of the YAML libraries' scanner and parser, which never quote the text.
var fixedWording = regexp.MustCompile(`^yaml: ((?:line \d+: )?(?:did not find|could not find|found |mapping (?:keys|values) are|` +
	`block sequence entries|control characters|invalid \w+ UTF-8|exceeded max depth|document contains excessive|map merge requires).*)`)

func withoutQuotes(err error) error {
	message := err.Error()
	switch match := fixedWording.FindStringSubmatch(message); {
	case match != nil:
		return errors.New(match[1])
	case strings.HasPrefix(message, "yaml: unknown anchor"):
		return errors.New("a value that starts with * names no anchor; quote it")
	case strings.HasPrefix(message, "yaml: invalid map key"):
		return errKeyType
	}
	return errors.New("it is not valid YAML; check its tags, anchors and encoding")
}

var errKeyType = errors.New("a key is null, a list or an object; quote any value that starts with { or [")
