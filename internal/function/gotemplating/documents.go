package gotemplating

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating/yamltext"
)

const (
	nameAnnotation  = "gotemplating.fn.crossplane.io/composition-resource-name"
	readyAnnotation = "gotemplating.fn.crossplane.io/ready"
	ttlAnnotation   = "gotemplating.fn.crossplane.io/ttl"
)

var readinessByName = map[string]function.Readiness{
	"True": function.ReadyTrue, "False": function.ReadyFalse, "Unspecified": function.ReadyUnspecified,
}

// A builder adds documents to a response whose desired state it may modify.
type builder struct {
	*function.Response
	observed function.Object
	// numbers has the numbers of the documents that gave each resource name.
	numbers map[string][]int
	// ownsContext is whether the context is a copy yet.
	ownsContext bool
}

func applyDocuments(documents []function.Object, observed function.Object, response *function.Response) error {
	desired := &response.Desired
	desired.Composite.Object = function.CopyObject(desired.Composite.Object)
	desired.Composite.ConnectionDetails = maps.Clone(desired.Composite.ConnectionDetails)
	earlier := desired.Resources
	desired.Resources = make(map[string]function.Resource, len(earlier)+len(documents))
	maps.Copy(desired.Resources, earlier)

	b := &builder{Response: response, observed: observed, numbers: map[string][]int{}}
	for i, document := range documents {
		if err := b.add(document, i+1); err != nil {
			return fmt.Errorf("%s: %w", describe(document, i+1), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.numbers)) {
		if numbers := b.numbers[name]; len(numbers) > 1 {
			b.Warnf("resource name %q is on documents %v of the output, and only the last is composed; give each its own name", name, numbers)
		}
	}
	return nil
}

func describe(document function.Object, number int) string {
	if name := function.Field[string](document, "metadata", "annotations", nameAnnotation); name != "" {
		return fmt.Sprintf("resource %q", name)
	}
	if kind := function.Field[string](document, "kind"); kind != "" {
		return fmt.Sprintf("document %d of the output (%s)", number, kind)
	}
	return fmt.Sprintf("document %d of the output", number)
}

var writtenName = regexp.MustCompile(regexp.QuoteMeta(nameAnnotation) + `["']?: *["']?([\w.-]+)`)

// withResourceName helps to find a document that does not parse, since its text may be secret and is not shown.
func withResourceName(err error) error {
	if broken, found := errors.AsType[*yamltext.DocumentError](err); found {
		if match := writtenName.FindStringSubmatch(broken.Text); match != nil {
			return fmt.Errorf("resource %q, %w", match[1], err)
		}
	}
	return err
}

func (b *builder) add(document function.Object, number int) error {
	apiVersion, kind := function.Field[string](document, "apiVersion"), function.Field[string](document, "kind")
	if kind == "" {
		return errors.New("kind is required")
	}
	annotations, err := annotationsOf(document)
	if err != nil {
		return err
	}
	if apiVersion == metaAPIVersion {
		return b.addMeta(kind, document)
	}
	readyName, hasReady := annotations[readyAnnotation].(string)
	ready, known := readinessByName[readyName]
	if hasReady && !known {
		return function.NotOneOf("annotation "+readyAnnotation, readyName, "True", "False", "Unspecified")
	}

	name, named := annotations[nameAnnotation].(string)
	if !named && apiVersion == function.Field[string](b.observed, "apiVersion") && kind == function.Field[string](b.observed, "kind") {
		if hasReady {
			b.Desired.Composite.Ready = ready
		}
		return b.addStatus(document)
	}
	if name == "" {
		return fmt.Errorf("annotation %s is required: add {{ setResourceNameAnnotation \"a-name\" }} under metadata.annotations", nameAnnotation)
	}
	delete(annotations, nameAnnotation)
	delete(annotations, readyAnnotation)
	b.Desired.Resources[name] = function.Resource{Object: document, Ready: ready}
	b.numbers[name] = append(b.numbers[name], number)
	return nil
}

func annotationsOf(document function.Object) (function.Object, error) {
	metadata, err := objectField(document, "metadata")
	if err != nil {
		return nil, err
	}
	annotations, err := objectField(metadata, "annotations")
	if err != nil {
		return nil, fmt.Errorf("metadata.%w", err)
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if _, isText := annotations[key].(string); !isText {
			return nil, fmt.Errorf("annotation %q is %s, not a string; quote it", key, fieldpath.TypeOf(annotations[key]))
		}
	}
	return annotations, nil
}

// objectField returns a field that has to be an object, null or absent.
func objectField(parent function.Object, name string) (function.Object, error) {
	object, isObject := parent[name].(function.Object)
	if !isObject && parent[name] != nil {
		return nil, fmt.Errorf("%s is %s, not an object", name, fieldpath.TypeOf(parent[name]))
	}
	return object, nil
}

func (b *builder) addStatus(document function.Object) error {
	status, err := objectField(document, "status")
	if _, found := document["status"]; found && err == nil {
		function.Overlay(b.Desired.Composite.Object, function.Object{"status": status})
	}
	return err
}
