package yamltext

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	yaml11 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"

	"github.com/monoplane/monoplane/internal/function"
)

// maxDocuments bounds the documents of one text that are not blank.
const maxDocuments = 10_000

// Documents parses a stream of JSON objects, or of YAML 1.1 documents, and leaves out the empty ones.
// An error is a *DocumentError.
func Documents(text string) ([]function.Object, error) {
	r := &reader{}
	rest, err := r.readJSON(text)
	if err == nil {
		err = r.readYAML(rest)
	}
	if err != nil {
		return nil, &DocumentError{Number: len(r.objects) + 1, Text: r.current, Cause: err}
	}
	return r.objects, nil
}

// A DocumentError is a fault in one document. Its lines count from the start of that document.
type DocumentError struct {
	// Number counts from 1, without the empty documents.
	Number int
	Text   string
	Cause  error
}

func (e *DocumentError) Error() string {
	return fmt.Sprintf("document %d of the output: %v", e.Number, e.Cause)
}

// A reader's limits hold for all its documents together.
type reader struct {
	objects   []function.Object
	documents int
	current   string
	size      expansion
	// aliased is the size of the documents with aliases, including what a repeated key then overwrites.
	aliased expansion
}

// readJSON reads objects for as long as they are JSON, and returns the rest.
func (r *reader) readJSON(text string) (rest string, err error) {
	for strings.HasPrefix(strings.TrimSpace(text), "{") {
		var encoded json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&encoded) != nil {
			break
		}
		if err := r.admit(text[:decoder.InputOffset()]); err != nil {
			return "", err
		}
		var value any
		if strictjson.UnmarshalCaseSensitivePreserveInts(encoded, &value) != nil {
			return "", errNumber
		}
		if err := r.add(value); err != nil {
			return "", err
		}
		text = text[decoder.InputOffset():]
	}
	return text, nil
}

func (r *reader) readYAML(text string) error {
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if after, separates := strings.CutPrefix(line, "---"); separates {
			if err := r.readDocument(text[start:end]); err != nil {
				return err
			}
			if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
				return errors.New("there is text after --- on the same line; look for a - that trims the line break")
			}
			start = end + len(line)
		}
		end += len(line)
	}
	return r.readDocument(text[start:])
}

var aliasMark = regexp.MustCompile(`\*[\w-]`)

func (r *reader) readDocument(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if err := r.admit(text); err != nil {
		return err
	}
	// The library for YAML 1.1 expands aliases as it reads, so the other one measures them first.
	if strings.Contains(text, "&") && aliasMark.MatchString(text) {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(text), &root); err != nil {
			return withoutQuotes(err)
		}
		if err := r.aliased.add(&root, 0); err != nil {
			return err
		}
	}
	var value any
	if err := yaml11.Unmarshal([]byte(text), &value); err != nil {
		return withoutQuotes(err)
	}
	return r.add(value)
}

func (r *reader) admit(text string) error {
	r.current = text
	if r.documents++; r.documents > maxDocuments {
		return fmt.Errorf("the output is past the limit of %d documents", maxDocuments)
	}
	return CheckCount(text)
}

func (r *reader) add(value any) error {
	converted, err := r.convert(value, 0)
	if err != nil || converted == nil {
		return err
	}
	object, isObject := converted.(function.Object)
	if !isObject {
		return errors.New("it is not an object; assign a function's unwanted result to $_")
	}
	r.objects, r.current = append(r.objects, object), ""
	return nil
}

var errNumber = errors.New("a number is infinite or not a number; quote it")

// convert gives a parsed value the types of unstructured content.
func (r *reader) convert(value any, depth int) (_ any, err error) {
	text, _ := value.(string)
	if err := r.size.count(len(text), depth); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case map[any]any:
		return convertObject(r, value, depth)
	case map[string]any:
		return convertObject(r, value, depth)
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			if list[i], err = r.convert(element, depth+1); err != nil {
				return nil, err
			}
		}
		return list, nil
	case string:
		return strings.ToValidUTF8(value, "\uFFFD"), nil
	case int:
		return int64(value), nil
	case uint64:
		return float64(value), nil
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return nil, errNumber
		}
	}
	return function.Copy(value), nil
}

func convertObject[Key comparable](r *reader, entries map[Key]any, depth int) (function.Object, error) {
	object := make(function.Object, len(entries))
	for key, element := range entries {
		name, err := keyName(key)
		if err != nil {
			return nil, err
		}
		r.size.bytes += len(name)
		if object[name], err = r.convert(element, depth+1); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func keyName(key any) (string, error) {
	switch key := key.(type) {
	case string:
		return key, nil
	case bool, int, int64, uint64:
		return fmt.Sprint(key), nil
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), nil
	}
	return "", errKeyType
}
