package comptest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/kinds"
	"github.com/monoplane/monoplane/internal/offline/render"
)

// A reader gathers what a case is given, and keeps the first error.
type reader struct {
	*Case
	render.Files
	beside []manifest.Document
}

func (r *reader) fail(field, format string, args ...any) {
	if r.Err == nil {
		r.Err = r.errorAt(field, format, args...)
	}
}

// input is what a case runs: an Operation if it has one, and otherwise a composite resource.
type input struct {
	render.Input
	operation *operationInput
}

func (c *Case) gather() (*render.World, input, error) {
	r := &reader{Case: c}
	world := &render.World{
		Kinds: kinds.New(), Functions: render.NewFunctions(r.platform("functions"), nil),
		Required: r.objects("required"), Secrets: r.objects("credentials"), Context: function.Field[function.Object](c.fields, "context"),
	}
	world.Cache = c.Cache
	r.Learn(world.Kinds, r.platform("xrd"))
	r.Schemas(world.Kinds, c.path(c.text("schemas")))
	var given input
	if c.text("operation") != "" {
		given.operation = r.operation()
	} else {
		given.Compositions, given.Observed = r.platform("composition"), r.observed()
		given.ConnectionDetails = r.connectionDetails(given.Observed)
		given.Subject = r.object("xr", "a composite resource or a claim")
	}
	if _, located := errors.AsType[manifest.Problem](r.Err); r.Err != nil && !located {
		r.Err = c.errorAt("", "%w", r.Err)
	}
	return world, given, r.Err
}

// platform reads the path in a field, or else the test's own directory.
func (r *reader) platform(field string) []manifest.Document {
	if path := r.text(field); path != "" {
		return r.Documents(r.path(path))
	}
	if r.beside == nil {
		r.beside = r.Documents(r.path("."))
	}
	return r.beside
}

// object reads a field that is one object, or its path.
func (r *reader) object(field, what string) *unstructured.Unstructured {
	if path := r.text(field); path != "" {
		return r.One(r.path(path), what).Object
	}
	return r.inline(field, r.fields[field])
}

func (r *reader) inline(field string, value any) *unstructured.Unstructured {
	content, _ := value.(function.Object)
	given := &unstructured.Unstructured{Object: function.CopyObject(content)}
	if given.GetAPIVersion() == "" || given.GetKind() == "" || given.GetName() == "" {
		r.fail(field, "%s must be a path, or an object with an apiVersion, a kind and a metadata.name", field)
	}
	return given
}

// objects reads a field that is a path, or a list of paths and objects.
func (r *reader) objects(field string) []*unstructured.Unstructured {
	all := r.Objects(r.path(r.text(field)))
	for i, item := range function.Field[[]any](r.fields, field) {
		if path, isPath := item.(string); isPath {
			all = append(all, r.Objects(r.path(path))...)
		} else {
			all = append(all, r.inline(fmt.Sprintf("%s[%d]", field, i), item))
		}
	}
	return all
}

func (r *reader) observed() []*unstructured.Unstructured {
	all := r.Objects(r.path(r.text("observed")))
	byName := function.Field[function.Object](r.fields, "observed")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		content, isObject := byName[name].(function.Object)
		if !isObject {
			r.fail("observed."+name, "observed.%s must be an object; {} says only that it exists", name)
		}
		content = function.CopyObject(content)
		function.Overlay(content, function.Object{"metadata": function.Object{"annotations": function.Object{crossplane.AnnotationResourceName: name}}})
		all = append(all, &unstructured.Unstructured{Object: content})
	}
	return all
}

func (r *reader) connectionDetails(observed []*unstructured.Unstructured) map[string]map[string][]byte {
	all := map[string]map[string][]byte{}
	byName := function.Field[function.Object](r.fields, "connectionDetails")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		field := "connectionDetails." + name
		details, isObject := byName[name].(function.Object)
		if !isObject {
			r.fail(field, "%s must be an object: the keys and values that resource %q publishes", field, name)
		}
		if !slices.ContainsFunc(observed, func(child *unstructured.Unstructured) bool { return compose.ResourceName(child) == name }) {
			r.fail(field, "only a resource that exists has connection details; add %q to observed", name)
		}
		all[name] = map[string][]byte{}
		for key, value := range details {
			text, isText := value.(string)
			if !isText {
				r.fail(field+"."+key, "%s.%s must be a string; quote it", field, key)
			}
			all[name][key] = []byte(text)
		}
	}
	return all
}
